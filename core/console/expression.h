#pragma once

// C's integer expressions over registers, $_lane, $_lane_count and the value history.
// An operator works on each lane of a vector.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/console/value.h"

namespace lanescope::console {

struct Context;

/// Throws Error in GDB's words.
Value evaluate(std::string_view expression, const Context& context);

/// As evaluate(), for a command that needs one number.
std::int64_t evaluateNumber(std::string_view expression, const Context& context);

/// "$exec", "$v0", "$_lane" and so on.
std::vector<std::string> variableNames(const Context& context);

}  // namespace lanescope::console
