#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/lane_filters.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

/// A launch can have millions of waves, so `info threads` stops after this many: sooner if none were named.
constexpr std::uint64_t kMostThreadRows = 1024;
constexpr std::uint64_t kMostNamedThreadRows = 65536;

/// With that lane's arguments. A live debugger would take too long to give them for thousands of waves.
std::string frameOf(const WaveInfo& wave, std::uint32_t lane, bool withArguments, const Context& context) {
    if (context.background) return "(running)";
    const std::vector<LaneFrame> frames =
        withArguments ? context.session.frames(wave.thread, lane, 1) : std::vector<LaneFrame>();
    return frameText(frames.empty() ? LaneFrame{wave.place} : frames[0]);
}

void saySwitch(Context& context) {
    const WaveInfo wave = context.selectedWave();
    context.say(fmt::format("[Switching to thread {}]{}", selectionText(context),
                            context.background ? "(running)" : ""));
    if (context.background) return;
    sayFrame(levelText(context.focus().frame), context);
    if (!wave.isHostThread() && wave.lanes[context.focus().lane].state == LaneState::Inactive)
        context.complain("warning: Current lane is inactive.");
}

std::uint32_t laneToShow(const WaveInfo& wave, const Context& context) {
    if (wave.thread == context.focus().thread) return context.focus().lane;
    const auto active = std::ranges::find(wave.lanes, LaneState::Active, &LaneInfo::state);
    return active == wave.lanes.end() ? 0 : static_cast<std::uint32_t>(active - wave.lanes.begin());
}

}  // namespace

void threadCommand(std::string_view arguments, Context& context) {
    if (arguments.empty()) {
        context.liveWave();
        context.say(fmt::format("[Current thread is {}]", selectionText(context)));
        return;
    }
    if (arguments.starts_with('-')) throw Error(fmt::format("negative value: {}", arguments));
    const auto thread = arguments.starts_with('$') ? context.number(arguments) : parseNumber(arguments);
    if (!thread || *thread == 0) throw Error(fmt::format("Invalid thread ID: {}", arguments));
    if (*thread > context.session.shape().waveCount) throw Error(fmt::format("Unknown thread {}.", *thread));
    context.session.selectThread(*thread);
    saySwitch(context);
}

void laneCommand(std::string_view arguments, Context& context) {
    const WaveInfo wave = context.liveWave();
    if (arguments.empty()) {
        const std::uint32_t lane = context.focus().lane;
        context.say(
            fmt::format("[Current lane is {}, thread {} ({})]", lane, wave.thread, laneTargetId(wave, lane)));
        return;
    }
    const std::int64_t lane = context.number(arguments);
    if (lane < 0 || lane >= std::ssize(wave.lanes)) {
        throw Error(fmt::format("Lane {} does not exist on this thread.", lane));
    }
    context.session.selectLane(static_cast<std::uint32_t>(lane));
    context.appliedLane.reset();
    saySwitch(context);
}

void infoThreadsCommand(std::string_view arguments, Context& context) {
    const LaneSession& session = context.session;
    if (arguments.starts_with('-')) throw Error(fmt::format("Unrecognized option at: {}", arguments));
    const bool named = !arguments.empty();
    const std::uint64_t most = named ? kMostNamedThreadRows : kMostThreadRows;
    const std::uint64_t waveCount = session.shape().waveCount;
    const std::vector<IdRange> ids =
        named ? parseIds(arguments, "thread ID") : std::vector<IdRange>{{1, waveCount}};

    std::vector<ThreadNumber> threads = liveThreads(ids, most + 1, session);
    if (threads.empty()) {
        context.say(named ? fmt::format("No threads match '{}'.", arguments) : "No threads.");
        return;
    }
    std::optional<ThreadNumber> firstLeftOut;
    if (threads.size() > most) {
        firstLeftOut = threads.back();
        threads.pop_back();
        const ThreadNumber selected = session.selectedThread();
        if (selected >= *firstLeftOut && selects(ids, selected)) threads.push_back(selected);
    }

    TextTable table({{" "}, {"Id  "}, {"Target Id"}, {"Frame"}}, 1);
    for (const ThreadNumber thread : threads) {
        context.checkInterrupt();
        const WaveInfo wave = session.wave(thread);
        table.addRow(
            {thread == session.selectedThread() ? "*" : "", std::to_string(thread), waveTargetId(wave),
             frameOf(wave, laneToShow(wave, context), !session.shape().isLive || wave.isHostThread(),
                     context) +
                 (wave.state == WaveState::AtBarrier && !context.background ? " (at a barrier)" : "")});
    }
    context.result.output += table.render();
    if (firstLeftOut) {
        context.say(
            fmt::format("The list is cut short{}. \"info threads {}-{}\" goes on.",
                        session.shape().isLive ? "" : ": the launch has " + formatCount(waveCount, "wave"),
                        *firstLeftOut, std::min(*firstLeftOut + most - 1, waveCount)));
    }
}

void infoLanesCommand(std::string_view arguments, Context& context) {
    const std::vector<std::string_view> filters = takeOptions(arguments, kLaneFilterOptions);
    const std::vector<IdRange> ids = parseIds(arguments, "lane ID");
    const WaveInfo wave = context.liveWave();

    TextTable table({{" "}, {"Id  "}, {"State"}, {"Target Id"}, {"Frame"}}, 1);
    bool any = false;
    for (std::uint32_t lane = 0; lane < wave.lanes.size(); ++lane) {
        const LaneState state = wave.lanes[lane].state;
        if (!selects(ids, lane) || !passes(state, filters)) continue;
        const std::string frame = state == LaneState::Active || context.background
                                      ? frameOf(wave, lane, true, context)
                                  : state == LaneState::Unused ? "(unused)"
                                                               : "(inactive)";
        table.addRow({lane == context.focus().lane ? "*" : "", std::to_string(lane),
                      std::string(1, letterOf(state)), laneTargetId(wave, lane), frame});
        any = true;
    }
    if (any) {
        context.result.output += table.render();
    } else {
        context.say(arguments.empty() ? "No lanes." : fmt::format("No lanes match '{}'.", arguments));
    }
}

void infoAgentsCommand(std::string_view arguments, Context& context) {
    context.result.output += context.session.describe(Subject::Agents, arguments);
}

void infoQueuesCommand(std::string_view arguments, Context& context) {
    context.result.output += context.session.describe(Subject::Queues, arguments);
}

void infoDispatchesCommand(std::string_view arguments, Context& context) {
    context.result.output += context.session.describe(Subject::Dispatches, arguments);
}

std::vector<std::string> laneFilterNames(const Context& /*context*/) {
    std::vector<std::string> names;
    for (std::string_view rest = kLaneFilterOptions; !rest.empty();) names.emplace_back(takeWord(rest));
    return names;
}

}  // namespace lanescope::console
