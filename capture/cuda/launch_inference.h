#pragma once

// CUPTI's callbacks around cudaLaunchKernel cost more than all that the recorder does for a launch. Code from
// nvcc 13 passes the runtime the driver's own handle, and the runtime hands that call on unchanged. So once a
// long run of launches has each been seen to do so, those callbacks are turned off, and the runtime's call is
// inferred from the driver's. They come back for a while at each new kernel, and for good at anything else.

#include <cupti.h>

#include <cstdint>
#include <string_view>

namespace lanescope::cuda::inference {

/// What a function has to do with it.
enum class Part : std::uint8_t { None, RuntimeLaunch, DriverLaunch, FindsKernel, UnloadsCode };

/// `name` has no suffixes.
Part partOf(std::string_view name);

/// Nothing is inferred before the first of these, or after the second.
void allow(CUpti_SubscriberHandle subscriber);
void forbid();

/// False if this callback is to be ignored, since the one at its exit may never come.
bool enterRuntimeLaunch(const CUpti_CallbackData& data, bool perThreadStream);
void leaveRuntimeLaunch(bool succeeded);

/// For a launch within another call of the program's.
void checkDriverLaunch(const CUpti_CallbackData& data, bool perThreadStream);
/// For one within none. Returns the arguments of the cudaLaunchKernel that made it, if one did. They stay
/// until the thread's next launch.
const void* inferRuntimeLaunch(const CUpti_CallbackData& data);

void onKernelFound();

}  // namespace lanescope::cuda::inference
