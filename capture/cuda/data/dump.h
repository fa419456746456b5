#pragma once

// Gives kernels their code, and is the dump engine's way to the device. data.h declares the rest of it.

#include "capture/cuda/data/callback.h"

namespace lanescope::cuda::data {

/// The calls whose work may wait for the host.
Watches dumpWatches();

}  // namespace lanescope::cuda::data
