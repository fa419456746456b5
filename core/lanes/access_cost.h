#pragma once

// A model of what one wave's access costs the hardware. docs/lanes.md states it.

#include "core/interpreter/observer.h"

namespace lanescope::lanes {

struct AccessCost {
    std::uint64_t actual = 0;
    std::uint64_t ideal = 0;
};

/// In cache lines.
AccessCost globalCost(const interpreter::MemoryAccess& access, std::uint32_t lineSize);
/// In cycles.
AccessCost ldsCost(const interpreter::MemoryAccess& access);

}  // namespace lanescope::lanes
