#pragma once

#include <memory>

#include "capture/guest/thread_cache.h"
#include "capture/hip/code_objects.h"

namespace lanescope::hip {

/// A kernel as loaded on one device. Its handle is its stub in the host's code, or a hipFunction_t.
struct Kernel : guest::Cached {
    std::uint32_t id = 0;
    /// Both are null if its code object is unknown or unreadable.
    std::shared_ptr<const CodeObject> code;
    const ArgumentLayout* layout = nullptr;
    bool matchesDumpPattern = false;
    bool isCollective = false;
    bool isStub = false;
    std::string mangledName;
};

/// At a kernel's first launch on a device, this has the runtime load it, and defines it in the spool.
/// `isHandle` says that `function` is a hipFunction_t, which the runtime can be asked to name.
const Kernel& kernelFor(Handle function, int device, bool isHandle);

}  // namespace lanescope::hip
