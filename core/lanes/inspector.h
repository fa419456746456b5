#pragma once

// Puts what a lane's scope holds into the session's terms.

#include "core/expression/print_options.h"
#include "core/lanes/lane_scope.h"

namespace lanescope::lanes {

/// Memory that cannot be read is reported in the text. With `isPrinted` that is an Error, and a pointer has
/// its type before it.
LaneReading readingOf(const expression::Value& given, const LaneScope& scope, const PrintOptions& options,
                      bool isPrinted = false);

std::vector<LaneVariable> variablesOf(const LaneScope& scope, const PrintOptions& options,
                                      bool parametersOnly = false);

/// Where `x` starts: what a pointer or a number points at, or where an array or a struct lies.
std::uint64_t addressIn(const expression::Value& value, const LaneScope& scope);

}  // namespace lanescope::lanes
