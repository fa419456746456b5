#pragma once

#include "core/arguments/layout.h"
#include "core/arguments/opencl_types.h"

namespace lanescope {

/// Lays out OpenCL kernels by what their driver said, and by their source. It keeps the types of the program
/// that it read last.
class OpenClLayouts {
public:
    /// Throws Error if the kernel's parameters are not known.
    KernelLayout layoutOf(const Trace& trace, const Kernel& kernel);

private:
    const OpenClTypes& typesOf(const Trace& trace, ProgramId program);

    ProgramId m_program = ProgramId::None;
    OpenClTypes m_types;
};

}  // namespace lanescope
