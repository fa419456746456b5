#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lanescope {

/// The architectures, such as "gfx90a", of the GPUs that the amdgpu driver offers for computing.
std::vector<std::string> amdGpuArchitectures(
    const std::filesystem::path& nodes = "/sys/class/kfd/kfd/topology/nodes");

}  // namespace lanescope
