#pragma once

// HIP's side of dumping (capture/guest/dump.h).

#include "capture/guest/dump.h"
#include "capture/hip/call.h"
#include "capture/hip/kernels.h"
#include "capture/hip/streams.h"

namespace lanescope::hip {

using guest::cancelDump;
using guest::dumpAfter;
using guest::skipDump;

bool isChosenForDump(const Call& call, const Kernel& kernel);
void dumpBefore(Call& call, const Kernel& kernel, const Stream& stream, ByteView arguments);

}  // namespace lanescope::hip
