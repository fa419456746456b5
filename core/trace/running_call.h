#pragma once

// A call becomes an event when it ends. Until then, an unfinished capture tells of a long one in the
// properties of its thread's track.

#include <optional>
#include <string_view>

#include "core/trace/capture_info.h"
#include "core/trace/event.h"

namespace lanescope {

struct RunningCall {
    /// Lives as long as its track.
    std::string_view name;
    Time start = 0;
};

std::optional<RunningCall> runningCallOf(const Track& thread);
void setRunningCall(Track& thread, const std::optional<RunningCall>& call);

}  // namespace lanescope
