#pragma once

// Names memory by the arguments that lead to it.

#include <cstdint>
#include <optional>
#include <string>

#include "core/arguments/arguments.h"

namespace lanescope::replaying {

/// "argument 'out' (device allocation 2)", or the allocation alone if no argument points into it.
std::string nameRegion(const LaunchArguments& arguments, const Allocation& allocation);

/// Which argument an access to unmapped memory most likely went through, as a sentence.
std::optional<std::string> blameArgument(const LaunchArguments& arguments, ByteView bytes,
                                         std::uint64_t address);

}  // namespace lanescope::replaying
