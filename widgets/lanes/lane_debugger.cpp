#include "widgets/lanes/lane_debugger.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/console/console.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr qsizetype kLongestReport = 500;

bool stopsAt(const Breakpoint& breakpoint, const BreakpointRequest& where) {
    return std::ranges::any_of(breakpoint.places, [&](const CodePlace& place) {
        if (where.address) return place.pc == *where.address;
        return place.location && place.location->line == where.line && place.location->file == where.file;
    });
}

bool haveSameValues(const std::vector<Register>& a, const std::vector<Register>& b) {
    return std::ranges::equal(a, b, {}, &Register::values, &Register::values);
}

QString describe(const Stop& stop) {
    switch (stop.reason) {
    case Stop::Reason::Stepped: return {};
    case Stop::Reason::Breakpoint: return QString("Stopped at breakpoint %1.").arg(stop.breakpoint);
    case Stop::Reason::Interrupted: return "Interrupted.";
    case Stop::Reason::Fault:
    case Stop::Reason::LaunchEnded: return displayText(stop.message).trimmed() + " Restart runs it again.";
    }
    return {};
}

/// The API of all the trace's devices that did any work, if they have one.
std::optional<Api> soleApiOf(const Trace& trace) {
    std::set<std::string_view> names;
    for (const Track& track : trace.tracks()) {
        if (track.kind != TrackKind::Stream || !track.parent) continue;
        const Properties& properties = trace.track(*track.parent).properties;
        const auto api = properties.find(property::kApi);
        names.insert(api == properties.end() ? toText(Api::Hip) : api->second);
    }
    for (const Api api : {Api::Hip, Api::OpenCl, Api::Cuda}) {
        if (names == std::set{toText(api)}) return api;
    }
    return std::nullopt;
}

constexpr const char* kCudaLacksLanes = "CUDA launches have no lanes yet";
constexpr const char* kWhyCudaLacksLanes =
    "Lanes come from running a kernel's AMD machine code again, and a CUDA kernel is NVIDIA's. Its values "
    "are in Arguments, "
    "and its memory in Buffer.";

QString displayLines(std::string_view text) {
    QString lines;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        lines += displayText(line) + '\n';
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return lines;
}

}  // namespace

struct LaneDebugger::Outcome {
    /// Absent if the last report still stands.
    std::optional<QString> report;
    Tone tone = Tone::Plain;
    QString output;
    QString errorOutput;
    bool failed = false;
};

class LaneDebugger::Engine {
public:
    void open(const std::shared_ptr<const Trace>& trace, std::uint64_t launch, const std::stop_token& stop) {
        m_session = openLaneSession(trace, launch, stop);
        m_console = std::make_unique<Console>(*m_session);
    }

    bool isOpen() const { return m_console != nullptr; }
    LaneSession& session() { return *m_session; }
    Console& console() { return *m_console; }
    void forgetRegisters() { m_last.registers.clear(); }

    std::shared_ptr<const LaneSnapshot> takeSnapshot() {
        const ThreadNumber thread = m_session->selectedThread();
        std::vector<Register> registers = m_session->registers(thread);
        if (thread != m_last.wave.thread) {
            m_last.previousRegisters.clear();
        } else if (!haveSameValues(registers, m_last.registers)) {
            m_last.previousRegisters = std::move(m_last.registers);
        }
        m_last.registers = std::move(registers);
        m_last.shape = m_session->shape();
        m_last.wave = m_session->wave(thread);
        m_last.lane = m_session->selectedLane();
        m_last.breakpoints = m_session->breakpoints();
        if (m_last.wave.state != WaveState::Ended) readCode(m_last.wave.place);
        return std::make_shared<const LaneSnapshot>(m_last);
    }

private:
    void readCode(const CodePlace& place) {
        if (place.location) {
            m_last.sourceFile = place.location->file;
            m_last.source = m_session->source(m_last.sourceFile);
        }
        const auto& code = m_last.disassembly;
        if (code && !code->empty() && code->front().address <= place.pc && place.pc <= code->back().address)
            return;
        m_last.disassembly =
            std::make_shared<const std::vector<DisassemblyLine>>(m_session->disassemble(place.pc));
    }

    std::unique_ptr<LaneSession> m_session;
    std::unique_ptr<Console> m_console;
    LaneSnapshot m_last;
};

LaneDebugger::LaneDebugger(TraceContext& context, QObject* parent)
    : QObject(parent), m_context(context), m_job(new BackgroundJob(this)) {
    connect(&context, &TraceContext::traceChanged, this, &LaneDebugger::close);
    connect(&context, &TraceContext::selectionChanged, this, &LaneDebugger::followSelection);
    connect(&context, &TraceContext::traceGrew, this, [this] {
        if (!m_launch && !m_context.selection().launch) explainAbsence();
    });
    // A launch's dump may have come since. A session that is open goes on with its own snapshot.
    connect(&context, &TraceContext::selectionGrew, this, [this] {
        if (!m_snapshot) m_launch.reset();
        followSelection();
    });
    connect(m_job, &BackgroundJob::busyChanged, this, &LaneDebugger::busyChanged);
    connect(m_job, &BackgroundJob::failed, this, [this](const QString& message) {
        if (m_snapshot) {
            emit reported(message, Tone::Alarming);
        } else {
            emit unavailable("This launch has no lanes to show", message);
        }
    });
}

bool LaneDebugger::isBusy() const {
    return m_job->isBusy();
}

void LaneDebugger::followSelection() {
    const Selection& selection = m_context.selection();
    if (selection.launch && selection.launchKey == m_launch) return;
    close();
    m_launch = selection.launchKey;
    selection.launch ? open(*selection.launch) : explainAbsence();
    if (const auto place = std::exchange(m_wanted, std::nullopt); place && place->launch == selection.launch)
        runTo(*place);
}

void LaneDebugger::runTo(const Place& place) {
    if (m_context.selection().launch != place.launch) {
        m_wanted = place;
        return m_context.selectLaunch(place.launch);
    }
    restart();
    run([place](Engine& engine, const std::stop_token& stop) {
        LaneSession& session = engine.session();
        session.selectThread(place.thread);
        session.selectLane(place.lane);
        if (!place.line) return Outcome{.report = ""};
        const auto number =
            session.addBreakpoint({.file = place.line->file, .line = place.line->line}).number;
        Stop result = session.resume(Motion::Continue, stop);
        // The wave may come by without that lane, and a barrier may bring others first.
        while (result.reason == Stop::Reason::Breakpoint &&
               session.wave(place.thread).state != WaveState::Ended &&
               (session.selectedThread() != place.thread || session.selectedLane() != place.lane)) {
            session.selectThread(place.thread);
            session.selectLane(place.lane);
            result = session.resume(Motion::Continue, stop);
        }
        session.removeBreakpoint(number);
        return Outcome{.report = result.reason == Stop::Reason::Breakpoint
                                     ? "Stopped where the lane first reaches that line."
                                     : describe(result)};
    });
}

void LaneDebugger::explainAbsence() {
    const std::shared_ptr<const Trace>& trace = m_context.trace();
    if (trace && soleApiOf(*trace) == Api::Cuda) {
        emit unavailable(kCudaLacksLanes, kWhyCudaLacksLanes);
    } else if (trace && trace->dumpCount() == 0) {
        emit unavailable(
            "This capture has no dumps",
            "Lanes are replayed from a launch's saved memory. Record again, and choose what to dump.");
    } else {
        emit unavailable("No kernel is selected",
                         "Click a kernel on the timeline to see its lanes and step through it.");
    }
}

void LaneDebugger::open(std::uint64_t launch) {
    m_engine = std::make_shared<Engine>();
    m_job->start([this, engine = m_engine, trace = m_context.trace(),
                  launch](const std::stop_token& stop) -> BackgroundJob::Completion {
        if (trace->kernel(trace->launch(launch).kernel).api == Api::Cuda)
            return [this] { emit unavailable(kCudaLacksLanes, kWhyCudaLacksLanes); };
        engine->open(trace, launch, stop);
        return [this, snapshot = engine->takeSnapshot(), greeting = engine->console().greeting()] {
            emit opened(QString::fromStdString(greeting));
            publish(snapshot, {.report = ""});
        };
    });
    emit opening();
}

void LaneDebugger::close() {
    m_launch.reset();
    m_snapshot.reset();
    m_engine.reset();
    m_job->cancel();
    emit snapshotChanged();
}

void LaneDebugger::run(Command command) {
    if (!m_engine) return;
    m_job->enqueue([this, engine = m_engine, command = std::move(command)](const std::stop_token& stop) {
        if (!engine->isOpen()) return BackgroundJob::Completion();
        Outcome outcome;
        try {
            outcome = command(*engine, stop);
        } catch (const Error& error) {
            outcome = {.report = displayText(error.what()), .tone = Tone::Alarming};
        }
        return BackgroundJob::Completion(
            [this, snapshot = engine->takeSnapshot(), outcome] { publish(snapshot, outcome); });
    });
}

void LaneDebugger::publish(const std::shared_ptr<const LaneSnapshot>& snapshot, const Outcome& outcome) {
    m_snapshot = snapshot;
    emit snapshotChanged();
    if (outcome.report) emit reported(*outcome.report, outcome.tone);
    if (!outcome.output.isEmpty()) emit printed(outcome.output, Tone::Plain);
    if (!outcome.errorOutput.isEmpty()) emit printed(outcome.errorOutput, Tone::Alarming);
    if (outcome.failed) emit commandFailed(outcome.errorOutput.trimmed());
}

void LaneDebugger::resume(Motion motion) {
    run([motion](Engine& engine, const std::stop_token& stop) {
        const Stop result = engine.session().resume(motion, stop);
        const bool wrong = result.reason == Stop::Reason::Fault || result.matches == false;
        return Outcome{.report = describe(result),
                       .tone = wrong ? Tone::Alarming : Tone::Plain,
                       .output = displayLines(result.output)};
    });
}

void LaneDebugger::interrupt() {
    if (m_snapshot) m_job->interrupt();
}

void LaneDebugger::restart() {
    interrupt();
    run([](Engine& engine, const std::stop_token&) {
        engine.session().restart();
        engine.forgetRegisters();
        return Outcome{.report = ""};
    });
}

void LaneDebugger::selectWave(ThreadNumber thread) {
    run([thread](Engine& engine, const std::stop_token&) {
        if (engine.session().wave(thread).state == WaveState::Ended) {
            return Outcome{.report = QString("Wave %1 has ended; restart to see it.").arg(thread)};
        }
        engine.session().selectThread(thread);
        return Outcome{.report = ""};
    });
}

void LaneDebugger::selectLane(std::uint32_t lane) {
    run([lane](Engine& engine, const std::stop_token&) {
        engine.session().selectLane(lane);
        return Outcome();
    });
}

void LaneDebugger::toggleBreakpoint(const BreakpointRequest& where) {
    run([where](Engine& engine, const std::stop_token&) {
        LaneSession& session = engine.session();
        const std::vector<Breakpoint> before = session.breakpoints();
        bool removed = false;
        for (const Breakpoint& breakpoint : before) {
            if (!stopsAt(breakpoint, where)) continue;
            session.removeBreakpoint(breakpoint.number);
            removed = true;
        }
        if (removed) return Outcome{.report = ""};

        // A line without code gives a breakpoint on a later one, which may already have its own.
        const Breakpoint added = session.addBreakpoint(where);
        const auto isTwin = [&](const Breakpoint& other) {
            return std::ranges::equal(other.places, added.places, {}, &CodePlace::pc, &CodePlace::pc);
        };
        if (std::ranges::any_of(before, isTwin)) session.removeBreakpoint(added.number);
        return Outcome{.report = ""};
    });
}

void LaneDebugger::execute(const QString& line) {
    run([text = line.toStdString()](Engine& engine, const std::stop_token& stop) {
        const ConsoleResult result = engine.console().execute(text, stop);
        // The lanes view repeats an error or a fault, since the console may be narrow or out of sight.
        const QString trouble = QString::fromStdString(result.error.empty() ? result.output : result.error)
                                    .section("\n[Switching", 0, 0);
        return Outcome{
            .report = result.success ? QString() : trouble.simplified().right(kLongestReport),
            .tone = Tone::Alarming,
            .output = "(lanes) " + displayLines(text + '\n') + QString::fromStdString(result.output),
            .errorOutput = QString::fromStdString(result.error),
            .failed = !result.success && !result.error.empty()};
    });
}

void LaneDebugger::complete(const QString& line) {
    if (!m_snapshot) return;
    m_job->enqueue([this, engine = m_engine, line](const std::stop_token&) {
        QStringList words;
        for (const std::string& word : engine->console().complete(line.toStdString()))
            words << displayText(word);
        return [this, line, words] { emit completed(line, words); };
    });
}

}  // namespace lanescope

#include "moc_lane_debugger.cpp"
