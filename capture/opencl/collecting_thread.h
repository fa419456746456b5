#pragma once

// Collects the times of work that the program does not wait for: on a thread while it runs, and once more
// when it exits. The thread takes no signal, and ends when there has been no work for a while.

namespace lanescope::opencl {

/// Call it when a queue that had no commands has got one.
void needCollectingThread();

}  // namespace lanescope::opencl
