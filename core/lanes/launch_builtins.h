#pragma once

#include "core/expression/value.h"
#include "core/interpreter/work_group.h"
#include "core/trace/launch.h"

namespace lanescope::lanes {

/// threadIdx and its kin; or one of OpenCL's functions, such as get_global_id, as an array of its results.
std::optional<expression::Value> findBuiltin(std::string_view name, const Launch& launch,
                                             const interpreter::Dispatch& dispatch,
                                             const interpreter::WorkGroup& group, Dim3 workItem);

}  // namespace lanescope::lanes
