#include <fmt/core.h>

#include "core/base/error.h"
#include "core/console/background_run.h"
#include "core/console/commands.h"
#include "core/console/frames.h"
#include "core/console/stop_report.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

bool takeAmpersand(std::string_view& arguments) {
    if (!arguments.ends_with('&')) return false;
    arguments = trimmed(arguments.substr(0, arguments.size() - 1));
    return true;
}

std::uint64_t parseCount(std::string_view arguments, const Context& context) {
    if (takeAmpersand(arguments)) throw Error("Only \"continue\" and \"run\" can go on in the background.");
    const std::int64_t count = arguments.empty() ? 1 : context.number(arguments);
    if (count < 1) throw Error("The count must be at least 1.");
    return static_cast<std::uint64_t>(count);
}

/// It may resume the session many times, and reports only the last stop.
void resume(Motion motion, std::uint64_t count, Context& context) {
    const auto once = [&] {
        if (context.stop.stop_requested()) return Stop{.reason = Stop::Reason::Interrupted};
        Stop stop = context.session.resume(motion, context.stop);
        context.result.output += stop.output;
        return stop;
    };
    depart(context);
    Stop stop = once();
    // The steps are meant for one wave, so they are over when it ends.
    while (--count > 0 && stop.reason == Stop::Reason::Stepped &&
           context.session.selectedThread() == context.departure.wave.thread)
        stop = once();
    while (forwardFormOf(motion) == Motion::Continue && passesOver(stop, context)) stop = once();
    reportStop(stop, context);
}

void resumeInBackground(Context& context) {
    if (context.depth > 0) throw Error("A command that is applied cannot go on in the background.");
    depart(context);
    context.background = std::make_unique<BackgroundRun>(context.session);
    context.say("Continuing.");
}

void ignoreHits(std::uint32_t number, std::uint64_t hits, std::string_view ending, Context& context) {
    if (hits == 0) {
        context.hitsToIgnore.erase(number);
        context.say(fmt::format("Will stop next time breakpoint {} is reached.{}", number, ending));
    } else {
        context.hitsToIgnore[number] = hits;
        const std::string crossings = hits == 1 ? "crossing" : fmt::format("{} crossings", hits);
        context.say(fmt::format("Will ignore next {} of breakpoint {}.{}", crossings, number, ending));
    }
}

void restart(Context& context) {
    context.session.restart();
    context.stoppedAtBreakpoint = 0;
}

}  // namespace

void move(Motion motion, std::string_view name, std::string_view arguments, Context& context) {
    const Motion form = forwardFormOf(motion);
    const bool inBackground = motion == Motion::Continue && takeAmpersand(arguments);
    if (form == Motion::Finish) expectNoArguments(name, arguments);
    const std::uint64_t count = parseCount(arguments, context);
    if (form == Motion::Continue && !arguments.empty()) {
        context.stoppedAtBreakpoint == 0
            ? context.say("Not stopped at any breakpoint; argument ignored.")
            : ignoreHits(context.stoppedAtBreakpoint, count - 1, "  Continuing.", context);
    }
    if (inBackground) return resumeInBackground(context);
    if (form == Motion::Finish) {
        const LaneFocus focus = context.focus();
        const std::vector<LaneFrame> frames =
            context.session.frames(focus.thread, focus.lane, focus.frame + 2);
        if (frames.size() == focus.frame + 2)
            context.say(fmt::format("Run {} #{:<2} {}",
                                    isReverse(motion) ? "back to call of" : "till exit from", focus.frame,
                                    frameText(frames[focus.frame])));
    }
    context.repeatedLine = fmt::format("{} {}", name, arguments);
    resume(motion, form == Motion::Continue ? 1 : count, context);
}

void interruptCommand(std::string_view arguments, Context& context) {
    if (arguments != "-a") expectNoArguments("interrupt", arguments);
    if (!context.background) return context.say("Nothing is running.");
    context.background.reset();
    reportStop({.reason = Stop::Reason::Interrupted}, context);
}

void ignoreCommand(std::string_view arguments, Context& context) {
    const std::uint32_t number = takeBreakpointNumber(arguments, context);
    if (arguments.empty()) throw Error("Second argument (specified ignore-count) is missing.");
    ignoreHits(number, static_cast<std::uint64_t>(std::max<std::int64_t>(context.number(arguments), 0)), "",
               context);
}

void runCommand(std::string_view arguments, Context& context) {
    const bool inBackground = takeAmpersand(arguments);
    expectNoArguments("run", arguments);
    restart(context);
    inBackground ? resumeInBackground(context) : resume(Motion::Continue, 1, context);
}

void startiCommand(std::string_view arguments, Context& context) {
    expectNoArguments("starti", arguments);
    restart(context);
    if (context.session.shape().isLive) return resume(Motion::StepInstruction, 1, context);
    context.say(fmt::format("[Switching to thread {}]", selectionText(context)));
    sayFrame("", context);
}

}  // namespace lanescope::console
