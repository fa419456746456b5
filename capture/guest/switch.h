#pragma once

// Whether the process's calls and work are being stored.
//
// The user (capture/spool/control.h) and the program can each stop and start the recording, and the later one
// has its way. With --range, some thread must also be inside a range of that name. The user's flips are
// noticed by the next thread that asks, and are stored with their true times.

#include <atomic>
#include <cstdint>
#include <string_view>

namespace lanescope::guest {

struct alignas(64) SwitchPosition {
    /// Twice the number of the user's flips that have been taken in, plus 1 while recording is on.
    std::atomic<std::uint64_t> settled;
    /// How many there have been.
    std::atomic<std::uint64_t*> flipCount;
};
extern constinit SwitchPosition switchPosition;

bool takeInFlips();

inline bool isRecording() {
    const std::uint64_t settled = switchPosition.settled.load(std::memory_order_acquire);
    const std::atomic_ref flips(*switchPosition.flipCount.load(std::memory_order_acquire));
    return settled >> 1 == flips.load(std::memory_order_relaxed) ? (settled & 1) != 0 : takeInFlips();
}

/// For the profiler start and stop calls.
void startByProgram();
void stopByProgram();

/// Whether --range names it. If so, enter it before the range is stored, and leave it afterwards.
bool isChosenRange(std::string_view name);
void enterChosenRange();
void leaveChosenRange();

}  // namespace lanescope::guest
