#include "core/live/live_session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/strings.h"
#include "core/base/temporary_folder.h"
#include "core/base/tool.h"
#include "core/lanes/source_files.h"
#include "core/live/dialect.h"
#include "core/live/mi_values.h"

namespace lanescope {
namespace {

using namespace live;

std::filesystem::path findDebugger(const std::string& wanted) {
    std::vector<std::string> places;
    for (const std::string& name :
         wanted.empty() ? std::vector<std::string>{"rocgdb", "cuda-gdb"} : std::vector{wanted}) {
        places.push_back(name);
        if (!contains(name, "/"))
            places.insert(places.end(), {"/opt/rocm/bin/" + name, "/usr/local/cuda/bin/" + name});
    }
    if (auto found = findTool(places)) return *std::move(found);
    throw Error(
        fmt::format("{} was found. Live lanes need rocgdb, from ROCm, or cuda-gdb, from the CUDA toolkit; "
                    "--debugger gives its path.",
                    wanted.empty() ? "No debugger" : fmt::format("No program '{}'", wanted)));
}

bool isCudaGdb(const std::filesystem::path& debugger) {
    return contains(debugger.filename().string(), "cuda-gdb");
}

std::string mergeCores(const std::filesystem::path& debugger, const std::vector<std::string>& cores,
                       const std::filesystem::path& folder, const std::stop_token& stop) {
    const auto tool = findTool({debugger.parent_path() / "roccoremerge", "roccoremerge"});
    if (!tool)
        throw Error(
            "Two core dumps have to be merged by roccoremerge, which comes with rocgdb and was not found.");
    std::string merged = folder / "core";
    const ToolResult result =
        runTool({*tool, merged, std::filesystem::absolute(cores[0]), std::filesystem::absolute(cores[1])},
                folder, stop);
    if (!result.succeeded) throw Error(fmt::format("roccoremerge failed: {}", trimmed(result.output)));
    return merged;
}

std::string locationOf(const BreakpointRequest& request) {
    if (request.address) return fmt::format("*{:#x}", *request.address);
    const std::string file = request.file.empty()          ? ""
                             : contains(request.file, " ") ? '\'' + request.file + "':"
                                                           : request.file + ':';
    if (!request.function.empty()) return file + request.function;
    return request.line != 0 ? file + std::to_string(request.line) : "*$pc";
}

class LiveSession final : public LaneSession {
public:
    LiveSession(const LiveOptions& options, const std::stop_token& abandon)
        : m_debugger(findDebugger(options.debugger)),
          m_process(wordsFor(options, abandon), options, abandon),
          m_dialect(isCudaGdb(m_debugger) ? makeCudaDialect(m_process) : makeRocgdbDialect(m_process)),
          m_title(options.command.empty() ? m_process.name()
                                          : std::filesystem::path(options.command[0]).filename().string()) {
        for (const char* setting :
             {"confirm off", "breakpoint pending on", "width 0", "print symbol-filename off"})
            m_process.ask(fmt::format("-gdb-set {}", setting));
        m_process.ask("-inferior-tty-set " + m_process.terminalPath());
        if (!options.cores.empty() && isCudaGdb(m_debugger))
            m_process.askConsole("target cudacore " + options.cores[0]);
        m_hasStarted = options.process || !options.cores.empty();
        arrive({});
        if (m_hasStarted && m_shape.waveCount == 0)
            throw Error(fmt::format("{} could not {}: {}", m_process.name(),
                                    options.process ? "attach to the process" : "open the core dump",
                                    m_process.lastComplaint()));
    }

    const LaunchShape& shape() const override { return m_shape; }

    WaveInfo wave(ThreadNumber thread) const override {
        WaveInfo info = m_dialect->wave(thread);
        // In CUDA, a lane that has diverged stands elsewhere.
        if (thread == m_focus.thread && info.state != WaveState::Ended) {
            if (const auto all = frames(thread, m_focus.lane, 1); !all.empty()) info.place = all[0].place;
        }
        return info;
    }

    ThreadNumber threadAt(Dim3 group, std::uint32_t index) const override {
        requireGroup(m_shape, group);
        return m_dialect->threadAt(group, index, m_dialect->wave(m_focus.thread));
    }

    std::optional<ThreadNumber> nextLiveThread(ThreadNumber thread) const override {
        return m_dialect->nextThread(thread);
    }

    std::vector<Register> registers(ThreadNumber thread) const override {
        if (m_registers.first != thread)
            m_registers = {thread, m_dialect->wave(thread).state == WaveState::Ended
                                       ? std::vector<Register>()
                                       : m_dialect->registers(thread)};
        return m_registers.second;
    }

    std::string describe(Subject subject, std::string_view arguments) const override {
        m_dialect->select(m_focus);
        return m_process.askConsole(m_dialect->commandFor(subject, arguments));
    }

    LaneFocus focus() const override { return m_focus; }

    void selectThread(ThreadNumber thread) override {
        const WaveInfo& info = m_dialect->wave(thread);
        if (info.state == WaveState::Ended) throw Error(fmt::format("Unknown thread {}.", thread));
        const auto used = std::ranges::find_if(
            info.lanes, [](const LaneInfo& it) { return it.state != LaneState::Unused; });
        m_focus = {thread,
                   m_lanes.try_emplace(thread, used != info.lanes.end() ? used - info.lanes.begin() : 0)
                       .first->second};
        describeLaunch();
    }

    void selectLane(std::uint32_t lane) override {
        const WaveInfo& info = m_dialect->wave(m_focus.thread);
        if (lane >= info.usedLanes || info.lanes[lane].state == LaneState::Unused)
            throw Error(fmt::format("Lane {} does not exist on this thread.", lane));
        m_focus = {m_focus.thread, m_lanes[m_focus.thread] = lane};
    }

    void selectFrame(std::uint32_t frame) override {
        m_dialect->select({m_focus.thread, m_focus.lane, frame});
        m_focus.frame = frame;
    }

    std::vector<LaneFrame> frames(ThreadNumber thread, std::uint32_t lane,
                                  std::uint32_t most) const override {
        if (m_dialect->wave(thread).state == WaveState::Ended) return {};
        const auto key = std::tuple(thread, lane, most);
        if (const auto known = m_frames.find(key); known != m_frames.end()) return known->second;
        m_dialect->select({thread, lane});
        const MiValue stack =
            m_process.ask(fmt::format("-stack-list-frames 0 {}", most - 1)).results["stack"];
        const MiValue arguments =
            m_process.ask(fmt::format("-stack-list-arguments 1 0 {}", most - 1)).results["stack-args"];
        std::vector<LaneFrame> result;
        for (const MiValue& frame : stack.items) {
            const std::size_t level = result.size();
            result.push_back({placeIn(frame), level < arguments.items.size()
                                                  ? variablesIn(arguments.items[level]["args"])
                                                  : std::vector<LaneVariable>()});
            result.back().place.startsLine =
                level == 0 ? !m_isWithinLine : result[level].place.pc == result[level - 1].place.pc;
        }
        return m_frames[key] = result;
    }

    std::vector<LaneVariable> variables(LaneFocus focus, const PrintOptions& options) const override {
        prepare(focus, options);
        std::vector<LaneVariable> all =
            variablesIn(m_process.ask("-stack-list-variables --all-values").results["variables"]);
        std::ranges::stable_partition(all, [](const LaneVariable& it) { return !it.isParameter; });
        return all;
    }

    LaneReading evaluate(std::string_view expression, LaneFocus focus,
                         const PrintOptions& options) const override {
        prepare(focus, options);
        const std::string text = m_dialect->translate(expression, focus);
        if (options.format != kNaturalFormat)
            return readingOf(m_process.askConsole(fmt::format("output/{} {}", options.format, text)));
        return readingOf(
            m_process.ask("-data-evaluate-expression " + quoteForMi(text)).results["value"].text);
    }

    LaneReading print(std::string_view expression, LaneFocus focus, const PrintOptions& options) override {
        prepare(focus, options);
        // It may assign.
        m_frames.clear();
        m_registers = {};
        const std::string format = options.format == kNaturalFormat ? "" : std::string{'/', options.format};
        return {.text = std::string(trimmed(m_process.askConsole(
                    fmt::format("print{} {}", format, m_dialect->translate(expression, focus))))),
                .isKnown = true};
    }

    void examine(std::string_view start, LaneFocus focus, const Examination& how,
                 std::string& text) override {
        m_dialect->select(focus);
        const char size = how.format == 's' ? 'b' : std::string_view("bhwg").at(std::countr_zero(how.unit));
        text += m_process.askConsole(
            fmt::format("x/{}{}{} {}", how.count, how.format, size, m_dialect->translate(start, focus)));
    }

    CodePlace placeAt(std::uint64_t pc) const override {
        m_dialect->select(m_focus);
        const auto reply =
            m_process.tryAsking(fmt::format("-data-disassemble -s {:#x} -e {:#x} -- 4", pc, pc + 1));
        const std::vector<CodeLine> code =
            reply ? codeIn(reply->results["asm_insns"]) : std::vector<CodeLine>();
        return code.empty() ? CodePlace{.pc = pc} : code[0].place;
    }

    std::vector<DisassemblyLine> disassemble(std::uint64_t pc) const override {
        m_dialect->select(m_focus);
        std::vector<DisassemblyLine> lines;
        for (CodeLine& it :
             codeIn(m_process.ask(fmt::format("-data-disassemble -a {:#x} -- 4", pc)).results["asm_insns"]))
            lines.push_back({it.place.pc, std::move(it.text), std::move(it.place.location)});
        return lines;
    }

    std::shared_ptr<const SourceText> source(const std::string& file) const override {
        return m_sources.get(file);
    }
    void substitutePath(const std::string& from, const std::string& to) override {
        m_sources.substitute(from, to);
    }

    std::vector<CodePlace> locate(const BreakpointRequest& request) const override {
        m_dialect->select(m_focus);
        const std::string answer = m_process.askConsole("info line " + locationOf(request));
        std::string_view address = textAfter(answer, "address ");
        const auto pc = readingOf(std::string(takeUpTo(address, ' '))).integer;
        if (!pc) throw Error(std::string(trimmed(answer)));
        return {placeAt(static_cast<std::uint64_t>(*pc))};
    }

    std::vector<std::string> functionNames() const override {
        std::set<std::string> names;
        const MiValue reply = m_process.ask("-symbol-info-functions --max-results 5000").results;
        for (const MiValue& file : reply["symbols"]["debug"].items) {
            for (const MiValue& symbol : file["symbols"].items)
                names.insert(symbol["name"].text.substr(0, symbol["name"].text.find('(')));
        }
        return {names.begin(), names.end()};
    }

    Breakpoint addBreakpoint(const BreakpointRequest& request) override {
        m_dialect->select(m_focus);
        std::string command = "-break-insert -f";
        if (!request.condition.empty()) command += " -c " + quoteForMi(request.condition);
        if (request.thread != 0) command += fmt::format(" -p {}", request.thread);
        return breakpointIn(
            m_process.ask(command + " -- " + quoteForMi(locationOf(request))).results["bkpt"]);
    }

    Breakpoint addWatchpoint(const std::string& expression, Breakpoint::Kind kind,
                             const std::string& condition) override {
        m_dialect->select(m_focus);
        const char* option = kind == Breakpoint::Kind::Read     ? "-r "
                             : kind == Breakpoint::Kind::Access ? "-a "
                                                                : "";
        const MiValue reply =
            m_process.ask(fmt::format("-break-watch {}-- {}", option, quoteForMi(expression))).results;
        const auto number =
            static_cast<std::uint32_t>(reply.items.empty() ? 0 : reply.items[0]["number"].number());
        try {
            if (!condition.empty()) setCondition(number, condition);
        } catch (const Error&) {
            removeBreakpoint(number);
            throw;
        }
        return {.number = number, .request = expression, .kind = kind, .condition = condition};
    }

    void removeBreakpoint(std::uint32_t number) override {
        m_process.ask(fmt::format("-break-delete {}", number));
    }
    void setCondition(std::uint32_t number, const std::string& condition) override {
        m_process.askConsole(fmt::format("condition {} {}", number, condition));
    }
    void enableBreakpoint(std::uint32_t number, bool isEnabled) override {
        m_process.ask(fmt::format("-break-{} {}", isEnabled ? "enable" : "disable", number));
    }

    std::vector<Breakpoint> breakpoints() const override {
        std::vector<Breakpoint> all;
        const MiValue reply = m_process.ask("-break-list").results;
        for (const MiValue& it : reply["BreakpointTable"]["body"].items) {
            if (it.name == "bkpt") all.push_back(breakpointIn(it));
        }
        return all;
    }

    Stop resume(Motion motion, const std::stop_token& stop) override {
        constexpr std::array kMotions{"continue",         "step",  "step-instruction", "next",
                                      "next-instruction", "finish"};
        std::string command =
            fmt::format("-exec-{}{}", kMotions.at(static_cast<std::size_t>(forwardFormOf(motion))),
                        isReverse(motion) ? " --reverse" : "");
        if (m_hasStarted) {
            m_dialect->select(m_focus);
        } else if (!isReverse(motion)) {
            command = motion == Motion::Continue ? "-exec-run" : "-exec-run --start";
        }
        const MiValue record = m_process.run(command, stop);
        Stop result = stopIn(record);
        m_hasStarted = true;
        m_isWithinLine =
            result.reason == Stop::Reason::Interrupted || result.reason == Stop::Reason::Fault ||
            (result.reason == Stop::Reason::Stepped && motion != Motion::Step && motion != Motion::Next);
        arrive(record);
        if (result.reason == Stop::Reason::Breakpoint) completeHit(result);
        result.output = m_process.takeOutput();
        return result;
    }

    /// The next motion starts the program again, which ends the run before.
    void restart() override { m_hasStarted = false; }

private:
    std::vector<std::string> wordsFor(const LiveOptions& options, const std::stop_token& stop) {
        std::vector<std::string> words{m_debugger,         "--quiet", "--nx",
                                       "--interpreter=mi", "-iex",    "set mi-async on"};
        if (options.process) words.push_back(fmt::format("--pid={}", *options.process));
        for (const std::string& core : options.cores) {
            if (!std::filesystem::is_regular_file(core))
                throw Error(fmt::format("There is no core dump '{}'.", core));
        }
        if (options.cores.size() > (isCudaGdb(m_debugger) ? 1 : 2))
            throw Error("Give one core dump or, for rocgdb, the host's and then the GPU's.");
        if (options.cores.size() == 2)
            words.push_back("--core=" + mergeCores(m_debugger, options.cores,
                                                   m_folder.emplace("lanescope-core").path(), stop));
        if (options.cores.size() == 1 && !isCudaGdb(m_debugger))
            words.push_back("--core=" + options.cores[0]);
        if (options.command.empty()) return words;
        const auto program = findTool({options.command[0], "./" + options.command[0]});
        if (!program)
            throw Error(fmt::format("There is no program '{}' that can be run.", options.command[0]));
        words.insert(words.end(), {"--args", program->lexically_normal()});
        words.insert(words.end(), options.command.begin() + 1, options.command.end());
        return words;
    }

    void prepare(LaneFocus focus, const PrintOptions& options) const {
        m_dialect->select(focus);
        m_dialect->setPrinting(options);
    }

    void arrive(const MiValue& stop) {
        m_frames.clear();
        m_registers = {};
        m_focus = m_dialect->arrive(stop);
        m_lanes = {{m_focus.thread, m_focus.lane}};
        describeLaunch();
    }

    void describeLaunch() {
        const WaveInfo& info = m_dialect->wave(m_focus.thread);
        m_shape = {.kernel = m_title,
                   .waveSize = static_cast<std::uint32_t>(info.lanes.size()),
                   .waveCount = m_dialect->lastThread(),
                   .hasLines = true,
                   .isLive = true};
        if (!info.isHostThread()) m_dialect->describeLaunch(info, m_shape);
    }

    void completeHit(Stop& stop) const {
        const std::vector<Breakpoint> all = breakpoints();
        const auto hit = std::ranges::find(all, stop.breakpoint, &Breakpoint::number);
        // It was the debugger's own, at main.
        if (hit == all.end()) stop.reason = Stop::Reason::Stepped;
        if (hit == all.end() || stop.hitLanes != 0) return;
        // cuda-gdb names only one lane.
        const WaveInfo& info = m_dialect->wave(m_focus.thread);
        for (std::uint32_t lane = 0; lane < info.usedLanes; ++lane) {
            if (lane == m_focus.lane ||
                (hit->condition.empty() && info.lanes[lane].state == LaneState::Active))
                stop.hitLanes |= std::uint64_t{1} << lane;
        }
    }

    std::filesystem::path m_debugger;
    std::optional<TemporaryFolder> m_folder;
    mutable DebuggerProcess m_process;
    std::unique_ptr<Dialect> m_dialect;
    std::string m_title;
    mutable lanes::SourceFiles m_sources{lanes::SourceFiles::readFromDisk};
    bool m_hasStarted = false;

    // Of the present stop
    LaunchShape m_shape;
    LaneFocus m_focus;
    std::map<ThreadNumber, std::uint32_t> m_lanes;
    /// MI does not say so, but the kind of stop does.
    bool m_isWithinLine = true;
    mutable std::map<std::tuple<ThreadNumber, std::uint32_t, std::uint32_t>, std::vector<LaneFrame>> m_frames;
    mutable std::pair<ThreadNumber, std::vector<Register>> m_registers;
};

}  // namespace

std::unique_ptr<LaneSession> openLiveSession(const LiveOptions& options, const std::stop_token& abandon) {
    return std::make_unique<LiveSession>(options, abandon);
}

}  // namespace lanescope
