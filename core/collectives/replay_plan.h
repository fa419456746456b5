#pragma once

// What one rank has to do to make its part of a job's operations again, on buffers of its own.

#include <set>

#include "core/collectives/call_reader.h"
#include "core/collectives/grids.h"

namespace lanescope::collectives {

struct PlannedCall {
    /// In Job::operations and Job::communicators.
    std::uint32_t operation = 0;
    std::uint32_t communicator = 0;
    /// What is not known is filled in, alike on all ranks.
    Call call;
    /// In its stream's memory.
    std::uint64_t sendOffset = 0;
    std::uint64_t receiveOffset = 0;
    /// Of an AllToAllv, whose parts lie back to back.
    ExchangeCounts exchange;
};

struct ReplayPlan {
    /// Each is a group, or a single call.
    std::vector<std::vector<PlannedCall>> batches;
    /// By stream.
    std::vector<std::uint64_t> memory;
    /// By communicator: this rank's number in it.
    std::map<std::uint32_t, std::int32_t> seats;
    /// The communicators that it uses on more than one stream.
    std::set<std::uint32_t> onSeveralStreams;
};

/// Throws Error, with the reason, unless `launched` processes can make the job's operations without hanging.
void requireReplayable(const JobReport& report, std::uint32_t launched);

/// Whether all its ranks have it. Those at the edges of a recording may not, and are left out.
bool isReplayed(const Job& job, const Operation& operation);

/// For the rank with this number. Throws Error.
ReplayPlan planReplay(const Trace& trace, const Job& job, std::uint32_t number);

}  // namespace lanescope::collectives
