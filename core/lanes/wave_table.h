#pragma once

// Every wave of a launch under a debugger. Only the work-groups that have started and not ended take memory:
// one that has not started is made when it is looked at, and those that have ended are ranges of numbers.

#include <cstdint>
#include <map>
#include <optional>

#include "core/interpreter/work_group.h"
#include "core/lanes/wave_numbering.h"

namespace lanescope::lanes {

/// A wave, as it knows itself.
struct WaveKey {
    Dim3 group;
    std::uint32_t index = 0;

    friend bool operator==(const WaveKey&, const WaveKey&) = default;
};

/// Code that saves registers turns on the other lanes too, for a moment.
inline interpreter::LaneMask usedLanesOf(const interpreter::Wave& wave) {
    return ~interpreter::LaneMask{0} >> (interpreter::kMaxLanes - wave.usedLanes);
}

class WaveTable {
public:
    struct State {
        std::map<std::uint64_t, interpreter::WorkGroup> resident;
        std::map<std::uint64_t, std::uint64_t> ended;
    };

    /// Borrows the dispatch.
    explicit WaveTable(const interpreter::Dispatch& dispatch) : m_dispatch(dispatch), m_numbering(dispatch) {}

    const interpreter::Dispatch& dispatch() const { return m_dispatch; }
    const WaveNumbering& numbering() const { return m_numbering; }
    WaveKey keyOf(ThreadNumber thread) const;
    ThreadNumber threadOf(WaveKey key) const { return m_numbering.threadAt(key.group, key.index); }

    State state() const { return {m_resident, m_ended}; }
    void restore(const State& state);
    /// About what a State takes.
    std::uint64_t residentBytes() const;

    /// For a work-group that has ended, only the shape is right. It is valid until the next call.
    const interpreter::WorkGroup& view(std::uint64_t group) const;
    const interpreter::WorkGroup& groupOf(ThreadNumber thread) const {
        return view(m_numbering.positionOf(thread).group);
    }
    /// Null if the wave has ended. It is valid until the next call.
    const interpreter::Wave* liveWave(ThreadNumber thread) const;
    std::optional<ThreadNumber> nextLiveThread(ThreadNumber thread) const;

    /// The work-group, which has not ended, ready to run. It stays in place until it is retired.
    interpreter::WorkGroup& start(std::uint64_t group);
    void retireIfEnded(std::uint64_t group);
    /// The first work-group from `group` on that has started and not ended.
    std::optional<std::uint64_t> nextResident(std::uint64_t group) const;
    const std::map<std::uint64_t, std::uint64_t>& endedGroups() const { return m_ended; }
    std::uint64_t residentCount() const { return m_resident.size(); }
    std::optional<std::uint64_t> firstUnstarted() const;

    /// Notes that the wave has stopped where it stands, so that it does not hit a breakpoint there.
    void markStopped(ThreadNumber thread);
    bool hasStoppedHere(ThreadNumber thread, const interpreter::Wave& wave) const;

private:
    /// The first work-group from `group` on that has not ended, which may lie past the grid.
    std::uint64_t skipEnded(std::uint64_t group) const;

    const interpreter::Dispatch& m_dispatch;
    WaveNumbering m_numbering;
    std::map<std::uint64_t, interpreter::WorkGroup> m_resident;
    /// From the first of each range to one past its last. Ranges do not touch.
    std::map<std::uint64_t, std::uint64_t> m_ended;
    /// How many instructions each wave had executed at its last stop.
    std::map<ThreadNumber, std::uint64_t> m_stoppedAt;
    mutable std::optional<interpreter::WorkGroup> m_viewed;
};

}  // namespace lanescope::lanes
