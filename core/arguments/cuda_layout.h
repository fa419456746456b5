#pragma once

#include <map>
#include <memory>

#include "core/arguments/layout.h"

namespace lanescope {

/// Joins what is known of a CUDA kernel's parameters: their places from the driver, their types from its
/// mangled name, and their names and fields from a cubin that was built with -G. One thread at a time.
class CudaLayouts {
public:
    CudaLayouts();
    ~CudaLayouts();

    /// Throws Error if the driver did not describe them. An unreadable cubin costs only what it would add.
    KernelLayout layoutOf(const Trace& trace, const Kernel& kernel);

private:
    struct DebugCubin;
    const DebugCubin* debugCubinOf(const Trace& trace, const Kernel& kernel);

    /// Null for one that describes no types.
    std::map<CodeObjectId, std::unique_ptr<const DebugCubin>> m_cubins;
};

}  // namespace lanescope
