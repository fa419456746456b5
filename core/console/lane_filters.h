#pragma once

// Choosing lanes by their state, and threads by their ids.

#include <string>

#include "core/console/words.h"
#include "core/lanes/lane_session.h"

namespace lanescope::console {

/// 'A', 'I', 'U' or 'R'.
char letterOf(LaneState state);

inline constexpr std::string_view kLaneFilterOptions = "-all -active -inactive";

/// Takes the options that start `arguments`, and gives each by its whole name. `known` has blanks between.
/// Throws Error for another.
std::vector<std::string_view> takeOptions(std::string_view& arguments, std::string_view known);

/// Whether the filters among those options let it pass. With none, every used lane does.
bool passes(LaneState state, const std::vector<std::string_view>& options);

/// Up to `most` of the threads among `ids` that have not ended.
std::vector<ThreadNumber> liveThreads(const std::vector<IdRange>& ids, std::uint64_t most,
                                      const LaneSession& session);

}  // namespace lanescope::console
