#pragma once

#include <vector>

#include "core/debuginfo/type.h"

namespace llvm {
class DWARFDie;
}

namespace lanescope::debuginfo {

/// The parameters of a DW_TAG_subprogram. What is damaged, or nested without end, is Opaque.
std::vector<Parameter> readParameters(const llvm::DWARFDie& function);

TypePtr readTypeOf(const llvm::DWARFDie& variable);

}  // namespace lanescope::debuginfo
