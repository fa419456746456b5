#pragma once

// What the names and numbers mean that several tools give to device work.

#include <optional>
#include <string_view>

#include "core/exchange/fields.h"
#include "core/trace/capture_info.h"
#include "core/trace/event.h"

namespace lanescope::import {

/// From "Memcpy HtoD", "MemcpyH2D", "CopyHostToDevice", "MEMORY_COPY_HOST_TO_DEVICE", "clEnqueueWriteBuffer"
/// and the like.
CopyDirection directionIn(std::string_view name);

/// For the operations that AMD's runtime reports: "CopyHostToDevice", "FillBuffer", "Marker". Any other word
/// is taken for a kernel's name.
EventKind kindOfAmdOperation(std::string_view operation);

/// For an OpenCL command, by the function that enqueues it.
EventKind kindOfOpenClCommand(std::string_view function);

/// Of a function such as hipMalloc, hsa_init, cuInit or clFinish. Nothing for any other name.
std::optional<Api> apiOfFunction(std::string_view name);

/// The first run of digits.
std::optional<std::int64_t> firstNumberIn(std::string_view text);

/// An agent is 2, or "Agent 2", or "GPU 2".
std::optional<std::int64_t> agentIn(FieldSpan row, std::string_view name);

/// Record::kNoTime for 0, which AMD's tools write for a time that never came.
Time takeTime(Fields& row, std::string_view name);

}  // namespace lanescope::import
