#pragma once

// What the names of calls and kernels say about them, in all APIs.

#include <string_view>

#include "core/performance/work.h"

namespace lanescope {

enum class CallRole : std::uint8_t {
    Other,
    /// It waits for the device.
    Synchronise,
    /// A HIP or CUDA copy that returns only when it is done.
    BlockingCopy,
    AsyncCopy,
    /// It allocates or frees, and not in a stream's order.
    Allocation,
    GraphLaunch,
};

CallRole roleOfCall(std::string_view name);

WorkClass classOfWork(EventKind kind, std::string_view name);

/// "compute", "communication", "copy" or "other".
std::string_view toText(WorkClass workClass);

}  // namespace lanescope
