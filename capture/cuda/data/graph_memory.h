#pragma once

// A graph's allocation nodes get their addresses when they are made, but memory only while the graph runs.
// So each launch is taken to allocate within its call, and to free just after: the collector matches its
// kernels' pointers when the call ends.

#include "capture/cuda/data/callback.h"

namespace lanescope::cuda::data {

Watches graphMemoryWatches();

/// Graphs are searched for such nodes only once the program has made one.
void noteMemoryNode();

}  // namespace lanescope::cuda::data
