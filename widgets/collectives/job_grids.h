#pragma once

// A job, as the sources of grids.

#include <memory>

#include "widgets/collectives/grid_source.h"

namespace lanescope {

using SharedJob = std::shared_ptr<const collectives::JobReport>;

GridSource operationSource(const SharedJob& report, const std::shared_ptr<const collectives::Axes>& axes,
                           collectives::Measure measure);
GridSource trafficSource(const SharedJob& report);

/// The rank's call in the operation, if it has one.
std::optional<collectives::CallRef> callIn(const collectives::Job& job, std::uint32_t operation,
                                           std::uint32_t rank);

}  // namespace lanescope
