#pragma once

// C's operators and conversions on loaded values. All of it throws Error.

#include "core/expression/value.h"

namespace lanescope::expression {

/// Any binary operator on numbers but && and ||. With a vector, it works on each element.
Value combine(std::string_view operation, const Value& left, const Value& right);

Value convert(const Value& scalar, const TypePtr& type);

/// Of float or double.
Value realValue(const TypePtr& type, double real);

}  // namespace lanescope::expression
