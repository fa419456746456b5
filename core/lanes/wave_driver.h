#pragma once

// The debugger's schedule: it moves one wave, and the others only while that one waits for them. It depends
// on nothing but the launch and the commands given, so a session can be repeated exactly.

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/lanes/timeline.h"
#include "core/lanes/wait_detector.h"

namespace lanescope::lanes {

class StopFinder;

/// Why a motion cannot go on.
struct Halt {
    enum class Cause { Hit, Fault, Interrupted };

    Cause cause = Cause::Interrupted;
    /// The wave that faulted.
    ThreadNumber thread = 0;
};

/// It lives for one motion, on one thread.
class WaveDriver {
public:
    struct Options {
        /// Without one, it passes all breakpoints and watchpoints.
        StopFinder* finder = nullptr;
        bool othersHitBreakpoints = false;
        interpreter::Observer* observer = nullptr;
        /// It is interrupted at this moment.
        Tick until = UINT64_MAX;
    };

    WaveDriver(Timeline& timeline, const Options& options, std::stop_token stop);
    ~WaveDriver();

    /// Moves a live wave by at least one and at most `limit` instructions, and never leaves it waiting at a
    /// barrier, unless there is a halt.
    void advance(ThreadNumber thread, std::uint64_t limit);
    /// Halts if a live wave stands at a breakpoint that it has yet to hit.
    void checkBreakpoint(ThreadNumber thread);

    const std::optional<Halt>& halt() const { return m_halt; }

private:
    /// A wave of a resident work-group.
    struct Resident {
        interpreter::WorkGroup& group;
        WavePosition position;

        const interpreter::Wave& wave() const { return group.waves()[position.index]; }
        Resident sibling(std::uint32_t index) const { return {group, {position.group, index}}; }
    };

    Resident start(WavePosition position) { return {m_table.start(position.group), position}; }
    void haltAt(Halt::Cause cause, const Resident& resident);
    void checkBreakpoint(const Resident& resident);
    interpreter::StopReason run(const Resident& resident, std::uint64_t limit, bool hitsBreakpoints);
    void runOrWait(const Resident& resident, std::uint64_t limit, bool hitsBreakpoints,
                   WaitDetector& detector);
    void openBarrier(const Resident& waiter);
    void giveOthersATurn(const Resident& waiter, std::uint64_t turn);
    /// These say whether anything moved.
    bool giveTurn(std::uint64_t group, const Resident& waiter);
    bool giveOtherGroupsATurn(const Resident& waiter);

    Timeline& m_timeline;
    WaveTable& m_table;
    Options m_options;
    std::stop_token m_stop;
    std::unique_ptr<interpreter::Executor> m_executor;
    /// The wave that advance() moved last, and what is known of its waiting.
    ThreadNumber m_thread = 0;
    WaitDetector m_detector;
    std::optional<Halt> m_halt;
};

}  // namespace lanescope::lanes
