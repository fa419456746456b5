#include "core/lanes/wave_numbering.h"

namespace lanescope::lanes {

// Along each axis, all but the last are like the first, and the last is no larger.

std::uint64_t WaveNumbering::wavesInRow(std::uint32_t y, std::uint32_t z) const {
    const std::uint32_t last = m_dispatch.groupCount().x - 1;
    return std::uint64_t{last} * m_dispatch.wavesInGroup({0, y, z}) + m_dispatch.wavesInGroup({last, y, z});
}

std::uint64_t WaveNumbering::wavesInPlane(std::uint32_t z) const {
    const std::uint32_t last = m_dispatch.groupCount().y - 1;
    return last * wavesInRow(0, z) + wavesInRow(last, z);
}

std::uint64_t WaveNumbering::waveCount() const {
    const std::uint32_t last = m_dispatch.groupCount().z - 1;
    return last * wavesInPlane(0) + wavesInPlane(last);
}

ThreadNumber WaveNumbering::threadAt(Dim3 group, std::uint32_t index) const {
    return group.z * wavesInPlane(0) + group.y * wavesInRow(0, group.z) +
           std::uint64_t{group.x} * m_dispatch.wavesInGroup({0, group.y, group.z}) + index + 1;
}

WavePosition WaveNumbering::positionOf(ThreadNumber thread) const {
    std::uint64_t rest = thread - 1;
    const auto takeWhole = [&](std::uint64_t unit) {
        const auto count = static_cast<std::uint32_t>(rest / unit);
        rest %= unit;
        return count;
    };
    const std::uint32_t z = takeWhole(wavesInPlane(0));
    const std::uint32_t y = takeWhole(wavesInRow(0, z));
    const std::uint32_t x = takeWhole(m_dispatch.wavesInGroup({0, y, z}));
    const Dim3 count = m_dispatch.groupCount();
    return {(std::uint64_t{z} * count.y + y) * count.x + x, static_cast<std::uint32_t>(rest)};
}

}  // namespace lanescope::lanes
