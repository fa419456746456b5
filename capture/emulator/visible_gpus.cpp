#include "capture/emulator/visible_gpus.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <sstream>

#include "core/base/parse_number.h"

namespace lanescope::emulator {
namespace {

std::optional<std::uint32_t> gpuNamedBy(const std::string& entry, std::uint32_t gpuCount) {
    if (const auto index = parseNumber<std::uint32_t>(entry)) return *index < gpuCount ? index : std::nullopt;
    if (entry.size() <= std::string_view("GPU-").size()) return std::nullopt;
    std::optional<std::uint32_t> found;
    for (std::uint32_t index = 0; index < gpuCount; ++index) {
        if (::strncasecmp(gpuUuid(index).c_str(), entry.c_str(), entry.size()) != 0) continue;
        if (found) return std::nullopt;
        found = index;
    }
    return found;
}

}  // namespace

std::string gpuUuid(std::uint32_t index) {
    return fmt::format("GPU-{:016x}", index + 1);
}

std::vector<std::uint32_t> visibleGpus(const char* list, std::uint32_t gpuCount) {
    std::vector<std::uint32_t> visible;
    if (!list) {
        visible.resize(gpuCount);
        std::iota(visible.begin(), visible.end(), 0);
        return visible;
    }
    std::istringstream entries(list);
    for (std::string entry; std::getline(entries >> std::ws, entry, ',');) {
        entry.erase(entry.find_last_not_of(" \t") + 1);
        const std::optional<std::uint32_t> gpu = gpuNamedBy(entry, gpuCount);
        if (!gpu || std::ranges::find(visible, *gpu) != visible.end()) break;
        visible.push_back(*gpu);
    }
    return visible;
}

}  // namespace lanescope::emulator
