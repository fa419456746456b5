#pragma once

// The numbers that a .atp file gives to OpenCL's functions and commands.

#include <optional>
#include <string>
#include <string_view>

namespace lanescope::exporting {

/// Nothing for a function that CodeXL did not know.
std::optional<int> atpIdOf(std::string_view function);

struct CommandType {
    int number = 0;
    std::string name;
};

/// Of the command that this function enqueues. For one that is not known, that of a marker.
CommandType commandTypeOf(std::string_view function);

}  // namespace lanescope::exporting
