#pragma once

#include <cstdint>
#include <vector>

#include "core/interpreter/wave.h"
#include "core/lanes/lane_model.h"

namespace lanescope::lanes {

/// As LaneSession::registers(). `scalarsUsed` is the count in the kernel's metadata.
std::vector<Register> registersOf(const interpreter::Wave& wave, std::uint32_t scalarsUsed);

}  // namespace lanescope::lanes
