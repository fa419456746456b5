#pragma once

#include "widgets/common/detail_tree.h"

namespace lanescope {

/// All that a trace knows of its capture without reading an event.
std::vector<Detail> describeCapture(const Trace& trace, bool isLive);

}  // namespace lanescope
