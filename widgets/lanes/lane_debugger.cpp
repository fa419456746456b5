#include "widgets/lanes/lane_debugger.h"

#include <QTimer>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/live/live_session.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_engine.h"

namespace lanescope {
namespace {

constexpr qsizetype kLongestReport = 500;
constexpr int kPollMs = 100;

bool stopsAt(const Breakpoint& breakpoint, const BreakpointRequest& where) {
    return std::ranges::any_of(breakpoint.places, [&](const CodePlace& place) {
        if (where.address) return place.pc == *where.address;
        return place.location && place.location->line == where.line && place.location->file == where.file;
    });
}

QString describeWatch(const Stop& stop) {
    const WatchEvent& event = stop.watch;
    if (event.hasLeftScope)
        return QString("Watchpoint %1 is deleted, since its function has been left.").arg(stop.breakpoint);
    return QString("Watchpoint %1: ").arg(stop.breakpoint) +
           displayText(event.oldValue.empty() ? event.newValue : event.oldValue + " → " + event.newValue);
}

QString describe(const Stop& stop) {
    QString message = displayText(stop.message).trimmed();
    switch (stop.reason) {
    case Stop::Reason::Stepped:
        return stop.returned.empty() ? "" : "It returned" + displayText(stop.returned).section('=', 1) + '.';
    case Stop::Reason::Breakpoint:
        return (QString("Stopped at breakpoint %1. ").arg(stop.breakpoint) + message).trimmed();
    case Stop::Reason::Watchpoint: return describeWatch(stop);
    case Stop::Reason::Interrupted: return "Interrupted.";
    case Stop::Reason::Found: return message;
    case Stop::Reason::NoHistory:
        return message.isEmpty() ? "There is nothing earlier."
                                 : message + " The buffer's History lists the launches that did.";
    case Stop::Reason::Fault:
    case Stop::Reason::LaunchEnded:
        return (message.isEmpty() ? displayText(stop.signal) + '.' : message) + " Restart runs it again.";
    }
    return {};
}

void selectLiveWave(LaneSession& session, ThreadNumber thread) {
    if (session.wave(thread).state == WaveState::Ended)
        throw Error(session.shape().isLive
                        ? "That thread is not running now."
                        : "Wave " + std::to_string(thread) + " has ended; restart, or step back, to see it.");
    session.selectThread(thread);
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

constexpr const char* kCudaLacksLanes = "A saved CUDA launch has no lanes";
constexpr const char* kWhyCudaLacksLanes =
    "Lanes are replayed from AMD machine code. For CUDA, choose Lanes → Debug a live program, which uses "
    "cuda-gdb. This launch's values are in Arguments, and its memory in Buffer.";

constexpr const char* kEndLiveFirst = "The lanes are those of a live program; end that session first.";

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

    static Outcome of(const Stop& stop) {
        return {.report = describe(stop),
                .tone = stop.reason == Stop::Reason::Fault || stop.matches == false ? Tone::Alarming
                                                                                    : Tone::Plain,
                .output = displayLines(stop.output)};
    }

    static Outcome of(const ConsoleResult& result, const QString& echo = {}) {
        // The lanes view repeats an error or a fault, since the console may be narrow or out of sight.
        const QString trouble = QString::fromStdString(result.error.empty() ? result.output : result.error)
                                    .section("\n[Switching", 0, 0);
        return {.report = result.success ? QString() : trouble.simplified().right(kLongestReport),
                .tone = Tone::Alarming,
                .output = echo + QString::fromStdString(result.output),
                .errorOutput = QString::fromStdString(result.error),
                .failed = !result.success && !result.error.empty()};
    }
};

LaneDebugger::LaneDebugger(TraceContext& context, QObject* parent)
    : QObject(parent), m_context(context), m_job(new BackgroundJob(this)), m_poll(new QTimer(this)) {
    m_poll->setInterval(kPollMs);
    connect(m_poll, &QTimer::timeout, this, &LaneDebugger::pollConsole);
    connect(&context, &TraceContext::traceChanged, this, [this] {
        if (!m_isLive) close();
    });
    connect(&context, &TraceContext::selectionChanged, this, &LaneDebugger::followSelection);
    connect(&context, &TraceContext::traceGrew, this, [this] {
        if (!m_isLive && !m_launch && !m_context.selection().launch) explainAbsence();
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
            emit unavailable(m_isLive ? "The debugger did not start" : "This launch has no lanes to show",
                             message);
        }
    });
}

LaneDebugger::~LaneDebugger() {
    m_abandon.request_stop();
}

bool LaneDebugger::isBusy() const {
    return m_job->isBusy();
}

void LaneDebugger::followSelection() {
    const Selection& selection = m_context.selection();
    if (m_isLive || (selection.launch && selection.launchKey == m_launch)) return;
    close();
    m_launch = selection.launchKey;
    selection.launch ? openLaunch(*selection.launch) : explainAbsence();
    if (const auto place = std::exchange(m_wanted, std::nullopt); place && place->launch == selection.launch)
        runTo(*place);
}

void LaneDebugger::runTo(const Place& place) {
    if (m_isLive) return emit reported(kEndLiveFirst, Tone::Alarming);
    if (m_context.selection().launch != place.launch) {
        m_wanted = place;
        return m_context.selectLaunch(place.launch);
    }
    restart();
    run([place](LaneEngine& engine, const std::stop_token& stop) {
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

void LaneDebugger::openLaunch(std::uint64_t launch) {
    const std::shared_ptr<const Trace>& trace = m_context.trace();
    open([trace, launch](const std::stop_token& stop) {
        return trace->kernel(trace->launch(launch).kernel).api == Api::Cuda
                   ? nullptr
                   : openLaneSession(trace, launch, stop);
    });
}

void LaneDebugger::openLive(const LiveOptions& options) {
    close();
    m_isLive = true;
    open([options, abandon = m_abandon.get_token()](const std::stop_token&) {
        return openLiveSession(options, abandon);
    });
}

void LaneDebugger::endLive() {
    if (!m_isLive) return;
    close();
    followSelection();
}

void LaneDebugger::open(std::function<std::unique_ptr<LaneSession>(const std::stop_token&)> opener) {
    m_engine = std::make_shared<LaneEngine>();
    m_engine->setExpressions(m_expressions);
    m_job->enqueue([this, engine = m_engine,
                    opener = std::move(opener)](const std::stop_token& stop) -> BackgroundJob::Completion {
        std::unique_ptr<LaneSession> session = opener(stop);
        if (!session) return [this] { emit unavailable(kCudaLacksLanes, kWhyCudaLacksLanes); };
        engine->open(std::move(session));
        return [this, snapshot = engine->takeSnapshot(), greeting = engine->console().greeting()] {
            publish(snapshot, {.report = ""});
            emit opened(QString::fromStdString(greeting));
        };
    });
    emit opening();
}

void LaneDebugger::close() {
    m_launch.reset();
    m_snapshot.reset();
    m_poll->stop();
    std::exchange(m_abandon, {}).request_stop();
    m_job->cancel();
    // Ending a debugger can take seconds, so the last reference goes on the job's thread.
    if (std::exchange(m_isLive, false))
        m_job->enqueue(
            [engine = std::move(m_engine)](const std::stop_token&) { return BackgroundJob::Completion(); });
    m_engine.reset();
    emit snapshotChanged();
}

void LaneDebugger::enqueue(Command command) {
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

void LaneDebugger::run(Command command) {
    enqueue([command = std::move(command)](LaneEngine& engine, const std::stop_token& stop) {
        const std::string stopped =
            engine.console().isRunning() ? engine.console().execute("interrupt").output : "";
        Outcome outcome = command(engine, stop);
        outcome.output.prepend(QString::fromStdString(stopped));
        return outcome;
    });
}

void LaneDebugger::pollConsole() {
    if (isBusy()) return;
    enqueue([](LaneEngine& engine, const std::stop_token&) {
        const std::optional<ConsoleResult> result = engine.console().poll();
        return result ? Outcome::of(*result) : Outcome();
    });
}

void LaneDebugger::publish(const std::shared_ptr<const LaneSnapshot>& snapshot, const Outcome& outcome) {
    m_snapshot = snapshot;
    snapshot->isRunning ? m_poll->start() : m_poll->stop();
    emit snapshotChanged();
    if (outcome.report) emit reported(*outcome.report, outcome.tone);
    if (!outcome.output.isEmpty()) emit printed(outcome.output, Tone::Plain);
    if (!outcome.errorOutput.isEmpty()) emit printed(outcome.errorOutput, Tone::Alarming);
    if (outcome.failed) emit commandFailed(outcome.errorOutput.trimmed());
}

void LaneDebugger::resume(Motion motion) {
    run([motion](LaneEngine& engine, const std::stop_token& stop) {
        return Outcome::of(engine.session().resume(motion, stop));
    });
}

void LaneDebugger::interrupt() {
    if (!m_snapshot) return;
    m_job->interrupt();
    if (m_snapshot->isRunning)
        run([](LaneEngine&, const std::stop_token&) { return Outcome{.report = "Interrupted."}; });
}

void LaneDebugger::restart() {
    interrupt();
    run([](LaneEngine& engine, const std::stop_token& stop) {
        engine.session().restart();
        engine.forgetValues();
        return engine.session().shape().isLive ? Outcome::of(engine.session().resume(Motion::Continue, stop))
                                               : Outcome{.report = ""};
    });
}

void LaneDebugger::runToAddress(std::uint64_t pc) {
    restart();
    run([pc](LaneEngine& engine, const std::stop_token& stop) {
        LaneSession& session = engine.session();
        // An access in one of HIP's functions is placed within the call.
        const std::vector<DisassemblyLine> code = session.disassemble(pc);
        const auto number =
            session
                .addBreakpoint(
                    {.address = std::prev(std::ranges::upper_bound(code, pc, {}, &DisassemblyLine::address))
                                    ->address})
                .number;
        const Stop result = session.resume(Motion::Continue, stop);
        session.removeBreakpoint(number);
        return result.breakpoint == number
                   ? Outcome{.report = "Stopped where a wave first makes that access."}
                   : Outcome::of(result);
    });
}

void LaneDebugger::runToLastWrite(std::size_t region, std::uint64_t offset, std::uint64_t size) {
    if (m_isLive) return emit reported(kEndLiveFirst, Tone::Alarming);
    interrupt();
    run([region, offset, size](LaneEngine& engine, const std::stop_token& stop) {
        ReplayControl& replay = *engine.session().replayControl();
        engine.forgetValues();
        return Outcome::of(replay.runToLastWrite(replay.addressOf(region, offset), size, stop));
    });
}

void LaneDebugger::goToStep(std::uint64_t step) {
    if (m_wantedStep->exchange(step) != kNoStep && isBusy()) return;
    run([wanted = m_wantedStep](LaneEngine& engine, const std::stop_token& stop) {
        const std::uint64_t newest = wanted->exchange(kNoStep);
        ReplayControl* replay = engine.session().replayControl();
        return newest == kNoStep || replay == nullptr ? Outcome()
                                                      : Outcome::of(replay->goToStep(newest, stop));
    });
}

void LaneDebugger::selectWave(ThreadNumber thread) {
    run([thread](LaneEngine& engine, const std::stop_token&) {
        selectLiveWave(engine.session(), thread);
        return Outcome{.report = ""};
    });
}

void LaneDebugger::selectWaveOf(Dim3 group, std::uint32_t index) {
    run([group, index](LaneEngine& engine, const std::stop_token&) {
        selectLiveWave(engine.session(), engine.session().threadAt(group, index));
        return Outcome{.report = ""};
    });
}

void LaneDebugger::selectWorkItem(Dim3 position) {
    run([position](LaneEngine& engine, const std::stop_token&) {
        const LaneFocus found = findWorkItem(engine.session(), position);
        selectLiveWave(engine.session(), found.thread);
        engine.session().selectLane(found.lane);
        return Outcome{.report = ""};
    });
}

void LaneDebugger::selectLane(std::uint32_t lane) {
    if (!m_snapshot || m_snapshot->wave.state == WaveState::Ended || lane >= m_snapshot->wave.usedLanes)
        return;
    run([lane](LaneEngine& engine, const std::stop_token&) {
        engine.session().selectLane(lane);
        return Outcome();
    });
}

void LaneDebugger::selectFrame(std::uint32_t frame) {
    run([frame](LaneEngine& engine, const std::stop_token&) {
        engine.session().selectFrame(frame);
        return Outcome();
    });
}

void LaneDebugger::toggleExpression(const std::string& expression) {
    if (std::erase(m_expressions, expression) == 0 && !expression.empty())
        m_expressions.push_back(expression);
    run([expressions = m_expressions](LaneEngine& engine, const std::stop_token&) {
        engine.setExpressions(expressions);
        return Outcome();
    });
}

void LaneDebugger::substitutePath(const std::string& from, const std::string& to) {
    run([from, to](LaneEngine& engine, const std::stop_token&) {
        engine.session().substitutePath(from, to);
        return Outcome();
    });
}

void LaneDebugger::toggleBreakpoint(const BreakpointRequest& where) {
    run([where](LaneEngine& engine, const std::stop_token&) {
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
    enqueue([text = line.toStdString()](LaneEngine& engine, const std::stop_token& stop) {
        return Outcome::of(engine.console().execute(text, stop), "(lanes) " + displayLines(text + '\n'));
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
