#pragma once

#include <cstdint>

#include "core/interpreter/dispatch.h"
#include "core/lanes/lane_model.h"

namespace lanescope::lanes {

/// A work-group by its number, with x counting fastest, and one of its waves.
struct WavePosition {
    std::uint64_t group = 0;
    std::uint32_t index = 0;

    friend bool operator==(const WavePosition&, const WavePosition&) = default;
};

/// Converts between threads and positions in constant time. Work-groups at the grid's far edges may have
/// fewer waves than the others. It borrows the dispatch, whose grid is not empty.
class WaveNumbering {
public:
    explicit WaveNumbering(const interpreter::Dispatch& dispatch) : m_dispatch(dispatch) {}

    std::uint64_t waveCount() const;
    /// The arguments lie within the launch.
    ThreadNumber threadAt(Dim3 group, std::uint32_t index) const;
    WavePosition positionOf(ThreadNumber thread) const;

private:
    std::uint64_t wavesInRow(std::uint32_t y, std::uint32_t z) const;
    std::uint64_t wavesInPlane(std::uint32_t z) const;

    const interpreter::Dispatch& m_dispatch;
};

}  // namespace lanescope::lanes
