#pragma once

// The collector's answer to a TypeQuestionRecord.

#include <map>

#include "core/numbers/element_type.h"

namespace lanescope::spool {

struct PointerType {
    ElementType type;
    /// Otherwise it is only bytes.
    bool isKnown = false;
    /// As in TypedRange.
    bool isAssumed = false;

    auto members() { return std::tie(type, isKnown, isAssumed); }
};

struct PointerTypes {
    /// By the pointer's place among the arguments.
    std::map<std::uint32_t, PointerType> arguments;
    /// By symbol.
    std::map<std::string, PointerType> variables;
    /// For all other memory.
    PointerType rest;
    bool allowsInfinities = false;

    auto members() { return std::tie(arguments, variables, rest, allowsInfinities); }
};

}  // namespace lanescope::spool
