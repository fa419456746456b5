#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/expression.h"
#include "core/console/frames.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

/// A launch can have millions of waves, so `info threads` stops after this many: sooner if none were named.
constexpr std::uint64_t kMostThreadRows = 1024;
constexpr std::uint64_t kMostNamedThreadRows = 65536;

struct LaneFilter {
    std::string_view option;
    /// The letters of the states that pass.
    std::string_view states;
};

constexpr std::string_view kUsedLaneStates = "AIR";
constexpr std::array<LaneFilter, 3> kLaneFilters{{{"-all", "AIRU"}, {"-active", "A"}, {"-inactive", "I"}}};

/// Takes the options off `arguments`, and returns the letters of the states that they ask for.
std::string takeLaneFilters(std::string_view& arguments) {
    std::string states;
    while (arguments.starts_with('-')) {
        const std::string_view from = arguments;
        const std::string_view option = takeWord(arguments);
        if (option == "--") break;
        const auto isMeant = [&](const LaneFilter& filter) { return filter.option.starts_with(option); };
        const auto meant = std::ranges::count_if(kLaneFilters, isMeant);
        if (meant != 1)
            throw Error(fmt::format("{} option at: {}", meant == 0 ? "Unrecognized" : "Ambiguous", from));
        states += std::ranges::find_if(kLaneFilters, isMeant)->states;
    }
    return states.empty() ? std::string(kUsedLaneStates) : states;
}

struct StateText {
    char letter;
    std::string frame;
};

StateText describe(LaneState state, const CodePlace& place) {
    switch (state) {
    case LaneState::Active: return {'A', frameText(place)};
    case LaneState::Inactive: return {'I', "(inactive)"};
    case LaneState::Running: return {'R', "(running)"};
    case LaneState::Unused: break;
    }
    return {'U', "(unused)"};
}

WaveInfo liveSelectedWave(const Context& context) {
    WaveInfo wave = context.selectedWave();
    if (wave.state == WaveState::Ended) throw Error("No thread selected.");
    return wave;
}

void saySwitch(Context& context) {
    const WaveInfo wave = context.selectedWave();
    context.say(fmt::format("[Switching to thread {}]", selectionText(context)));
    sayFrame("#0  ", wave.place, context);
    if (wave.lanes[context.session.selectedLane()].state == LaneState::Inactive) {
        context.complain("warning: Current lane is inactive.");
    }
}

/// Up to `most` of the threads among `ids` that have not ended.
std::vector<ThreadNumber> liveThreads(const std::vector<IdRange>& ids, std::uint64_t most,
                                      const LaneSession& session) {
    std::vector<ThreadNumber> threads;
    for (const IdRange& range : ids) {
        const ThreadNumber last = std::min(range.last, session.shape().waveCount);
        for (ThreadNumber from = std::max<ThreadNumber>(range.first, 1);
             from <= last && threads.size() < most;) {
            const auto thread = session.nextLiveThread(from);
            if (!thread || *thread > last) break;
            threads.push_back(*thread);
            from = *thread + 1;
        }
    }
    return threads;
}

}  // namespace

void threadCommand(std::string_view arguments, Context& context) {
    if (arguments.empty()) {
        liveSelectedWave(context);
        context.say(fmt::format("[Current thread is {}]", selectionText(context)));
        return;
    }
    if (arguments.starts_with('-')) throw Error(fmt::format("negative value: {}", arguments));
    const auto thread =
        arguments.starts_with('$') ? evaluateNumber(arguments, context) : parseNumber(arguments);
    if (!thread || *thread == 0) throw Error(fmt::format("Invalid thread ID: {}", arguments));
    if (*thread > context.session.shape().waveCount) throw Error(fmt::format("Unknown thread {}.", *thread));
    context.session.selectThread(*thread);
    saySwitch(context);
}

void laneCommand(std::string_view arguments, Context& context) {
    const WaveInfo wave = liveSelectedWave(context);
    if (arguments.empty()) {
        const std::uint32_t lane = context.session.selectedLane();
        context.say(
            fmt::format("[Current lane is {}, thread {} ({})]", lane, wave.thread, laneTargetId(wave, lane)));
        return;
    }
    const std::int64_t lane = evaluateNumber(arguments, context);
    if (lane < 0 || lane >= std::ssize(wave.lanes)) {
        throw Error(fmt::format("Lane {} does not exist on this thread.", lane));
    }
    context.session.selectLane(static_cast<std::uint32_t>(lane));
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
        if (context.stop.stop_requested()) throw Cancelled();
        const WaveInfo wave = session.wave(thread);
        table.addRow({thread == session.selectedThread() ? "*" : "", std::to_string(thread),
                      waveTargetId(wave),
                      frameText(wave.place) + (wave.state == WaveState::AtBarrier ? " (at a barrier)" : "")});
    }
    context.result.output += table.render();
    if (firstLeftOut) {
        context.say(fmt::format("The list is cut short: the launch has {}. \"info threads {}-{}\" goes on.",
                                formatCount(waveCount, "wave"), *firstLeftOut,
                                std::min(*firstLeftOut + most - 1, waveCount)));
    }
}

void infoLanesCommand(std::string_view arguments, Context& context) {
    const std::string states = takeLaneFilters(arguments);
    const std::vector<IdRange> ids = parseIds(arguments, "lane ID");
    const WaveInfo wave = liveSelectedWave(context);

    TextTable table({{" "}, {"Id  "}, {"State"}, {"Target Id"}, {"Frame"}}, 1);
    bool any = false;
    for (std::uint32_t lane = 0; lane < wave.lanes.size(); ++lane) {
        const StateText state = describe(wave.lanes[lane].state, wave.place);
        if (!selects(ids, lane) || states.find(state.letter) == std::string::npos) continue;
        table.addRow({lane == context.session.selectedLane() ? "*" : "", std::to_string(lane),
                      std::string(1, state.letter), laneTargetId(wave, lane), state.frame});
        any = true;
    }
    if (any) {
        context.result.output += table.render();
    } else {
        context.say(arguments.empty() ? "No lanes." : fmt::format("No lanes match '{}'.", arguments));
    }
}

std::vector<std::string> laneFilterNames(const Context& /*context*/) {
    std::vector<std::string> names;
    names.reserve(kLaneFilters.size());
    for (const LaneFilter& filter : kLaneFilters) names.emplace_back(filter.option);
    return names;
}

}  // namespace lanescope::console
