#pragma once

#include <functional>
#include <stop_token>

#include "core/performance/range_times.h"
#include "core/trace/trace.h"

namespace lanescope {

/// Is given a call or a pause, with the ranges that were open when it began.
using HostVisitor = std::function<void(const PlacedEvent&, RangeContext)>;

/// Goes through what each thread did in `read`, in order, and adds the ranges that overlap `counted`.
///
/// A call lies within its thread's operators and markers, and within its process's markers. A thread with
/// operators also works within the main thread's markers, as PyTorch's backward pass does. Throws Cancelled.
void walkHost(const Trace& trace, TimeRange read, TimeRange counted, RangeMeter& ranges,
              const HostVisitor& visit, const std::stop_token& stop);

}  // namespace lanescope
