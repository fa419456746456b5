#include "core/performance/copy_bandwidth.h"

#include <bit>

#include "core/trace/saturating.h"

namespace lanescope {

void CopyMeter::add(const Work& work) {
    const Event& copy = work.event;
    if (copy.kind != EventKind::Copy) return;
    const std::uint64_t least =
        copy.bytes == 0 ? 0 : std::uint64_t{1} << (std::bit_width(copy.bytes) - 1) / 2 * 2;
    CopyClass& own =
        m_classes
            .try_emplace({copy.direction, work.hostMemory, least}, copy.direction, work.hostMemory, least)
            .first->second;
    ++own.count;
    if (m_kernels.overlaps(copy.start, copy.start)) ++own.countInLoop;
    addTo(own.bytes, copy.bytes);
    addTo(own.time, copy.duration());
    own.bestRate = std::max(own.bestRate, shareOf(copy.bytes, copy.duration()) * 1e9);
    if (copy.duration() <= own.exampleDuration) return;
    own.example = work.id;
    own.exampleDuration = copy.duration();
}

std::vector<CopyClass> CopyMeter::finish() const {
    std::vector<CopyClass> classes;
    classes.reserve(m_classes.size());
    for (const auto& [key, own] : m_classes) classes.push_back(own);
    return classes;
}

}  // namespace lanescope
