#pragma once

// Tells the recorder's other parts whether work on a stream would only be captured into a graph.

#include "capture/guest/handle.h"
#include "core/trace/capture_info.h"

namespace lanescope::guest {

/// A number for the capture that the stream takes part in, or 0. It must be quick while there is none.
using CaptureQuery = std::uint64_t (*)(Handle stream);

/// An API offers its query when a capture begins.
void offerCaptureQuery(Api api, CaptureQuery query);

std::uint64_t graphCaptureOf(Handle stream);

}  // namespace lanescope::guest
