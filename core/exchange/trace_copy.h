#pragma once

#include "core/base/progress.h"
#include "core/lsc/trace_builder.h"
#include "core/trace/trace.h"

namespace lanescope {

struct CopyOptions {
    /// As in Excerpt.
    TimeRange range;
    /// Is added to every time.
    Time shift = 0;
    /// Is added to every correlation and flow id, so that those of several traces stay apart.
    std::uint64_t correlationOffset = 0;
    /// Are added to those of the tracks that have no parent.
    Properties rootProperties;
};

/// Adds all that the trace holds but its CaptureInfo, with its code and dumps. Throws Error or Cancelled.
void copyTrace(const Trace& trace, TraceBuilder& builder, const CopyOptions& options,
               const Progress& progress);

}  // namespace lanescope
