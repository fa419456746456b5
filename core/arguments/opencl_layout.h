#pragma once

#include "core/arguments/layout.h"
#include "core/arguments/opencl_signatures.h"
#include "core/arguments/opencl_types.h"

namespace lanescope {

/// What a program's source declares.
struct OpenClDeclarations {
    OpenClTypes types;
    OpenClSignatures signatures;
};

/// Lays out OpenCL kernels by what their driver said, and by their source. It keeps the declarations of the
/// program that it read last.
class OpenClLayouts {
public:
    /// Throws Error if the kernel's parameters are not known.
    KernelLayout layoutOf(const Trace& trace, const Kernel& kernel);

private:
    const OpenClDeclarations& declarationsOf(const Trace& trace, ProgramId program);

    ProgramId m_program = ProgramId::None;
    OpenClDeclarations m_declarations;
};

}  // namespace lanescope
