#pragma once

#include <cstdint>
#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

/// What all processes allocated. A view, such as a sub-buffer, counts but adds no bytes. The variables of
/// code objects are left out.
struct MemoryUse {
    std::uint64_t allocations = 0;
    /// The most that was held at one time.
    std::uint64_t peakBytes = 0;
    /// Never freed.
    std::uint64_t held = 0;
    std::uint64_t heldBytes = 0;

    friend bool operator==(const MemoryUse&, const MemoryUse&) = default;
};

/// Reads every allocation. Throws Error if some are damaged, and Cancelled.
MemoryUse measureMemoryUse(const Trace& trace, const std::stop_token& stop = {});

}  // namespace lanescope
