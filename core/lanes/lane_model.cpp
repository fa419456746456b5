#include "core/lanes/lane_model.h"

#include <fmt/core.h>

namespace lanescope {

std::string waveTargetId(const WaveInfo& wave) {
    return fmt::format("AMDGPU Wave 1:1:1:{} ({},{},{})/{}", wave.thread, wave.group.x, wave.group.y,
                       wave.group.z, wave.indexInGroup);
}

std::string laneTargetId(const WaveInfo& wave, std::uint32_t lane) {
    const auto item = lane < wave.lanes.size() ? wave.lanes[lane].workItem : std::nullopt;
    return fmt::format("AMDGPU Lane 1:1:1:{}/{} ({},{},{})[{}]", wave.thread, lane, wave.group.x,
                       wave.group.y, wave.group.z,
                       item ? fmt::format("{},{},{}", item->x, item->y, item->z) : "?,?,?");
}

}  // namespace lanescope
