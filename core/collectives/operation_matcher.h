#pragma once

#include "core/collectives/job.h"

namespace lanescope::collectives {

/// Fills Job::operations, Job::calls and Call::operation. `numbers` is by rank and call, as RankDraft's.
void matchOperations(Job& job, const std::vector<std::vector<std::uint32_t>>& numbers,
                     const Progress& progress);

/// Puts them in the order in which they began: by time if all have one, and else by their places in their
/// ranks.
void sortOperations(Job& job);

}  // namespace lanescope::collectives
