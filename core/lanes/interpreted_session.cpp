// The LaneSession of a saved launch, on the interpreter.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/error.h"
#include "core/lanes/code_map.h"
#include "core/lanes/lane_session.h"
#include "core/lanes/line_step.h"
#include "core/lanes/saved_sources.h"
#include "core/lanes/wave_driver.h"
#include "core/lanes/wave_registers.h"
#include "core/replay/verdict.h"

namespace lanescope {
namespace {

using namespace lanes;
using interpreter::FaultKind;
using interpreter::Wave;
using interpreter::WaveStatus;

WaveState stateOf(const Wave* wave) {
    if (wave == nullptr) return WaveState::Ended;
    if (wave->status == WaveStatus::Faulted) return WaveState::Faulted;
    return wave->status == WaveStatus::Ready ? WaveState::Stopped : WaveState::AtBarrier;
}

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

std::string describeRequest(const BreakpointRequest& request, const CodePlace& first) {
    if (!request.function.empty()) return request.function;
    if (request.line == 0) return fmt::format("*{:#x}", first.pc);
    if (request.file.empty() && first.location) return toText({first.location->file, request.line});
    return fmt::format("{}:{}", request.file, request.line);
}

/// All that restart() throws away.
struct RunState {
    explicit RunState(const replaying::PreparedLaunch& prepared) : run(prepared), waves(run.dispatch()) {}

    replaying::LaunchRun run;
    WaveTable waves;
    ThreadNumber thread = 1;
    /// Those that are not 0.
    std::map<ThreadNumber, std::uint32_t> selectedLanes;
    /// Why nothing more can run, or empty.
    std::string over;
};

class InterpretedSession final : public LaneSession {
public:
    InterpretedSession(SavedLaunch saved, const std::stop_token& stop)
        : m_prepared(std::move(saved), {}, stop),
          m_code(m_prepared.code()),
          m_sources(m_prepared.saved()),
          m_state(std::make_unique<RunState>(m_prepared)),
          m_shape{.kernel = m_prepared.saved().kernel.name,
                  .grid = waves().dispatch().groupCount(),
                  .block = m_prepared.saved().launch.block,
                  .waveSize = waves().dispatch().waveSize(),
                  .waveCount = waves().numbering().waveCount(),
                  .hasLines = m_code.placeAt(waves().dispatch().entry()).location.has_value()} {}

    const LaunchShape& shape() const override { return m_shape; }

    WaveInfo wave(ThreadNumber thread) const override {
        const Wave* wave = liveWave(thread);
        const WavePosition position = waves().numbering().positionOf(thread);
        WaveInfo info{.thread = thread, .indexInGroup = position.index, .state = stateOf(wave)};
        if (wave != nullptr) info.place = m_code.placeOf(*wave);
        const std::uint64_t active = wave != nullptr ? wave->exec() : 0;

        const interpreter::WorkGroup& group = waves().view(position.group);
        info.group = group.id();
        info.usedLanes = group.waves()[position.index].usedLanes;
        info.lanes.resize(m_shape.waveSize);
        for (std::uint32_t lane = 0; lane < info.usedLanes; ++lane) {
            info.lanes[lane] = {(active >> lane & 1) != 0 ? LaneState::Active : LaneState::Inactive,
                                group.workItem(position.index, lane)};
        }
        return info;
    }

    ThreadNumber firstThreadOf(Dim3 group) const override {
        if (group.x >= m_shape.grid.x || group.y >= m_shape.grid.y || group.z >= m_shape.grid.z) {
            throw Error(fmt::format("The launch has no work-group ({},{},{}).", group.x, group.y, group.z));
        }
        return waves().numbering().threadAt(group, 0);
    }

    std::optional<ThreadNumber> nextLiveThread(ThreadNumber thread) const override {
        return waves().nextLiveThread(thread);
    }

    std::vector<Register> registers(ThreadNumber thread) const override {
        const Wave* wave = liveWave(thread);
        return wave != nullptr ? registersOf(*wave, m_prepared.code().kernel().sgprCount)
                               : std::vector<Register>{};
    }

    ThreadNumber selectedThread() const override { return m_state->thread; }

    std::uint32_t selectedLane() const override {
        const auto lane = m_state->selectedLanes.find(m_state->thread);
        return lane != m_state->selectedLanes.end() ? lane->second : 0;
    }

    void selectThread(ThreadNumber thread) override {
        if (liveWave(thread) == nullptr) throw Error(fmt::format("Thread ID {} has terminated.", thread));
        m_state->thread = thread;
    }

    void selectLane(std::uint32_t lane) override {
        if (lane >= wave(m_state->thread).usedLanes) {
            throw Error(fmt::format("Lane {} does not exist on this thread.", lane));
        }
        m_state->selectedLanes[m_state->thread] = lane;
    }

    CodePlace placeAt(std::uint64_t pc) const override { return m_code.placeAt(pc); }
    std::vector<DisassemblyLine> disassemble(std::uint64_t pc) const override {
        return m_code.disassemble(pc);
    }
    std::shared_ptr<const SourceText> source(const std::string& file) const override {
        return m_sources.get(file);
    }
    std::vector<std::string> functionNames() const override { return m_code.functionNames(); }

    std::vector<CodePlace> locate(const BreakpointRequest& request) const override {
        if (!request.function.empty()) return m_code.locateFunction(request.function, request.file);
        const Wave* wave = liveWave(m_state->thread);
        if (request.line != 0) {
            return m_code.locateLine(request.file.empty() ? currentFile(wave) : request.file, request.line);
        }
        if (request.address) return {m_code.locateAddress(*request.address)};
        if (wave == nullptr) throw Error("No default breakpoint location now selected.");
        return {m_code.placeAt(wave->pc)};
    }

    Breakpoint addBreakpoint(const BreakpointRequest& request) override {
        std::vector<CodePlace> places = locate(request);
        std::string text = describeRequest(request, places.front());
        m_breakpoints.push_back({++m_lastBreakpoint, std::move(text), std::move(places)});
        return m_breakpoints.back();
    }

    void removeBreakpoint(std::uint32_t number) override {
        if (std::erase_if(m_breakpoints, [&](const Breakpoint& each) { return each.number == number; }) ==
            0) {
            throw Error(fmt::format("No breakpoint number {}.", number));
        }
    }

    std::vector<Breakpoint> breakpoints() const override { return m_breakpoints; }

    Stop resume(Motion motion, const std::stop_token& stop) override {
        if (!m_state->over.empty()) throw Error(m_state->over);
        if (motion == Motion::Step && !m_shape.hasLines) {
            throw Error(
                "The kernel has no line number information; step by instruction, or build it with -g.");
        }
        WaveDriver driver(m_state->waves, breakpointAddresses(), motion == Motion::Continue, stop);
        bool ended = false;
        try {
            ended = motion == Motion::Continue ? runOn(driver) : step(driver, motion);
        } catch (const Error& error) {
            m_state->over = error.what();
            throw;
        }
        Stop result = ended ? endLaunch(stop) : driver.halt() ? stopAt(*driver.halt()) : Stop{};
        if (result.reason != Stop::Reason::Interrupted) m_state->waves.markStopped(m_state->thread);
        result.output = m_state->run.takeOutput();
        return result;
    }

    void restart() override {
        m_state = std::make_unique<RunState>(m_prepared);
        for (Breakpoint& breakpoint : m_breakpoints) breakpoint.hits = 0;
    }

private:
    const WaveTable& waves() const { return m_state->waves; }

    const Wave* liveWave(ThreadNumber thread) const {
        if (thread == 0 || thread > m_shape.waveCount) throw Error(fmt::format("Unknown thread {}.", thread));
        return waves().liveWave(thread);
    }

    std::string currentFile(const Wave* wave) const {
        auto location = wave != nullptr ? m_code.placeOf(*wave).location : std::nullopt;
        if (!location) location = m_code.placeAt(waves().dispatch().entry()).location;
        return location ? location->file : "";
    }

    std::vector<std::uint64_t> breakpointAddresses() const {
        std::vector<std::uint64_t> addresses;
        for (const Breakpoint& breakpoint : m_breakpoints) {
            for (const CodePlace& place : breakpoint.places) addresses.push_back(place.pc);
        }
        std::ranges::sort(addresses);
        return addresses;
    }

    /// False if every wave has ended.
    bool selectNextWave() {
        auto next = waves().nextLiveThread(m_state->thread);
        if (!next) next = waves().nextLiveThread(1);
        if (!next) return false;
        m_state->selectedLanes.erase(std::exchange(m_state->thread, *next));
        return true;
    }

    // These two say whether the launch has ended.

    bool runOn(WaveDriver& driver) {
        while (!driver.halt()) {
            driver.advance(m_state->thread, kSlice);
            if (liveWave(m_state->thread) == nullptr && !selectNextWave()) return true;
        }
        return false;
    }

    bool step(WaveDriver& driver, Motion motion) {
        const ThreadNumber thread = m_state->thread;
        m_state->waves.markStopped(thread);
        LineStep line(m_code, *liveWave(thread));
        const Wave* wave = nullptr;
        do {
            driver.advance(thread, 1);
            wave = liveWave(thread);
        } while (wave != nullptr && !driver.halt() && motion == Motion::Step && !line.isDone(*wave));
        if (wave == nullptr && !selectNextWave()) return true;
        driver.checkBreakpoint(m_state->thread);
        return false;
    }

    Stop stopAt(const Halt& halt) {
        if (halt.cause == Halt::Cause::Interrupted) return {.reason = Stop::Reason::Interrupted};
        m_state->thread = halt.thread;
        return halt.cause == Halt::Cause::Fault ? stopAtFault() : stopAtBreakpoint();
    }

    Stop stopAtBreakpoint() {
        const Wave& wave = *liveWave(m_state->thread);
        // Code that saves registers turns on every lane for a moment.
        const std::uint64_t used = ~std::uint64_t{0} >> (interpreter::kMaxLanes - wave.usedLanes);
        Stop stop{.reason = Stop::Reason::Breakpoint, .hitLanes = wave.exec() & used};
        for (Breakpoint& breakpoint : m_breakpoints) {
            if (std::ranges::find(breakpoint.places, wave.pc, &CodePlace::pc) == breakpoint.places.end())
                continue;
            ++breakpoint.hits;
            if (stop.breakpoint == 0) stop.breakpoint = breakpoint.number;
        }
        if (stop.hitLanes != 0 && (stop.hitLanes >> selectedLane() & 1) == 0) {
            m_state->selectedLanes[m_state->thread] = std::countr_zero(stop.hitLanes);
        }
        return stop;
    }

    Stop stopAtFault() {
        const interpreter::Fault& fault =
            *waves().view(waves().numbering().positionOf(m_state->thread).group).fault();
        if (fault.lane < liveWave(m_state->thread)->usedLanes)
            m_state->selectedLanes[m_state->thread] = fault.lane;
        m_state->over = "The kernel has faulted and cannot go on; restart it.";
        return {.reason = Stop::Reason::Fault,
                .signal = signalOf(fault.kind),
                .message = replaying::judgeFault(m_state->run, fault).message};
    }

    Stop endLaunch(const std::stop_token& stop) {
        m_state->over = "The program is not being run.";
        Stop result{.reason = Stop::Reason::LaunchEnded};
        try {
            const ReplayResult verdict = replaying::judgeEnded(m_state->run, {}, stop);
            result.message = verdict.message;
            result.matches = verdict.matches;
        } catch (const Cancelled&) {
            result.message = "The comparison with the recorded output was interrupted.";
        } catch (const Error& error) {
            result.message = error.what();
        }
        return result;
    }

    const replaying::PreparedLaunch m_prepared;
    const CodeMap m_code;
    mutable SavedSources m_sources;
    std::unique_ptr<RunState> m_state;
    const LaunchShape m_shape;
    std::vector<Breakpoint> m_breakpoints;
    std::uint32_t m_lastBreakpoint = 0;
};

}  // namespace

std::unique_ptr<LaneSession> openLaneSession(SavedLaunch saved, const std::stop_token& stop) {
    return std::make_unique<InterpretedSession>(std::move(saved), stop);
}

std::unique_ptr<LaneSession> openLaneSession(const std::shared_ptr<const Trace>& trace, std::uint64_t launch,
                                             const std::stop_token& stop) {
    return openLaneSession(loadSavedLaunch(trace, launch), stop);
}

}  // namespace lanescope
