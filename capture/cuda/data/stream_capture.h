#pragma once

// Streams that are being captured into graphs. Their work is not run, and nobody may wait for the device.

#include "capture/cuda/data/callback.h"

namespace lanescope::cuda::data {

Watches streamCaptureWatches();

bool isCapturing(CUstream stream);

}  // namespace lanescope::cuda::data
