#pragma once

// The capture's clock is CLOCK_BOOTTIME, which AMD's driver stamps device work with.
//
// Where the kernel itself keeps time by the processor's counter, reading that directly costs less than half
// as much. So each thread asks the kernel at most a quarter of a millisecond before, and counts on from
// there. The result is within some tens of nanoseconds of the kernel's, and never goes back within a thread.

#include <cstdint>
#include <ctime>

#include "core/trace/event.h"

namespace lanescope::spool {

/// How far two threads' readings can be from their true order. A processor may read its counter early.
inline constexpr Time kClockSkew = 400;

struct ClockAnchor {
    std::uint64_t ticks;
    Time time;
    /// Nanoseconds in 2^32 ticks.
    std::uint64_t rate;
    /// For how many ticks it holds.
    std::uint64_t reach;
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ClockAnchor clockAnchor;

/// What any of the kernel's clocks reads; 0 if it cannot be read.
Time kernelTime(clockid_t clock);

/// Asks the kernel, and renews the anchor if the counter is of use.
Time askTime();

inline Time now() {
#ifdef __x86_64__
    if (clockAnchor.reach != 0) {
        const std::uint64_t ticks = __builtin_ia32_rdtsc() - clockAnchor.ticks;
        if (ticks < clockAnchor.reach) [[likely]] {
            return clockAnchor.time + static_cast<Time>(ticks * clockAnchor.rate >> 32);
        }
    }
#endif
    return askTime();
}

}  // namespace lanescope::spool
