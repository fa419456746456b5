#pragma once

#include "core/lanes/reverse_search.h"
#include "core/lanes/wave_driver.h"

namespace lanescope::lanes {

/// Moves a debuggee through time, and keeps the selection, which follows each stop. It borrows what it is
/// given.
class Navigator {
public:
    Navigator(Debuggee& debuggee, BreakpointList& breakpoints)
        : m_debuggee(debuggee), m_breakpoints(breakpoints) {}

    LaneFocus focus() const;
    void selectThread(ThreadNumber thread);
    void selectLane(std::uint32_t lane);
    void selectFrame(std::uint32_t frame) { m_frame = frame; }
    /// A live wave's frames, without the inlined calls that a `next` has stopped in front of.
    std::vector<CallFrame> framesOf(ThreadNumber thread, const interpreter::Wave& wave) const;

    // As in LaneSession and ReplayControl

    Stop resume(Motion motion, const std::stop_token& stop);
    void restart();
    Stop goToStep(std::uint64_t step, const std::stop_token& stop);
    Stop runToLastWrite(std::uint64_t address, std::uint64_t size, const std::stop_token& stop);

private:
    WaveTable& waves() const { return m_debuggee.waves(); }
    /// Null if it has ended.
    const interpreter::Wave* selectedWave() const { return waves().liveWave(m_thread); }

    /// Does what all motions do before and after.
    Stop move(const std::function<Stop()>& motion);
    Stop forwards(Motion motion, const std::stop_token& stop);
    Stop backwards(Motion motion, const std::stop_token& stop);
    StepGoal goalOf(Motion motion) const;
    void requireGoal(Motion motion) const;
    /// False if every wave has ended.
    bool selectNextWave();
    bool runOn(WaveDriver& driver);
    bool step(WaveDriver& driver, Motion motion, Stop& result);
    void noteReturnedValue(const TypePtr& type, Stop& result);
    Stop stopAt(const Halt& halt);
    Stop stopAt(const Hit& hit);
    Stop stopAtFault();
    Stop endLaunch(const std::stop_token& stop);

    Debuggee& m_debuggee;
    BreakpointList& m_breakpoints;
    ThreadNumber m_thread = 1;
    /// Those that are not 0.
    std::map<ThreadNumber, std::uint32_t> m_lanes;
    std::uint32_t m_frame = 0;
    /// The wave that stopped last, and how many inlined calls it stands in front of.
    std::pair<ThreadNumber, std::uint32_t> m_notEntered;
    /// Why nothing more can run forwards, or empty.
    std::string m_over;
};

}  // namespace lanescope::lanes
