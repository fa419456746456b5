#pragma once

// Takes the runtime's activity records. The runtime has room for one tracer, so the recorder keeps that
// place, and a program that registers its own is served from it as the runtime would have served it.
//
// There are two protocols: one callback for everything from ROCm 5.4, and separate ones before.

#include <cstdint>

#include "capture/hip/abi.h"

namespace lanescope::hip {

/// False if the runtime speaks neither protocol.
bool attachTracer();

// What the program reaches in place of the runtime's functions for registering a tracer.

void registerTracer(Handle callback);
void initLegacyTracer(Handle idCallback, Handle activityCallback, Handle argument);
bool enableLegacyTracer(std::uint32_t operation, bool enable);

}  // namespace lanescope::hip
