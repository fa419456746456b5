#pragma once

#include <array>
#include <map>
#include <stop_token>

#include "core/performance/work.h"
#include "core/trace/trace.h"

namespace lanescope {

/// The host memory that a recording's processes pinned at any time.
class PinnedMemory {
public:
    /// Throws Cancelled.
    PinnedMemory(const Trace& trace, const std::stop_token& stop);

    /// What a copy call's source and target would be, if they lie on the host.
    std::array<HostMemory, 2> sidesOf(const PlacedEvent& call, TrackId process) const;

private:
    const Trace& m_trace;
    bool m_isComplete = true;
    /// The end of each stretch, by its process and its start. They do not overlap.
    std::map<std::pair<TrackId, std::uint64_t>, std::uint64_t> m_stretches;
};

}  // namespace lanescope
