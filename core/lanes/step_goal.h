#pragma once

#include "core/lanes/code_map.h"
#include "core/lanes/timeline.h"

namespace lanescope::lanes {

/// A wave just before one of its instructions.
struct WavePoint {
    WavePoint(const interpreter::Wave& wave, Tick moment)
        : tick(moment), pc(wave.pc), calls(wave.callStack.size()), isActive(wave.exec() != 0) {}

    Tick tick;
    std::uint64_t pc;
    std::size_t calls;
    bool isActive;
};

/// Decides where a motion of one wave ends, in either direction.
class StepGoal {
public:
    /// `motion` is a forward one, and `frame` is where it starts.
    StepGoal(const CodeMap& code, Motion motion, const interpreter::Wave& wave, const CallFrame& frame);

    /// Call it after each instruction.
    bool isReachedAt(const WavePoint& point);
    /// Call it with each earlier point in turn, until it says that best() is final.
    bool isSettledBy(const WavePoint& point);
    const std::optional<WavePoint>& best() const { return m_best; }

    /// How many inlined calls that start there it has not entered.
    std::uint32_t callsNotEnteredAt(const WavePoint& point) const;

private:
    bool hasLeftFrame(const WavePoint& point) const;
    /// Null for a point at which no step by line can end.
    const std::optional<SourceLocation>* lineAt(const WavePoint& point) const;
    /// The level of inlining at which the step goes on, in that function.
    std::size_t levelAt(const WavePoint& point) const;
    void returnTo(const WavePoint& point);

    const CodeMap& m_code;
    Motion m_motion;
    std::size_t m_calls;
    std::size_t m_level;
    std::vector<std::size_t> m_callerLevels;
    std::optional<SourceLocation> m_line;
    std::optional<WavePoint> m_best;
};

}  // namespace lanescope::lanes
