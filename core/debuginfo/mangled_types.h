#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/debuginfo/type.h"

namespace lanescope {

/// The parameter types that a mangled function name spells out, with templates resolved and packs expanded.
/// They have no names, and the program's own structs and enumerations are Opaque. Nothing if the name is not
/// that of a C++ function.
std::optional<std::vector<Parameter>> parametersFromMangledName(std::string_view name);

}  // namespace lanescope
