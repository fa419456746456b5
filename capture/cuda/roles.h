#pragma once

// What a function's name says about it, whether it is the driver's or the runtime's.

#include <string_view>

#include "capture/guest/call.h"

namespace lanescope::cuda {

struct Role {
    guest::Gate gate = guest::Gate::None;
    /// It launches, copies or fills.
    bool submitsWork = false;
    /// When it returns, the program may know that some work has finished.
    bool waits = false;
    /// It only asks, and has learnt nothing unless it succeeds.
    bool polls = false;
    bool destroysContext = false;
    bool startsRecording = false;
    bool stopsRecording = false;
};

/// `name` has no suffixes.
Role roleOf(std::string_view name);

}  // namespace lanescope::cuda
