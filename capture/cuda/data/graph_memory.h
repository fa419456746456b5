#pragma once

// A graph's allocation nodes get their addresses when they are made, but memory only while the graph runs.
// So each launch of the graph is taken to allocate as it starts, and to free as its call returns.

#include "capture/cuda/data/callback.h"

namespace lanescope::cuda::data {

Watches graphMemoryWatches();

/// Graphs are searched for such nodes only once the program has made one.
void noteMemoryNode();

}  // namespace lanescope::cuda::data
