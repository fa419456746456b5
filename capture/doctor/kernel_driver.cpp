#include "capture/doctor/kernel_driver.h"

#include <fmt/core.h>

#include <cstdint>
#include <fstream>

namespace lanescope {

std::vector<std::string> amdGpuArchitectures(const std::filesystem::path& nodes) {
    std::vector<std::string> architectures;
    std::error_code ignored;
    for (unsigned node = 0; std::filesystem::exists(nodes / std::to_string(node), ignored); ++node) {
        std::ifstream properties(nodes / std::to_string(node) / "properties");
        std::string name;
        for (std::uint64_t value = 0; properties >> name >> value;) {
            // The version is major * 10000 + minor * 100 + stepping, and 0 on a CPU's node.
            if (name != "gfx_target_version" || value == 0) continue;
            architectures.push_back(
                fmt::format("gfx{}{:x}{:x}", value / 10000, value / 100 % 100, value % 100));
        }
    }
    return architectures;
}

}  // namespace lanescope
