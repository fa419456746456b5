#pragma once

// Follows one process through its calls: which communicator each is on, which it is there, what it was
// grouped with, and which kernels it became. Nothing here knows of other processes.

#include "core/collectives/call_reader.h"
#include "core/collectives/job.h"

namespace lanescope::collectives {

/// What tells which other ranks share a member's communicator.
struct Identity {
    /// 0 if it is not known.
    std::uint64_t id = 0;
    /// 0 if it is not known, as for one that was split off and never used.
    std::int32_t size = 0;
    /// The key of its split, and its rank in the parent, which together order the ranks.
    std::optional<std::pair<std::int32_t, std::int32_t>> splitOrder;
    std::string name;
    bool isGuessed = false;
};

struct RankDraft {
    Rank rank;
    /// By member.
    std::vector<Identity> identities;
    /// By call: what Operation::number will be.
    std::vector<std::uint32_t> numbers;
};

struct ProcessDraft {
    /// One for each device that it uses.
    std::vector<RankDraft> ranks;
    std::uint64_t callCount = 0;
    /// Those whose communicator, or whose meaning, is not known.
    std::uint64_t unplaced = 0;
    bool hasLibraryKernels = false;
};

/// Throws Error or Cancelled.
ProcessDraft readProcess(const Trace& trace, const CallReader& reader, const ProcessTracks& process,
                         const std::stop_token& stop);

}  // namespace lanescope::collectives
