#include "capture/hip/timing.h"

#include <unistd.h>

#include <cstdlib>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/hip/event_timer.h"
#include "capture/hip/streams.h"
#include "capture/hip/tracer.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

using spool::TimingRequest;

/// A program that ends with work in flight did not want to wait for it, so neither do we for long.
constexpr Time kExitWaitForWork = 50'000'000;
/// The runtime reports finished work on a thread of its own, a little after it has woken the program.
constexpr Time kWaitForRecords = 1'000'000'000;

constinit std::atomic<TimingSource> source = TimingSource::Unknown;
constinit std::atomic<bool> sourceStored = false;
constinit std::atomic<bool> exitHandlerSet = false;
constinit std::atomic<bool> kernelSubmitted = false;
// Different threads write these two.
alignas(64) constinit std::atomic<std::uint64_t> submitted = 0;
alignas(64) constinit std::atomic<std::uint64_t> delivered = 0;

TimingSource withoutActivityRecords() {
    if (spool::recording()->settings.timing == TimingRequest::Auto) return TimingSource::Events;
    guest::warn(
        "This HIP runtime gives no activity records that Lanescope can use, so device work is untimed; "
        "record with --timing events.");
    return TimingSource::Off;
}

TimingSource choose() {
    switch (spool::recording()->settings.timing) {
    case TimingRequest::Off: return TimingSource::Off;
    case TimingRequest::Events: return TimingSource::Events;
    default: return attachTracer() ? TimingSource::Activity : withoutActivityRecords();
    }
}

void collectAtExit() {
    // From inside a call, exit() comes from a signal handler, and the runtime's locks may be held.
    if (delivered >= submitted || source == TimingSource::Off || guest::isInsideCall() || isAnyStreamCapturing())
        return;
    const spool::ErrnoGuard errnoGuard;
    // Asking also makes the runtime look at work that nobody has waited for.
    const bool idle = waitUntilIdle(kExitWaitForWork);
    collectEventTimes();
    if (!idle || source != TimingSource::Activity) return;
    for (Time lastNews = spool::now(); delivered < submitted && spool::now() - lastNews < kWaitForRecords;) {
        const std::uint64_t before = delivered;
        ::usleep(200);
        if (delivered != before) lastNews = spool::now();
    }
}

}  // namespace

void startTiming() {
    if (sourceStored || !exists(Function::hipGetDeviceCount)) return;
    [[maybe_unused]] static const TimingSource chosen = source = choose();
    sourceStored = spool::store(spool::TimingRecord{source});
}

void restartTimingInChild() {
    sourceStored = false;
    kernelSubmitted = false;
    submitted = 0;
    delivered = 0;
}

TimingSource timingSource() {
    return source.load(std::memory_order_acquire);
}

void giveUpActivityRecords() {
    source = withoutActivityRecords();
    spool::store(spool::TimingRecord{source});
}

void checkThatRecordsCome() {
    if (delivered > 0 || !kernelSubmitted || source != TimingSource::Activity) return;
    if (isAnyStreamCapturing() || !waitUntilIdle(0)) return;
    for (const Time start = spool::now(); delivered == 0 && spool::now() - start < kWaitForRecords;)
        ::usleep(100);
    if (delivered > 0) return;
    submitted = 0;
    giveUpActivityRecords();
    if (source == TimingSource::Events) {
        guest::warn(
            "The HIP runtime gave no activity records, so the first device work is untimed and the rest was "
            "timed "
            "with events; record with --timing events to time it all.");
    }
}

void noteSubmitted(std::uint32_t count, bool hasKernel) {
    if (hasKernel && !kernelSubmitted.load(std::memory_order_relaxed)) kernelSubmitted = true;
    submitted.fetch_add(count, std::memory_order_relaxed);
    // Set this late, it runs before the runtime is taken down.
    if (!exitHandlerSet.load(std::memory_order_relaxed) && !exitHandlerSet.exchange(true))
        std::atexit(collectAtExit);
}

void noteDelivered() {
    delivered.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace lanescope::hip
