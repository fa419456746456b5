#pragma once

#include <cstdint>
#include <vector>

#include "core/expression/value.h"
#include "core/interpreter/wave.h"
#include "core/lanes/lane_model.h"

namespace lanescope::lanes {

/// As LaneSession::registers(). `scalarsUsed` is the count in the kernel's metadata.
std::vector<Register> registersOf(const interpreter::Wave& wave, isa::Target target,
                                  std::uint32_t scalarsUsed);

std::optional<Register> findRegister(const interpreter::Wave& wave, isa::Target target,
                                     std::string_view name);

expression::Value registerValue(const Register& it);

}  // namespace lanescope::lanes
