#pragma once

// Each generation renames many instructions and keeps their meaning. So each operation is known by one name,
// its oldest.

#include "core/isa/instruction.h"

namespace lanescope::isa {

/// Gives the instruction that name, and the operands and modifiers that go with it.
void useCommonName(Instruction& instruction);

}  // namespace lanescope::isa
