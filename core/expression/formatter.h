#pragma once

// How `print` and `x` show values.

#include "core/expression/print_options.h"
#include "core/expression/value.h"

namespace lanescope::expression {

/// The value is loaded. With `namesPointerType`, a pointer has its type before it, as after "$1 = ".
std::string formatValue(const Value& value, const PrintOptions& options, const Environment& environment,
                        bool namesPointerType = false);

/// Lines of `x`, added to `text`. Returns the address that follows. Throws Error where memory ends.
std::uint64_t examine(std::uint64_t address, const Examination& how, const Environment& environment,
                      std::string& text);

}  // namespace lanescope::expression
