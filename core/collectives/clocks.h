#pragma once

// Aligns the clocks of a job's hosts, by their collectives (clock_fit.h).

#include <map>
#include <memory>

#include "core/collectives/clock_fit.h"
#include "core/collectives/job.h"

namespace lanescope::collectives {

/// Fills Job::clocks and Rank::clock, and moves the times of all calls to the first clock.
void alignClocks(const Trace& trace, Job& job);

/// Does so for the files of a job while they are joined into one timeline. It reads only the first file of
/// each host, and knows no drift. alignClocks() takes care of the rest.
class FileAligner {
public:
    /// What to add to `shift`, which is how far the wall clocks would move it. Throws Error or Cancelled.
    Time correctionOf(const std::shared_ptr<const Trace>& trace, Time shift, const Progress& progress);

private:
    struct Reference {
        Presence presence;
        std::int32_t rank;
        std::uint64_t count;
    };

    /// Takes in its collectives, and returns its correction.
    Time add(const Trace& trace, Time shift, const Progress& progress);

    /// The first is read only when a second host comes.
    std::shared_ptr<const Trace> m_first;
    Time m_firstShift = 0;
    std::size_t m_fileCount = 0;
    std::map<std::string, Time> m_corrections;
    /// By communicator and number.
    std::map<std::pair<std::uint64_t, std::uint32_t>, Reference> m_references;
};

}  // namespace lanescope::collectives
