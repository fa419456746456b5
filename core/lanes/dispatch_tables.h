#pragma once

#include "core/lanes/lane_model.h"
#include "core/replay/launch_run.h"

namespace lanescope::lanes {

/// As LaneSession::describe(). There is one of each, and what only hardware has is "?".
std::string describeRun(const replaying::LaunchRun& run, bool hasEnded, Subject subject,
                        std::string_view arguments);

}  // namespace lanescope::lanes
