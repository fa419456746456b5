#pragma once

#include <sys/types.h>

#include <vector>

namespace lanescope {

/// The living processes below this one, at any depth.
std::vector<pid_t> livingDescendants();

/// Whether a process has a GPU runtime loaded.
bool usesGpuRuntime(pid_t process);

}  // namespace lanescope
