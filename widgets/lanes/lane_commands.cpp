// What the views can ask a LaneDebugger to do with its session.

#include <algorithm>

#include "core/base/error.h"
#include "widgets/common/background_job.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_outcome.h"

namespace lanescope {
namespace {

constexpr const char* kEndLiveFirst = "The lanes are those of a live program; end that session first.";

bool stopsAt(const Breakpoint& breakpoint, const BreakpointRequest& where) {
    return std::ranges::any_of(breakpoint.places, [&](const CodePlace& place) {
        if (where.address) return place.pc == *where.address;
        return place.location && place.location->line == where.line && place.location->file == where.file;
    });
}

void selectLiveWave(LaneSession& session, ThreadNumber thread) {
    if (session.wave(thread).state == WaveState::Ended)
        throw Error(session.shape().isLive
                        ? "That thread is not running now."
                        : "Wave " + std::to_string(thread) + " has ended; restart, or step back, to see it.");
    session.selectThread(thread);
}

}  // namespace

bool LaneDebugger::turnTo(Wish wish) {
    if (m_isLive) {
        emit reported(kEndLiveFirst, Tone::Alarming);
        return false;
    }
    if (m_context.selection().launch == wish.launch) return true;
    m_context.selectLaunch(wish.launch);
    m_wanted = std::move(wish);
    return false;
}

void LaneDebugger::runTo(const Place& place) {
    if (!turnTo({place.launch, [this, place] { runTo(place); }})) return;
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
                                     : Outcome::of(result).report};
    });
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

void LaneDebugger::runToLastWrite(std::uint64_t launch, std::size_t region, std::uint64_t offset,
                                  std::uint64_t size) {
    if (!turnTo({launch, [=, this] { runToLastWrite(launch, region, offset, size); }})) return;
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
        return Outcome::of(engine.console().execute(text, stop), text);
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
