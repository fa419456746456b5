#pragma once

#include "widgets/common/detail_tree.h"

namespace lanescope {

/// All that a trace knows of its capture. It reads the last events of each track, so run it in the
/// background.
std::vector<Detail> describeCapture(const Trace& trace, bool isLive);

}  // namespace lanescope
