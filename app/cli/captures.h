#pragma once

#include <memory>
#include <string>

#include "app/cli/commands.h"
#include "core/lsc/open.h"

namespace lanescope::cli {

/// Opens files of any format as one trace. A capture whose collector died first takes in what its spool still
/// holds.
std::shared_ptr<const Trace> openCaptures(const std::vector<std::string>& files, OpenOptions options = {});

/// Throws Error if `output` is one of the files.
void refuseToReplace(const std::vector<std::string>& files, const std::string& output);

struct ChosenLaunch {
    std::shared_ptr<const Trace> trace;
    std::uint64_t number = 0;
};

/// Opens the capture, and warns if records are missing. Throws Error if it has no such launch.
ChosenLaunch openLaunch(const LaunchChoice& choice);

}  // namespace lanescope::cli
