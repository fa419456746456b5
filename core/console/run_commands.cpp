#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/expression.h"
#include "core/console/frames.h"
#include "core/console/words.h"
#include "core/debuginfo/names.h"

namespace lanescope::console {
namespace {

std::uint64_t parseCount(std::string_view arguments, const Context& context) {
    if (arguments.ends_with('&')) throw Error("Running in the background is not available yet.");
    const std::int64_t count = arguments.empty() ? 1 : evaluateNumber(arguments, context);
    if (count < 1) throw Error("The count must be at least 1.");
    return static_cast<std::uint64_t>(count);
}

/// "lane 40", or "lanes [0-3 7]".
std::string lanesText(std::uint64_t mask) {
    if (std::has_single_bit(mask)) return fmt::format("lane {}", std::countr_zero(mask));
    std::string ranges;
    while (mask != 0) {
        const int first = std::countr_zero(mask);
        const int count = std::countr_one(mask >> first);
        ranges += fmt::format("{}{}", ranges.empty() ? "" : " ", first);
        if (count > 1) ranges += fmt::format("-{}", first + count - 1);
        // The carry clears the lowest run of ones.
        mask &= mask + (std::uint64_t{1} << first);
    }
    return fmt::format("lanes [{}]", ranges);
}

/// ROCgdb names a wave after its process. The kernel's name says more.
std::string threadText(const Context& context) {
    return fmt::format("Thread {} \"{}\"", context.session.selectedThread(),
                       printable(shortKernelName(context.session.shape().kernel)));
}

/// One command's running: it may resume the session many times, and reports only the last stop.
class Run {
public:
    explicit Run(Context& context)
        : m_context(context),
          m_before(context.selectedWave()),
          m_laneBefore(context.session.selectedLane()) {}

    void resume(Motion motion, std::uint64_t count) {
        Stop stop = resumeOnce(motion);
        // The steps are meant for one wave, so they are over when it ends.
        while (--count > 0 && stop.reason == Stop::Reason::Stepped &&
               m_context.session.selectedThread() == m_before.thread) {
            stop = resumeOnce(motion);
        }
        while (motion == Motion::Continue && isIgnored(stop)) stop = resumeOnce(motion);
        report(stop);
    }

private:
    Stop resumeOnce(Motion motion) {
        if (m_context.stop.stop_requested()) return {.reason = Stop::Reason::Interrupted};
        Stop stop = m_context.session.resume(motion, m_context.stop);
        m_context.result.output += stop.output;
        return stop;
    }

    bool isIgnored(const Stop& stop) {
        if (stop.reason != Stop::Reason::Breakpoint) return false;
        const auto ignored = m_context.hitsToIgnore.find(stop.breakpoint);
        if (ignored == m_context.hitsToIgnore.end()) return false;
        if (--ignored->second == 0) m_context.hitsToIgnore.erase(ignored);
        return true;
    }

    void report(const Stop& stop) {
        const std::string& output = m_context.result.output;
        if (!output.empty() && !output.ends_with('\n')) m_context.say("");
        m_context.stoppedAtBreakpoint = stop.reason == Stop::Reason::Breakpoint ? stop.breakpoint : 0;
        m_context.listing.reset();
        switch (stop.reason) {
        case Stop::Reason::Stepped: reportStep(); break;
        case Stop::Reason::Breakpoint: reportBreakpoint(stop); break;
        case Stop::Reason::Interrupted: reportSignal("SIGINT, Interrupt", stop.message); break;
        case Stop::Reason::Fault:
            reportSignal(stop.signal, stop.message);
            m_context.result.success = false;
            break;
        case Stop::Reason::LaunchEnded:
            m_context.say("[The launch has ended]");
            if (!stop.message.empty()) m_context.say(printable(stop.message));
            break;
        }
    }

    /// Returns whether the selection has moved.
    bool reportSwitch() {
        const LaneSession& session = m_context.session;
        if (session.selectedThread() == m_before.thread && session.selectedLane() == m_laneBefore)
            return false;
        m_context.say(fmt::format("[Switching to thread {}]", selectionText(m_context)));
        return true;
    }

    void reportStep() {
        if (m_context.session.wave(m_before.thread).state == WaveState::Ended) {
            m_context.say(fmt::format("[{} exited]", waveTargetId(m_before)));
        }
        const CodePlace place = m_context.selectedWave().place;
        const CodePlace& before = m_before.place;
        const bool sameFrame = place.location && before.location && place.function == before.function &&
                               place.location->file == before.location->file;
        if (reportSwitch() || !sameFrame) {
            sayFrame("", place, m_context);
            return;
        }
        const std::string address = place.startsLine ? "" : fmt::format("{:#018x}\t", place.pc);
        m_context.say(address + sourceLineText(*place.location, m_context));
    }

    void reportBreakpoint(const Stop& stop) {
        const bool temporary = m_context.temporaryBreakpoints.erase(stop.breakpoint) > 0;
        if (temporary) {
            m_context.session.removeBreakpoint(stop.breakpoint);
            m_context.stoppedAtBreakpoint = 0;
        }
        reportSwitch();
        sayFrame(fmt::format("\n{} hit {} {}, with {}, ", threadText(m_context),
                             temporary ? "Temporary breakpoint" : "Breakpoint", stop.breakpoint,
                             lanesText(stop.hitLanes)),
                 m_context.selectedWave().place, m_context);
    }

    void reportSignal(std::string_view signal, std::string_view message) {
        m_context.say(fmt::format("\n{} received signal {}.", threadText(m_context), signal));
        if (!message.empty()) m_context.say(printable(message));
        reportSwitch();
        sayFrame("", m_context.selectedWave().place, m_context);
    }

    Context& m_context;
    WaveInfo m_before;
    std::uint32_t m_laneBefore;
};

void ignoreHits(std::uint64_t hits, Context& context) {
    const std::uint32_t number = context.stoppedAtBreakpoint;
    if (number == 0) {
        context.say("Not stopped at any breakpoint; argument ignored.");
    } else if (hits == 0) {
        context.hitsToIgnore.erase(number);
        context.say(fmt::format("Will stop next time breakpoint {} is reached.  Continuing.", number));
    } else {
        context.hitsToIgnore[number] = hits;
        const std::string crossings = hits == 1 ? "crossing" : fmt::format("{} crossings", hits);
        context.say(fmt::format("Will ignore next {} of breakpoint {}.  Continuing.", crossings, number));
    }
}

void restart(Context& context) {
    context.session.restart();
    context.stoppedAtBreakpoint = 0;
}

}  // namespace

void continueCommand(std::string_view arguments, Context& context) {
    const std::uint64_t count = parseCount(arguments, context);
    if (!arguments.empty()) ignoreHits(count - 1, context);
    context.repeatedLine = fmt::format("continue {}", arguments);
    Run(context).resume(Motion::Continue, 1);
}

void stepCommand(std::string_view arguments, Context& context) {
    context.repeatedLine = fmt::format("step {}", arguments);
    Run(context).resume(Motion::Step, parseCount(arguments, context));
}

void stepiCommand(std::string_view arguments, Context& context) {
    context.repeatedLine = fmt::format("stepi {}", arguments);
    Run(context).resume(Motion::StepInstruction, parseCount(arguments, context));
}

void runCommand(std::string_view arguments, Context& context) {
    expectNoArguments("run", arguments);
    restart(context);
    Run(context).resume(Motion::Continue, 1);
}

void startiCommand(std::string_view arguments, Context& context) {
    expectNoArguments("starti", arguments);
    restart(context);
    context.say(fmt::format("[Switching to thread {}]", selectionText(context)));
    sayFrame("", context.selectedWave().place, context);
}

}  // namespace lanescope::console
