#pragma once

// Where a job's ranks disagree, or wait for one another in vain.

#include "core/collectives/job.h"

namespace lanescope::collectives {

struct Fault {
    enum class Kind : std::uint8_t { Mismatch, Missing };

    Kind kind = Kind::Mismatch;
    /// It follows from another fault, did no harm, or may come from a gap in the files.
    bool isNote = false;
    /// The calls can be made again as they are.
    bool isHarmless = false;
    std::string message;
    /// The one at fault, in Job::ranks.
    std::uint32_t rank = 0;
    std::uint32_t communicator = 0;
    /// In Job::operations. Nothing for the making of a communicator.
    std::optional<std::uint32_t> operation;
    /// That rank's call, or its last one if it never came.
    std::optional<EventId> call;
    /// How many later operations show the same.
    std::uint64_t repeats = 0;
};

struct Faults {
    /// The errors first, each kind in the order of its operations.
    std::vector<Fault> list;
    /// What could not be checked and why, a sentence each.
    std::vector<std::string> unchecked;
};

/// Its time is linear in the number of calls. Throws Cancelled.
Faults findFaults(const Trace& trace, const Job& job, const Progress& progress);

}  // namespace lanescope::collectives
