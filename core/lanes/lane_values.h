#pragma once

#include "core/lanes/lane_session.h"

namespace lanescope {

/// One variable or expression, in each used lane of a wave.
struct ValueColumn {
    std::string name;
    bool isExpression = false;
    /// What cannot be worked out for a lane is not known, and its text says why.
    std::vector<LaneReading> lanes;
};

/// The expressions, and then the variables of the selected frame, with arrays and structs last. A host thread
/// counts as one lane.
std::vector<ValueColumn> tabulate(const LaneSession& session, const std::vector<std::string>& expressions);

/// By its position in the whole grid. Throws Error if the launch has none there.
LaneFocus findWorkItem(const LaneSession& session, Dim3 position);

}  // namespace lanescope
