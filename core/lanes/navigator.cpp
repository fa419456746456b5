#include "core/lanes/navigator.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expression/formatter.h"
#include "core/replay/verdict.h"

namespace lanescope::lanes {
namespace {

using interpreter::FaultKind;
using interpreter::MemoryAccess;
using interpreter::Wave;

std::string signalOf(FaultKind kind) {
    switch (kind) {
    case FaultKind::UnknownInstruction:
    case FaultKind::Unsupported:
    case FaultKind::BadRegister: return "SIGILL, Illegal instruction";
    case FaultKind::MisalignedAtomic: return "SIGBUS, Bus error";
    case FaultKind::Trap:
    case FaultKind::Deadlock: return "SIGABRT, Aborted";
    default: return "SIGSEGV, Segmentation fault";
    }
}

class WriteFinder final : public interpreter::Observer {
public:
    WriteFinder(const Timeline& timeline, std::uint64_t address, std::uint64_t size)
        : m_timeline(timeline), m_address(address), m_size(size) {}

    void beforeInstruction(const interpreter::WorkGroup& group, const Wave& wave,
                           const interpreter::Op&) override {
        m_group = &group;
        m_wave = &wave;
    }

    void beforeAccess(const MemoryAccess& access) override {
        if (access.kind == MemoryAccess::Kind::Load || access.space != MemoryAccess::Space::Global) return;
        const interpreter::LaneMask lanes = lanesTouching(access, m_address, m_size);
        if (lanes == 0) return;
        m_writes += std::popcount(lanes);
        // Lanes write in their order.
        m_last = {m_timeline.nowWithin(*m_wave),
                  {m_group->id(), m_wave->index},
                  {.reason = Stop::Reason::Found, .hitLanes = std::bit_floor(lanes)}};
    }

    const std::optional<Hit>& last() const { return m_last; }
    std::uint64_t writes() const { return m_writes; }

private:
    const Timeline& m_timeline;
    std::uint64_t m_address;
    std::uint64_t m_size;
    const interpreter::WorkGroup* m_group = nullptr;
    const Wave* m_wave = nullptr;
    std::optional<Hit> m_last;
    std::uint64_t m_writes = 0;
};

}  // namespace

LaneFocus Navigator::focus() const {
    const auto lane = m_lanes.find(m_thread);
    return {m_thread, lane != m_lanes.end() ? lane->second : 0, m_frame};
}

void Navigator::selectThread(ThreadNumber thread) {
    m_thread = thread;
    m_frame = 0;
}

void Navigator::selectLane(std::uint32_t lane) {
    m_lanes[m_thread] = lane;
    if (lane == 0) m_lanes.erase(m_thread);
}

std::vector<CallFrame> Navigator::framesOf(ThreadNumber thread, const Wave& wave) const {
    std::vector<CallFrame> frames = m_debuggee.code.framesOf(wave);
    if (thread == m_notEntered.first && m_notEntered.second < frames.size())
        frames.erase(frames.begin(), frames.begin() + m_notEntered.second);
    return frames;
}

void Navigator::restart() {
    m_debuggee.timeline = std::make_unique<Timeline>(*m_debuggee.prepared);
    m_breakpoints.forgetHits();
    m_lanes.clear();
    m_notEntered = {};
    m_over.clear();
    selectThread(1);
}

Stop Navigator::move(const std::function<Stop()>& motion) {
    Stop result;
    try {
        result = motion();
    } catch (const Cancelled&) {
        result.reason = Stop::Reason::Interrupted;
    } catch (const Error& error) {
        m_over = error.what();
        throw;
    }
    m_frame = 0;
    if (selectedWave() == nullptr) selectNextWave();
    if (result.reason != Stop::Reason::Interrupted) waves().markStopped(m_thread);
    result.output = m_debuggee.timeline->launch().takeOutput();
    return result;
}

void Navigator::requireGoal(Motion motion) const {
    if ((motion == Motion::Step || motion == Motion::Next) &&
        !m_debuggee.code.placeAt(waves().dispatch().entry()).location)
        throw Error("The kernel has no line number information; step by instruction, or build it with -g.");
    const Wave* wave = selectedWave();
    if (motion == Motion::Finish && (wave == nullptr || m_frame + 1 >= framesOf(m_thread, *wave).size()))
        throw Error("\"finish\" not meaningful in the outermost frame.");
}

Stop Navigator::resume(Motion motion, const std::stop_token& stop) {
    if (!isReverse(motion) && !m_over.empty()) throw Error(m_over);
    requireGoal(forwardFormOf(motion));
    if (motion == Motion::Step && m_notEntered.first == m_thread && m_notEntered.second > 0) {
        --m_notEntered.second;
        m_frame = 0;
        return {};
    }
    return move(
        [&] { return isReverse(motion) ? backwards(forwardFormOf(motion), stop) : forwards(motion, stop); });
}

StepGoal Navigator::goalOf(Motion motion) const {
    // One that has ended was last in the kernel itself, like one that has not begun.
    const Wave& wave = waves().groupOf(m_thread).waves()[waves().keyOf(m_thread).index];
    return {m_debuggee.code, motion, wave,
            framesOf(m_thread, wave).at(motion == Motion::Finish ? m_frame : 0)};
}

bool Navigator::selectNextWave() {
    auto next = waves().nextLiveThread(m_thread);
    if (!next) next = waves().nextLiveThread(1);
    if (!next) return false;
    m_lanes.erase(std::exchange(m_thread, *next));
    return true;
}

// These two say whether the launch has ended.

bool Navigator::runOn(WaveDriver& driver) {
    m_notEntered = {};
    while (!driver.halt()) {
        driver.advance(m_thread, kSlice);
        if (selectedWave() == nullptr && !selectNextWave()) return true;
    }
    return false;
}

bool Navigator::step(WaveDriver& driver, Motion motion, Stop& result) {
    waves().markStopped(m_thread);
    StepGoal goal = goalOf(motion);
    const CallFrame frame = framesOf(m_thread, *selectedWave()).at(motion == Motion::Finish ? m_frame : 0);
    const FrameVariables* function = m_debuggee.code.variablesOf(frame);
    m_notEntered = {};
    const Wave* wave = nullptr;
    do {
        driver.advance(m_thread, 1);
        wave = selectedWave();
    } while (wave != nullptr && !driver.halt() && !goal.isReachedAt({*wave, 0}));
    if (wave == nullptr && !selectNextWave()) return true;
    driver.checkBreakpoint(m_thread);
    if (wave == nullptr || driver.halt()) return false;
    m_notEntered = {m_thread, goal.callsNotEnteredAt({*wave, 0})};
    if (motion == Motion::Finish && frame.isOutermost && function != nullptr &&
        wave->callStack.size() + 1 == frame.calls)
        noteReturnedValue(function->result, result);
    return false;
}

/// The calling convention leaves a number in the first vector registers.
void Navigator::noteReturnedValue(const TypePtr& type, Stop& result) {
    const Wave& wave = *selectedWave();
    const std::uint32_t lane = focus().lane;
    if (!type || !expression::isScalar(*type) || (wave.exec() >> lane & 1) == 0) return;
    const std::uint64_t bits = wave.vgpr(0, lane) | std::uint64_t{wave.vgpr(1, lane)} << 32;
    m_debuggee.history.push_back(expression::valueOf(type, type->kind == Type::Kind::Bool ? bits & 1 : bits));
    const LaneScope scope(m_debuggee, waves().groupOf(m_thread), wave, lane, std::nullopt);
    result.returned = fmt::format("${} = {}", m_debuggee.history.size(),
                                  formatValue(m_debuggee.history.back(), {}, scope, true));
}

Stop Navigator::forwards(Motion motion, const std::stop_token& stop) {
    StopFinder finder(m_debuggee, m_breakpoints, false);
    WaveDriver driver(*m_debuggee.timeline,
                      {.finder = &finder, .othersHitBreakpoints = motion == Motion::Continue}, stop);
    Stop result;
    if (motion == Motion::Continue ? runOn(driver) : step(driver, motion, result)) return endLaunch(stop);
    if (!driver.halt()) return result;
    return driver.halt()->cause == Halt::Cause::Hit ? stopAt(finder.hit().value()) : stopAt(*driver.halt());
}

Stop Navigator::backwards(Motion motion, const std::stop_token& stop) {
    StopFinder finder(m_debuggee, m_breakpoints, true);
    std::optional<StepGoal> goal;
    if (motion != Motion::Continue) goal.emplace(goalOf(motion));
    m_notEntered = {};
    m_over.clear();
    const Landing landing =
        goBackwards(*m_debuggee.timeline, finder, m_thread, goal ? &*goal : nullptr, stop);
    if (landing.hit) return stopAt(*landing.hit);
    if (!goal || !landing.goal) return {.reason = Stop::Reason::NoHistory};
    m_notEntered = {m_thread, goal->callsNotEnteredAt(*landing.goal)};
    return {};
}

Stop Navigator::goToStep(std::uint64_t step, const std::stop_token& stop) {
    Timeline& timeline = *m_debuggee.timeline;
    const bool isAhead = selectedWave() != nullptr && selectedWave()->executed <= step;
    if (isAhead && selectedWave()->executed == step) return {};
    if (isAhead && !m_over.empty()) throw Error(m_over);
    const std::optional<Tick> tick =
        isAhead ? std::nullopt : timeline.tickOfStep(waves().numbering().positionOf(m_thread), step);
    if (!isAhead && !tick) return {.reason = Stop::Reason::NoHistory};
    return move([&] {
        m_notEntered = {};
        m_over.clear();
        if (tick) {
            timeline.rewind(*tick, stop);
            return Stop{};
        }
        WaveDriver driver(timeline, {}, stop);
        for (const Wave* wave = selectedWave(); wave != nullptr && wave->executed < step && !driver.halt();
             wave = selectedWave())
            driver.advance(m_thread, std::min(kSlice, step - wave->executed));
        if (driver.halt()) return stopAt(*driver.halt());
        return selectedWave() == nullptr && !selectNextWave() ? endLaunch(stop) : Stop{};
    });
}

Stop Navigator::runToLastWrite(std::uint64_t address, std::uint64_t size, const std::stop_token& stop) {
    restart();
    return move([&] {
        WriteFinder finder(*m_debuggee.timeline, address, size);
        const auto run = [&](const WaveDriver::Options& options) {
            WaveDriver driver(*m_debuggee.timeline, options, stop);
            // A launch that has ended has no wave to stop at, so it is first taken back.
            if (!runOn(driver) && stop.stop_requested()) throw Cancelled();
        };
        run({.observer = &finder});
        std::optional<Hit> hit = finder.last();
        if (!hit) {
            restart();
            return Stop{.reason = Stop::Reason::NoHistory, .message = "No lane of this launch wrote it."};
        }
        if (hit->tick >= m_debuggee.timeline->earliest()) {
            m_debuggee.timeline->rewind(hit->tick, stop);
        } else {
            restart();
            run({.until = hit->tick});
        }
        m_debuggee.timeline->launch().takeOutput();
        hit->stop.message = finder.writes() == 1
                                ? "This lane is about to make the only write to it."
                                : fmt::format("This lane is about to make the last of {} writes to it.",
                                              formatCount(finder.writes()));
        return stopAt(*hit);
    });
}

Stop Navigator::stopAt(const Halt& halt) {
    if (halt.cause != Halt::Cause::Fault) return {.reason = Stop::Reason::Interrupted};
    m_thread = halt.thread;
    return stopAtFault();
}

Stop Navigator::stopAt(const Hit& hit) {
    m_thread = waves().threadOf(hit.wave);
    Stop stop = hit.stop;
    if ((stop.hitLanes >> focus().lane & 1) == 0) selectLane(std::countr_zero(stop.hitLanes));
    if (stop.breakpoint != 0) ++m_breakpoints.at(stop.breakpoint).hits;
    for (const auto& [number, lanes] : stop.otherHits) ++m_breakpoints.at(number).hits;
    if (stop.watch.hasLeftScope) m_breakpoints.remove(stop.breakpoint);
    return stop;
}

Stop Navigator::stopAtFault() {
    const interpreter::Fault& fault = waves().groupOf(m_thread).fault().value();
    if (fault.lane < selectedWave()->usedLanes) selectLane(fault.lane);
    m_over = "The kernel has faulted and cannot go on; restart it.";
    return {.reason = Stop::Reason::Fault,
            .signal = signalOf(fault.kind),
            .message = replaying::judgeFault(m_debuggee.timeline->launch(), fault).message};
}

Stop Navigator::endLaunch(const std::stop_token& stop) {
    m_over = "The program is not being run.";
    Stop result{.reason = Stop::Reason::LaunchEnded};
    try {
        const ReplayResult verdict = replaying::judgeEnded(m_debuggee.timeline->launch(), {}, stop);
        result.message = verdict.message;
        result.matches = verdict.matches;
    } catch (const Cancelled&) {
        result.message = "The comparison with the recorded output was interrupted.";
    } catch (const Error& error) {
        result.message = error.what();
    }
    return result;
}

}  // namespace lanescope::lanes
