#pragma once

#include "core/interpreter/dispatch.h"
#include "core/replay/hostcall.h"
#include "core/replay/prepared_launch.h"
#include "core/replay/runtime_memory.h"

namespace lanescope::replaying {

/// Does what the HIP runtime does for a launch: it makes the queue, the dispatch packet and the argument
/// segment, with the hidden arguments that the kernel's metadata asks for. Throws Error.
interpreter::DispatchSettings setUpDispatch(const PreparedLaunch& prepared, RuntimeMemory& memory,
                                            HostcallServer& hostcalls);

}  // namespace lanescope::replaying
