#include "core/console/lane_filters.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"

namespace lanescope::console {

char letterOf(LaneState state) {
    return std::string_view("AIUR").at(static_cast<std::size_t>(state));
}

std::vector<std::string_view> takeOptions(std::string_view& arguments, std::string_view known) {
    std::vector<std::string_view> options;
    while (arguments.starts_with('-')) {
        std::string_view rest = arguments;
        const std::string_view given = takeWord(rest);
        std::vector<std::string_view> meant;
        for (std::string_view names = known; !names.empty();) {
            if (const std::string_view name = takeWord(names); name.starts_with(given)) meant.push_back(name);
        }
        if (meant.size() != 1 && given != "--")
            throw Error(
                fmt::format("{} option at: {}", meant.empty() ? "Unrecognized" : "Ambiguous", arguments));
        arguments = rest;
        if (given == "--") break;
        options.push_back(meant[0]);
    }
    return options;
}

bool passes(LaneState state, const std::vector<std::string_view>& options) {
    const auto has = [&](std::string_view option) { return std::ranges::count(options, option) != 0; };
    if (has("-all")) return true;
    if (!has("-active") && !has("-inactive")) return state != LaneState::Unused;
    return (has("-active") && state == LaneState::Active) ||
           (has("-inactive") && state == LaneState::Inactive);
}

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

}  // namespace lanescope::console
