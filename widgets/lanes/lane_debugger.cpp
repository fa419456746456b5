#include "widgets/lanes/lane_debugger.h"

#include <QTimer>
#include <set>

#include "core/base/error.h"
#include "core/live/live_session.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_engine.h"
#include "widgets/lanes/lane_outcome.h"

namespace lanescope {
namespace {

constexpr int kPollMs = 100;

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

}  // namespace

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
    if (const auto wish = std::exchange(m_wanted, std::nullopt); wish && wish->launch == selection.launch)
        wish->retry();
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
    // Without an engine, the only task can be the one below.
    if (m_engine) m_job->cancel();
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

}  // namespace lanescope

#include "moc_lane_debugger.cpp"
