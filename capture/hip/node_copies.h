#pragma once

// Before ROCm 6, a graph's clone crashes when one of its nodes is destroyed. So there, a node gets a graph of
// its own (capture/guest/graph_pieces.h) by being made again from its parameters.

#include "capture/guest/graph_pieces.h"

namespace lanescope::hip {

bool cannotCutClones();
/// Adds a node like it to the graph. Null if that cannot be done.
guest::Handle addCopyOf(guest::Handle node, guest::Handle graph);

}  // namespace lanescope::hip
