#pragma once

// LLVM installs no header that names an MCInst's operands, and their positions change with the opcode, the
// processor and the release. The assembly syntax is documented, stable and the same for every processor, so
// operands are read from the text that LLVM prints. That costs microseconds, once for each instruction
// reached.

#include <cstdint>
#include <limits>
#include <string_view>

#include "core/isa/instruction.h"

namespace lanescope::isa {

/// The value given to a constant that is written as prose, such as sendmsg(MSG_INTERRUPT).
inline constexpr std::int64_t kSymbolic = std::numeric_limits<std::int64_t>::min();

/// Fills in all but the size. Text that is not fully understood gives an instruction that is not valid.
Instruction parseAssembly(std::string_view text);

}  // namespace lanescope::isa
