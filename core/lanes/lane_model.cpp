#include "core/lanes/lane_model.h"
#include "core/base/error.h"

#include <fmt/core.h>

namespace lanescope {

std::string_view toText(Subject subject) {
    return subject == Subject::Agents ? "agents" : subject == Subject::Queues ? "queues" : "dispatches";
}

void requireGroup(const LaunchShape& shape, Dim3 group) {
    if (group.x >= shape.grid.x || group.y >= shape.grid.y || group.z >= shape.grid.z)
        throw Error(fmt::format("The launch has no work-group ({},{},{}).", group.x, group.y, group.z));
}

std::string waveTargetId(const WaveInfo& wave) {
    if (!wave.targetId.empty()) return wave.targetId;
    return fmt::format("AMDGPU Wave 1:1:1:{} ({},{},{})/{}", wave.thread, wave.group.x, wave.group.y,
                       wave.group.z, wave.indexInGroup);
}

std::string laneTargetId(const WaveInfo& wave, std::uint32_t lane) {
    if (!wave.targetId.empty()) return lane < wave.lanes.size() ? wave.lanes[lane].targetId : wave.targetId;
    const auto item = lane < wave.lanes.size() ? wave.lanes[lane].workItem : std::nullopt;
    return fmt::format("AMDGPU Lane 1:1:1:{}/{} ({},{},{})[{}]", wave.thread, lane, wave.group.x,
                       wave.group.y, wave.group.z,
                       item ? fmt::format("{},{},{}", item->x, item->y, item->z) : "?,?,?");
}

}  // namespace lanescope
