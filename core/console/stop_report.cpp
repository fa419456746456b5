#include "core/console/stop_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/text.h"
#include "core/console/commands.h"
#include "core/console/frames.h"
#include "core/debuginfo/names.h"

namespace lanescope::console {
namespace {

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

/// Returns whether the selection has moved.
bool reportSwitch(Context& context) {
    const LaneSession& session = context.session;
    if (session.selectedThread() == context.departure.wave.thread &&
        session.selectedLane() == context.departure.lane)
        return false;
    context.say(fmt::format("[Switching to thread {}]", selectionText(context)));
    return true;
}

void reportStep(const Stop& stop, Context& context) {
    const WaveInfo& before = context.departure.wave;
    if (before.state != WaveState::Ended && context.session.wave(before.thread).state == WaveState::Ended)
        context.say(fmt::format("[{} exited]", waveTargetId(before)));
    const CodePlace place = context.selectedWave().place;
    const bool sameFrame = place.location && before.place.location &&
                           place.function == before.place.function &&
                           place.location->file == before.place.location->file;
    if (reportSwitch(context) || !sameFrame) {
        sayFrame("", context);
    } else {
        context.say((place.startsLine ? "" : fmt::format("{:#018x}\t", place.pc)) +
                    sourceLineText(*place.location, context));
    }
    if (!stop.returned.empty()) context.say("Value returned is " + stop.returned);
}

/// False if the breakpoint has no more hits to ignore.
bool ignoreHit(std::uint32_t number, Context& context) {
    const auto ignored = context.hitsToIgnore.find(number);
    if (ignored == context.hitsToIgnore.end()) return false;
    if (--ignored->second == 0) context.hitsToIgnore.erase(ignored);
    return true;
}

void reportBreakpoint(const Stop& stop, Context& context) {
    for (const auto& [number, lanes] : stop.otherHits) {
        if (context.temporaryBreakpoints.erase(number) > 0) context.session.removeBreakpoint(number);
    }
    const bool temporary = context.temporaryBreakpoints.erase(stop.breakpoint) > 0;
    if (temporary) {
        context.session.removeBreakpoint(stop.breakpoint);
        context.stoppedAtBreakpoint = 0;
    }
    reportSwitch(context);
    sayFrame(fmt::format("\n{} hit {} {}, {}", threadText(context),
                         temporary ? "Temporary breakpoint" : "Breakpoint", stop.breakpoint,
                         stop.hitLanes == 0 ? "" : "with " + lanesText(stop.hitLanes) + ", "),
             context);
}

void reportWatchpoint(const Stop& stop, Context& context) {
    reportSwitch(context);
    const std::vector<Breakpoint> all = context.session.breakpoints();
    const auto watchpoint = std::ranges::find(all, stop.breakpoint, &Breakpoint::number);
    if (stop.watch.hasLeftScope || watchpoint == all.end()) {
        context.say(
            fmt::format("\nWatchpoint {} deleted because the program has left the block in\nwhich its "
                        "expression is valid.",
                        stop.breakpoint));
    } else {
        context.say(fmt::format("\n{} hit {} {}: {}\n", threadText(context), titleOf(watchpoint->kind),
                                stop.breakpoint, watchpoint->request));
        context.say(stop.watch.oldValue.empty() ? "Value = " + stop.watch.newValue
                                                : fmt::format("Old value = {}\nNew value = {}",
                                                              stop.watch.oldValue, stop.watch.newValue));
    }
    sayFrame("", context);
}

void reportWith(std::string_view heading, std::string_view message, Context& context) {
    if (!heading.empty()) context.say(fmt::format("\n{}", heading));
    if (!message.empty()) context.say(printable(message));
    reportSwitch(context);
    sayFrame("", context);
}

}  // namespace

std::string_view titleOf(Breakpoint::Kind kind) {
    if (kind == Breakpoint::Kind::Write) return "Watchpoint";
    return kind == Breakpoint::Kind::Read ? "Hardware read watchpoint"
                                          : "Hardware access (read/write) watchpoint";
}

void depart(Context& context) {
    context.departure = {context.selectedWave(), context.session.selectedLane()};
}

bool passesOver(Stop& stop, Context& context) {
    if (stop.reason != Stop::Reason::Breakpoint && stop.reason != Stop::Reason::Watchpoint) return false;
    std::erase_if(stop.otherHits, [&](const auto& hit) { return ignoreHit(hit.first, context); });
    if (stop.watch.hasLeftScope || !ignoreHit(stop.breakpoint, context)) return false;
    if (stop.otherHits.empty()) return true;
    const auto next = stop.otherHits.extract(stop.otherHits.begin());
    stop.breakpoint = next.key();
    stop.hitLanes = next.mapped();
    if ((stop.hitLanes >> context.session.selectedLane() & 1) == 0)
        context.session.selectLane(std::countr_zero(stop.hitLanes));
    return false;
}

void reportStop(const Stop& stop, Context& context) {
    const std::string& output = context.result.output;
    if (!output.empty() && !output.ends_with('\n')) context.say("");
    const bool isHit = stop.reason == Stop::Reason::Breakpoint || stop.reason == Stop::Reason::Watchpoint;
    context.stoppedAtBreakpoint = isHit && !stop.watch.hasLeftScope ? stop.breakpoint : 0;
    if (isHit && !stop.message.empty()) context.complain(printable(stop.message));
    context.listing.reset();
    const auto received = [&](std::string_view signal) {
        return fmt::format("{} received signal {}.", threadText(context), signal);
    };
    switch (stop.reason) {
    case Stop::Reason::Stepped: reportStep(stop, context); break;
    case Stop::Reason::Breakpoint: reportBreakpoint(stop, context); break;
    case Stop::Reason::Watchpoint: reportWatchpoint(stop, context); break;
    case Stop::Reason::Interrupted: reportWith(received("SIGINT, Interrupt"), stop.message, context); break;
    case Stop::Reason::Found: reportWith("", stop.message, context); break;
    case Stop::Reason::NoHistory:
        reportWith(stop.message.empty() ? "No more reverse-execution history." : "", stop.message, context);
        break;
    case Stop::Reason::Fault:
        reportWith(received(stop.signal), stop.message, context);
        context.result.success = false;
        break;
    case Stop::Reason::LaunchEnded:
        if (!context.session.shape().isLive) context.say("[The launch has ended]");
        if (!stop.message.empty()) context.say(printable(stop.message));
        return;
    }
    displayCommand("", context);
}

}  // namespace lanescope::console
