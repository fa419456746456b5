// The LaneSession of a saved launch, on the interpreter.

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/expression/formatter.h"
#include "core/lanes/dispatch_tables.h"
#include "core/lanes/inspector.h"
#include "core/lanes/lane_session.h"
#include "core/lanes/navigator.h"
#include "core/lanes/replay_study.h"
#include "core/lanes/source_files.h"
#include "core/lanes/wave_registers.h"

namespace lanescope {
namespace {

using namespace lanes;
using expression::Value;
using interpreter::Wave;
using interpreter::WaveStatus;

WaveState stateOf(const Wave* wave) {
    if (wave == nullptr) return WaveState::Ended;
    if (wave->status == WaveStatus::Faulted) return WaveState::Faulted;
    return wave->status == WaveStatus::Ready ? WaveState::Stopped : WaveState::AtBarrier;
}

std::string describeRequest(const BreakpointRequest& request, const CodePlace& first) {
    if (!request.function.empty()) return request.function;
    if (request.line == 0) return fmt::format("*{:#x}", first.pc);
    if (request.file.empty() && first.location) return toText({first.location->file, request.line});
    return fmt::format("{}:{}", request.file, request.line);
}

/// It opens no file of this machine: the paths come from the capture, and what lies there now may be other
/// text.
std::string readSaved(const SavedLaunch& saved, const std::string& file) {
    const auto found = saved.sourceFiles.find(file);
    if (found == saved.sourceFiles.end())
        throw Error(fmt::format(
            "The capture does not hold {}; \"set substitute-path FROM TO\" says where it is.", file));
    if (found->second.size > SourceFiles::kMaxSize)
        throw Error(fmt::format("{} is too large to show.", file));
    std::string contents(found->second.size, '\0');
    saved.readBlob(found->second, 0, std::as_writable_bytes(std::span(contents)));
    return contents;
}

class InterpretedSession final : public LaneSession, private ReplayControl {
public:
    explicit InterpretedSession(std::shared_ptr<const replaying::PreparedLaunch> prepared)
        : m_debuggee(std::move(prepared)),
          m_sources(
              [this](const std::string& file) { return readSaved(m_debuggee.prepared->saved(), file); }),
          m_shape{.kernel = m_debuggee.prepared->saved().kernel.name,
                  .grid = waves().dispatch().groupCount(),
                  .block = m_debuggee.prepared->saved().launch.block,
                  .waveSize = waves().dispatch().waveSize(),
                  .waveCount = waves().numbering().waveCount(),
                  .hasLines = code().placeAt(waves().dispatch().entry()).location.has_value(),
                  .architecture = waves().dispatch().settings().architecture,
                  .isRecompiled = m_debuggee.prepared->isRecompiled()} {}

    const LaunchShape& shape() const override { return m_shape; }
    ReplayControl* replayControl() override { return this; }

    WaveInfo wave(ThreadNumber thread) const override {
        const Wave* wave = liveWave(thread);
        WaveInfo info{.thread = thread, .indexInGroup = waves().keyOf(thread).index, .state = stateOf(wave)};
        if (wave != nullptr) {
            info.place = code().placeOf(*wave, m_navigator.framesOf(thread, *wave).front());
            info.step = wave->executed;
        }
        const std::uint64_t active = wave != nullptr ? wave->exec() : 0;

        const interpreter::WorkGroup& group = waves().groupOf(thread);
        info.group = group.id();
        info.usedLanes = group.waves()[info.indexInGroup].usedLanes;
        info.lanes.resize(m_shape.waveSize);
        for (std::uint32_t lane = 0; lane < info.usedLanes; ++lane)
            info.lanes[lane] = {(active >> lane & 1) != 0 ? LaneState::Active : LaneState::Inactive,
                                group.workItem(info.indexInGroup, lane)};
        return info;
    }

    ThreadNumber threadAt(Dim3 group, std::uint32_t index) const override {
        requireGroup(m_shape, group);
        if (index >= waves().dispatch().wavesInGroup(group))
            throw Error(fmt::format("That work-group has no wave {}.", index));
        return waves().numbering().threadAt(group, index);
    }

    std::optional<ThreadNumber> nextLiveThread(ThreadNumber thread) const override {
        return waves().nextLiveThread(thread);
    }

    std::vector<Register> registers(ThreadNumber thread) const override {
        const Wave* wave = liveWave(thread);
        return wave != nullptr ? registersOf(*wave, waves().dispatch().target(),
                                             m_debuggee.prepared->code().kernel().sgprCount)
                               : std::vector<Register>{};
    }

    std::string describe(Subject subject, std::string_view arguments) const override {
        return describeRun(m_debuggee.timeline->launch(), !nextLiveThread(1), subject, arguments);
    }

    LaneFocus focus() const override { return m_navigator.focus(); }

    void selectThread(ThreadNumber thread) override {
        if (liveWave(thread) == nullptr) throw Error(fmt::format("Thread ID {} has terminated.", thread));
        m_navigator.selectThread(thread);
    }

    void selectLane(std::uint32_t lane) override {
        if (lane >= wave(selectedThread()).usedLanes)
            throw Error(fmt::format("Lane {} does not exist on this thread.", lane));
        m_navigator.selectLane(lane);
    }

    void selectFrame(std::uint32_t frame) override {
        if (!frameAt({selectedThread(), 0, frame})) throw Error("No stack.");
        m_navigator.selectFrame(frame);
    }

    std::vector<LaneFrame> frames(ThreadNumber thread, std::uint32_t lane,
                                  std::uint32_t most) const override {
        std::vector<LaneFrame> result;
        const Wave* wave = liveWave(thread);
        if (wave == nullptr) return result;
        for (const CallFrame& frame : m_navigator.framesOf(thread, *wave)) {
            if (result.size() == most) break;
            CodePlace place = result.empty() ? this->wave(thread).place : code().placeOfCaller(*wave, frame);
            result.push_back(
                {std::move(place),
                 variablesOf(LaneScope(m_debuggee, waves().groupOf(thread), *wave, lane, frame), {}, true)});
        }
        return result;
    }

    std::vector<LaneVariable> variables(LaneFocus focus, const PrintOptions& options) const override {
        if (!frameAt(focus)) throw Error("No frame selected.");
        return variablesOf(scopeAt(focus), options);
    }

    LaneReading evaluate(std::string_view text, LaneFocus focus, const PrintOptions& options) const override {
        const LaneScope scope = scopeAt(focus);
        return readingOf(valueOf(text, scope), scope, options);
    }

    LaneReading print(std::string_view text, LaneFocus focus, const PrintOptions& options) override {
        const LaneScope scope = scopeAt(focus);
        Value value = loaded(valueOf(text, scope), scope);
        LaneReading reading = readingOf(value, scope, options, true);
        m_debuggee.history.push_back(std::move(value));
        reading.text = fmt::format("${} = {}", m_debuggee.history.size(), reading.text);
        return reading;
    }

    void examine(std::string_view start, LaneFocus focus, const Examination& how,
                 std::string& text) override {
        const LaneScope scope = scopeAt(focus);
        if (start.empty() && !m_examined) throw Error("Argument required (starting display address).");
        m_examined = expression::examine(
            start.empty() ? *m_examined : addressIn(valueOf(start, scope), scope), how, scope, text);
    }

    CodePlace placeAt(std::uint64_t pc) const override { return code().placeAt(pc); }
    std::vector<DisassemblyLine> disassemble(std::uint64_t pc) const override {
        return code().disassemble(pc);
    }
    std::shared_ptr<const SourceText> source(const std::string& file) const override {
        return m_sources.get(file);
    }
    void substitutePath(const std::string& from, const std::string& to) override {
        m_sources.substitute(from, to);
    }
    std::vector<std::string> functionNames() const override { return code().functionNames(); }

    std::vector<CodePlace> locate(const BreakpointRequest& request) const override {
        if (!request.function.empty()) return code().locateFunction(request.function, request.file);
        if (request.line != 0)
            return code().locateLine(request.file.empty() ? currentFile() : request.file, request.line);
        if (request.address) return {code().locateAddress(*request.address)};
        const Wave* wave = liveWave(selectedThread());
        if (wave == nullptr) throw Error("No default breakpoint location now selected.");
        return {code().placeAt(wave->pc)};
    }

    Breakpoint addBreakpoint(const BreakpointRequest& request) override {
        std::vector<CodePlace> places = locate(request);
        if (request.thread != 0) liveWave(request.thread);
        std::string text = describeRequest(request, places.front());
        return m_breakpoints.add({.request = std::move(text),
                                  .places = std::move(places),
                                  .condition = request.condition,
                                  .thread = request.thread});
    }

    Breakpoint addWatchpoint(const std::string& text, Breakpoint::Kind kind,
                             const std::string& condition) override {
        const LaneScope scope = scopeAt(focus());
        Watched watched{.expression = expression::parse(text, scope),
                        .wave = waves().keyOf(selectedThread()),
                        .lane = selectedLane(),
                        .frame = frameAt(focus())};
        const Value value = loaded(expression::evaluate(watched.expression, scope), scope);
        if (watched.expression.kind == expression::Node::Kind::Constant)
            throw Error(fmt::format("Cannot watch constant value `{}'.", text));
        if (!value.address && kind != Breakpoint::Kind::Write)
            throw Error("Expression cannot be implemented with read/access watchpoint.");
        watched.type = value.type;
        watched.address = value.address;
        if (watched.frame)
            watched.function = code().placeOf(*liveWave(selectedThread()), *watched.frame).function;
        return m_breakpoints.add({.request = text, .kind = kind, .condition = condition}, std::move(watched));
    }

    void removeBreakpoint(std::uint32_t number) override { m_breakpoints.remove(number); }
    void setCondition(std::uint32_t number, const std::string& condition) override {
        m_breakpoints.setCondition(number, condition);
    }
    void enableBreakpoint(std::uint32_t number, bool isEnabled) override {
        m_breakpoints.at(number).isEnabled = isEnabled;
    }

    std::vector<Breakpoint> breakpoints() const override {
        std::vector<Breakpoint> all;
        for (const BreakpointList::Entry& entry : m_breakpoints.entries()) all.push_back(entry.breakpoint);
        return all;
    }

    Stop resume(Motion motion, const std::stop_token& stop) override {
        return m_navigator.resume(motion, stop);
    }
    void restart() override { m_navigator.restart(); }

private:
    Stop goToStep(std::uint64_t step, const std::stop_token& stop) override {
        return m_navigator.goToStep(step, stop);
    }
    Stop runToLastWrite(std::uint64_t address, std::uint64_t size, const std::stop_token& stop) override {
        return m_navigator.runToLastWrite(address, size, stop);
    }
    std::uint64_t addressOf(std::size_t region, std::uint64_t offset) const override {
        return m_debuggee.prepared->regions().at(region).address + offset;
    }
    std::map<std::uint64_t, std::uint64_t> endedGroups() const override { return waves().endedGroups(); }
    std::shared_ptr<const LaunchStudy> study() const override { return m_study; }

    WaveMemory memoryOf(ThreadNumber thread) const override {
        const Wave* wave = liveWave(thread);
        if (wave == nullptr) return {};
        const ByteView lds = waves().groupOf(thread).lds();
        WaveMemory memory{.lds = {lds.begin(), lds.end()}};
        for (const interpreter::Row& row : wave->scratch)
            memory.privateWords.emplace_back(row.begin(), row.begin() + wave->usedLanes);
        return memory;
    }

    const WaveTable& waves() const { return m_debuggee.waves(); }
    const CodeMap& code() const { return m_debuggee.code; }

    const Wave* liveWave(ThreadNumber thread) const {
        if (thread == 0 || thread > m_shape.waveCount) throw Error(fmt::format("Unknown thread {}.", thread));
        return waves().liveWave(thread);
    }

    /// Nothing for a wave that has ended.
    std::optional<CallFrame> frameAt(LaneFocus focus) const {
        const Wave* wave = liveWave(focus.thread);
        if (wave == nullptr) return std::nullopt;
        const std::vector<CallFrame> frames = m_navigator.framesOf(focus.thread, *wave);
        if (focus.frame >= frames.size()) throw Error(fmt::format("No frame at level {}.", focus.frame));
        return frames[focus.frame];
    }

    LaneScope scopeAt(LaneFocus focus) const {
        const std::optional<CallFrame> frame = frameAt(focus);
        const interpreter::WorkGroup& group = waves().groupOf(focus.thread);
        const Wave& wave = group.waves()[waves().keyOf(focus.thread).index];
        if (focus.lane >= wave.size)
            throw Error(fmt::format("Lane {} does not exist on this thread.", focus.lane));
        return {m_debuggee, group, wave, focus.lane, frame};
    }

    static Value valueOf(std::string_view text, const LaneScope& scope) {
        return expression::evaluate(expression::parse(text, scope), scope);
    }

    std::string currentFile() const {
        auto location = wave(selectedThread()).place.location;
        if (!location) location = code().placeAt(waves().dispatch().entry()).location;
        return location ? location->file : "";
    }

    Debuggee m_debuggee;
    mutable SourceFiles m_sources;
    const LaunchShape m_shape;
    BreakpointList m_breakpoints{m_debuggee};
    Navigator m_navigator{m_debuggee, m_breakpoints};
    std::shared_ptr<const LaunchStudy> m_study = std::make_shared<const ReplayStudy>(m_debuggee.prepared);
    /// Where the last examine() ended.
    std::optional<std::uint64_t> m_examined;
};

}  // namespace

std::unique_ptr<LaneSession> openLaneSession(SavedLaunch saved, const RecompileOptions& options,
                                             const std::stop_token& stop) {
    const replaying::CodeChoice choice{.target = {options.architecture, options.waveSize, options.optimises}};
    return std::make_unique<InterpretedSession>(
        std::make_shared<const replaying::PreparedLaunch>(std::move(saved), choice, stop));
}

std::unique_ptr<LaneSession> openLaneSession(SavedLaunch saved, const std::stop_token& stop) {
    return openLaneSession(std::move(saved), RecompileOptions{}, stop);
}

std::unique_ptr<LaneSession> openLaneSession(const std::shared_ptr<const Trace>& trace, std::uint64_t launch,
                                             const std::stop_token& stop) {
    return openLaneSession(loadSavedLaunch(trace, launch), stop);
}

}  // namespace lanescope
