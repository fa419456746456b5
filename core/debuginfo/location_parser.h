#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "core/debuginfo/variable.h"

namespace llvm {
class DWARFUnit;
}

namespace lanescope::debuginfo {

/// LLVM's own reader refuses the operations that AMD's compiler adds. What cannot be read ends in
/// kUnreadable.
LocationProgram parseLocation(llvm::ArrayRef<std::uint8_t> bytes, llvm::DWARFUnit& unit);

}  // namespace lanescope::debuginfo
