#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_set>

#include "core/interpreter/work_group.h"

namespace lanescope::lanes {

/// Instructions that a wave runs between two looks at it.
inline constexpr std::uint64_t kSlice = 20'000;

/// Tells a wave that spins until another one acts from a wave that is only busy. The first comes back to a
/// state that it has been in before.
class WaitDetector {
public:
    /// Call it each time that the wave has run.
    bool isWaiting(const interpreter::Wave& wave, interpreter::StopReason reason);
    /// How often isWaiting() has said so.
    std::uint64_t waits() const { return m_waits; }

private:
    bool repeatsItself(const interpreter::Wave& wave);

    std::unordered_set<std::size_t> m_states;
    std::uint64_t m_lastLook = 0;
    std::uint64_t m_looks = 0;
    std::uint64_t m_waits = 0;
};

}  // namespace lanescope::lanes
