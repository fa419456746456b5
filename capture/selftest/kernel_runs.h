#pragma once

// The program that the self-test records.

#include <filesystem>

#include "core/trace/capture_info.h"

namespace lanescope::selftest {

/// Runs each kernel once on a device, which counts as in `babel --list`, and writes its output into `folder`
/// under the kernel's name. Throws Error.
void runKernels(Api api, std::uint32_t device, const std::filesystem::path& folder);

}  // namespace lanescope::selftest
