#pragma once

#include <string>

#include "capture/runtimes/module_runtime.h"

namespace lanescope::runtimes {

/// The code object that HIP's run-time compiler makes for a device. Throws Error.
std::string compileHip(const Runtime& hip, const std::string& source, const char* fileName, int device);

}  // namespace lanescope::runtimes
