#pragma once

#include "core/lanes/step_goal.h"
#include "core/lanes/stop_finder.h"

namespace lanescope::lanes {

/// Where a motion backwards ends: at a hit, or else at its goal, or else where the history begins.
struct Landing {
    std::optional<Hit> hit;
    std::optional<WavePoint> goal;
};

/// Takes the timeline there. With a goal, only that wave hits breakpoints. Throws Cancelled.
Landing goBackwards(Timeline& timeline, StopFinder& finder, ThreadNumber thread, StepGoal* goal,
                    const std::stop_token& stop);

}  // namespace lanescope::lanes
