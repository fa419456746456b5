#pragma once

// Tries something that may crash in a short-lived copy of the process. The program sees nothing of the copy:
// no fork handler runs, no SIGCHLD comes, and wait() does not return it.

#include <cstdint>
#include <functional>

#include "core/trace/event.h"

namespace lanescope::opencl::data {

struct Rehearsal {
    enum class Outcome : std::uint8_t { Passed, Crashed, TooLong, Stuck, NoProcess };

    Outcome outcome = Outcome::NoProcess;
    Time processorTime = 0;
};

/// Only what `step` does to files lasts. It may be run more than once, each time for at most `limit` of
/// processor time.
Rehearsal rehearse(const std::function<void()>& step, Time limit);

}  // namespace lanescope::opencl::data
