#pragma once

#include "app/cli/babel_output.h"
#include "app/cli/commands.h"

namespace lanescope::cli {

// All of these throw Error for bad flags.

/// Changes what the flags name, and leaves the rest.
void applyFlags(const BabelOptions& options, babel::TestPlan& plan);

/// Absent if no flag chooses one.
std::optional<BandwidthUnit> unitOf(const BabelOptions& options);

/// Those of --api. Without it, those of the first API that has a GPU, or else OpenCL's; or with `ofEachApi`,
/// all.
std::vector<babel::DeviceFacts> availableDevices(const BabelOptions& options, bool ofEachApi = false);

/// Those of --device, or else the first GPU.
std::vector<babel::DeviceFacts> chosenDevices(const BabelOptions& options,
                                              const std::vector<babel::DeviceFacts>& all);

}  // namespace lanescope::cli
