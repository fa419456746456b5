#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lanescope {

/// What tells one `lanescope record` of a many-machine job from the others.
struct JobIdentity {
    int processId = 0;
    std::string host;
    /// As torchrun, MPI or Slurm gives it.
    std::optional<unsigned> rank;

    static JobIdentity ofThisProcess();
};

/// Replaces %p, %h, %r (0 outside a job) and %%. Any other percent sign stays.
std::string expandOutputName(std::string_view pattern, const JobIdentity& identity);

/// As expandOutputName(). If that replaced anything, the name's folders are made too, since no one rank of a
/// job can be left to do that. Throws Error.
std::string prepareOutputName(std::string_view pattern, const JobIdentity& identity);

/// "capture.lsc", or "capture-RANK.lsc" in a job, whose ranks would otherwise overwrite each other.
std::string defaultOutputName(const JobIdentity& identity);

}  // namespace lanescope
