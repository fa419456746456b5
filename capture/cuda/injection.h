#pragma once

// The driver calls InitializeInjection when it starts, and the recorder then becomes CUPTI's client.

namespace lanescope::cuda {

/// CUPTI serves one client, and the program comes first. The recorder stops, or never starts, and says so.
void yieldCupti();

}  // namespace lanescope::cuda
