#include "capture/spool/clock.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <string_view>

#include "capture/spool/undisturbed.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {
namespace {

#ifdef __x86_64__

/// Even a clock that is being slewed at the usual limit, 500 ppm, gains only 125 ns in this.
constexpr std::uint64_t kReach = 250'000;
/// The rate is measured over a time between these.
constexpr Time kShortestBaseline = 1'000'000;
constexpr Time kLongestBaseline = 2'000'000'000;
/// A reading of the kernel's clock that took longer was interrupted.
constexpr std::uint64_t kLongestReading = 1000;

struct Reading {
    std::uint64_t ticks;
    Time time;
};

enum class Counter : std::uint8_t { Unknown, Usable, Unusable };

constinit std::atomic<Counter> counter = Counter::Unknown;
constinit std::atomic<std::uint64_t> lastMeasuredRate = 0;
/// 0 until two measurements in a row have agreed. One across a suspension agrees with none.
constinit std::atomic<std::uint64_t> trustedRate = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local Reading baseline{};

/// The kernel chooses the counter only if it is steady, and the same on all processors.
[[gnu::noinline]] Counter examineCounter() {
    const ErrnoGuard errnoGuard;
    const Undisturbed undisturbed;
    const UniqueFd file(
        ::open("/sys/devices/system/clocksource/clocksource0/current_clocksource", O_RDONLY | O_CLOEXEC));
    std::array<char, 8> name{};
    const bool usable =
        ::read(file.get(), name.data(), name.size() - 1) > 0 && std::string_view(name.data()) == "tsc\n";
    return usable ? Counter::Usable : Counter::Unusable;
}

void measureRate(Reading reading) {
    const Time span = reading.time - baseline.time;
    if (span < kShortestBaseline) return;
    if (span < kLongestBaseline && reading.ticks > baseline.ticks) {
        const std::uint64_t rate =
            (static_cast<std::uint64_t>(span) << 32) / (reading.ticks - baseline.ticks);
        const std::uint64_t last = lastMeasuredRate.exchange(rate, std::memory_order_relaxed);
        if (std::max(rate, last) - std::min(rate, last) < rate / 8192)
            trustedRate.store(rate, std::memory_order_relaxed);
    }
    baseline = reading;
}

Time renewAnchor() {
    ClockAnchor& anchor = clockAnchor;
    const std::uint64_t before = __builtin_ia32_rdtsc();
    const Time time = kernelTime(CLOCK_BOOTTIME);
    const std::uint64_t taken = __builtin_ia32_rdtsc() - before;
    const Reading reading{before + taken / 2, time};

    // The old anchor may have given times up to this, and the thread's time must not go back.
    const std::uint64_t counted = before > anchor.ticks ? std::min(before - anchor.ticks, anchor.reach) : 0;
    const Time result = std::max(time, anchor.time + static_cast<Time>(counted * anchor.rate >> 32));
    // The kernel has changed its pace, so time stands until that has caught up.
    if (result - time >= kClockSkew) trustedRate = lastMeasuredRate = 0;
    // A signal handler must not find it half made.
    anchor.reach = 0;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    anchor.time = result;
    if (taken > kLongestReading) return result;
    measureRate(reading);
    anchor.ticks = reading.ticks;
    anchor.rate = trustedRate.load(std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (anchor.rate != 0) anchor.reach = (kReach << 32) / anchor.rate;
    return result;
}

#endif

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local ClockAnchor clockAnchor{};

Time kernelTime(clockid_t clock) {
    timespec time{};
    ::clock_gettime(clock, &time);
    return time.tv_sec * Time{1'000'000'000} + time.tv_nsec;
}

Time askTime() {
#ifdef __x86_64__
    if (counter.load(std::memory_order_relaxed) == Counter::Unknown) counter = examineCounter();
    if (counter.load(std::memory_order_relaxed) == Counter::Usable) return renewAnchor();
#endif
    return kernelTime(CLOCK_BOOTTIME);
}

}  // namespace lanescope::spool
