#pragma once

#include <stop_token>

#include "core/trace/trace.h"

namespace lanescope {

/// The events that overlap a range. Times are cut to it.
struct RangeSummary {
    std::uint64_t events = 0;
    std::uint64_t kernels = 0;
    Time kernelTime = 0;
    std::uint64_t copies = 0;
    std::uint64_t copiedBytes = 0;
    std::uint64_t calls = 0;
    /// The union of all device work.
    Time busy = 0;
};

/// Throws Error or Cancelled.
RangeSummary summarizeRange(const Trace& trace, TimeRange range, const std::stop_token& stop = {});

}  // namespace lanescope
