#pragma once

// C's expressions, with GDB's additions: $ names, `array@count`, and address spaces as in `local#0x10`.

#include "core/expression/value.h"

namespace lanescope::expression {

struct Node {
    enum class Kind { Constant, Name, Unary, Binary, Choice, Member, Call, Cast };

    Kind kind = Kind::Constant;
    /// The name, the member or the operator. A subscript is the Binary "[".
    std::string text;
    std::vector<Node> operands;
    /// The constant; of a Cast, only the type.
    Value value;
};

/// The environment only tells types from other names. Throws Error, in GDB's words.
Node parse(std::string_view text, const Environment& environment);

/// Throws Error, in GDB's words. A value in memory is not loaded yet.
Value evaluate(const Node& node, const Environment& environment);

/// As a condition.
bool isTrue(const Value& value, const Environment& environment);

}  // namespace lanescope::expression
