#include "capture/collector/launch_geometry.h"

#include <algorithm>

#include "capture/spool/codec.h"

namespace lanescope::collector {
namespace {

using spool::LaunchRecord;

std::uint32_t saturated(std::uint64_t number) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(number, UINT32_MAX));
}

std::uint32_t groupsFor(std::uint64_t workItems, std::uint32_t groupSize) {
    if (groupSize == 0) return 0;
    return saturated(workItems / groupSize + (workItems % groupSize != 0 ? 1 : 0));
}

bool has(const LaunchRecord& record, LaunchRecord::Flags flag) {
    return (record.flags & flag) != 0;
}

}  // namespace

bool isWhole(const LaunchRecord& record, ByteView rest) {
    return rest.size() >= (has(record, LaunchRecord::Wide) ? sizeof(WorkRange) : 0) +
                              (has(record, LaunchRecord::Clustered) ? sizeof(Dim3) : 0);
}

ByteView readGeometry(const LaunchRecord& record, ByteView rest, Launch& launch) {
    const Dim3 block = record.block;
    WorkRange range{.size = {record.grid.x, record.grid.y, record.grid.z}, .dimensions = record.dimensions};
    const bool isWide = has(record, LaunchRecord::Wide) && spool::decode(rest, range);
    if (!has(record, LaunchRecord::Clustered) || !spool::decode(rest, launch.cluster)) launch.cluster = {};

    launch.block = block;
    launch.dynamicLds = record.dynamicLds;
    launch.cooperative = has(record, LaunchRecord::Cooperative);
    launch.range = range.dimensions != 0 ? std::optional(range) : std::nullopt;
    if (isWide || has(record, LaunchRecord::GridInWorkItems)) {
        const auto [x, y, z] = range.size;
        launch.workItems = {saturated(x), saturated(y), saturated(z)};
        launch.grid = {groupsFor(x, block.x), groupsFor(y, block.y), groupsFor(z, block.z)};
    } else {
        launch.workItems.reset();
        launch.grid = record.grid;
    }
    return rest;
}

}  // namespace lanescope::collector
