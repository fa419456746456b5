#pragma once

#include <cstdint>

namespace lanescope::guest {

/// For LaunchRecord::stack: the calling thread's stack, which this defines in the spool if it is new. 0
/// without
/// --backtrace. The collector finds the names and lines.
std::uint32_t currentStack();

}  // namespace lanescope::guest
