#include "capture/hip/timing.h"

#include <unistd.h>

#include <cstdlib>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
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
constexpr Time kWaitForRecords = 1'000'000'000;
constexpr Time kWaitAfterSynchronising = 250'000'000;

constinit std::atomic<TimingSource> source = TimingSource::Unknown;
constinit std::atomic<bool> sourceStored = false;
constinit std::atomic<bool> exitHandlerSet = false;
constinit std::atomic<bool> kernelSubmitted = false;
/// It shrinks each time that it runs out, so that a runtime which loses records costs little in all.
constinit std::atomic<Time> patience = kWaitAfterSynchronising;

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
    if (!isAnyRecordDue() || source == TimingSource::Off || guest::isInsideCall() || isAnyStreamCapturing())
        return;
    const spool::ErrnoGuard errnoGuard;
    // Asking also makes the runtime look at work that nobody has waited for.
    const bool idle = waitUntilIdle(kExitWaitForWork);
    collectEventTimes();
    if (!idle || source != TimingSource::Activity) return;
    flushIdleStreams();
    DueRecords due;
    due.addAll();
    due.await(kWaitForRecords);
}

/// If kernels have finished and the runtime has never given a record, this gives activity records up.
void checkThatRecordsCome() {
    if (!kernelSubmitted || arrivedRecords() > 0 || isAnyStreamCapturing() || !waitUntilIdle(0)) return;
    for (const Time start = spool::now(); arrivedRecords() == 0 && spool::now() - start < kWaitForRecords;)
        ::usleep(100);
    if (arrivedRecords() > 0) return;
    clearBacklogs();
    giveUpActivityRecords();
    if (source == TimingSource::Events) {
        guest::warn(
            "The HIP runtime gave no activity records, so the first device work is untimed and the rest was "
            "timed with events; record with --timing events to time it all.");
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
    clearBacklogs();
}

TimingSource timingSource() {
    return source.load(std::memory_order_acquire);
}

void giveUpActivityRecords() {
    source = withoutActivityRecords();
    spool::store(spool::TimingRecord{source});
}

void noteSubmitted(Backlog backlog, std::uint32_t count, bool hasKernel) {
    if (hasKernel && !kernelSubmitted.load(std::memory_order_relaxed)) kernelSubmitted = true;
    noteDue(backlog, count);
    // Set this late, it runs before the runtime is taken down.
    if (!exitHandlerSet.load(std::memory_order_relaxed) && !exitHandlerSet.exchange(true))
        std::atexit(collectAtExit);
}

void Synchronise::before(Call& call) {
    if (source != TimingSource::Activity || !isAnyRecordDue()) return;
    if (scope == Scope::Device) due.addDevice(currentDevice());
    const Stream* known = scope == Scope::Stream ? knownStream(call, stream) : nullptr;
    if (known && known->backlog != Backlog::Shared) due.add(known->backlog);
}

void Synchronise::after(Call&) const {
    collectEventTimes();
    if (source != TimingSource::Activity) return;
    if (!due.await(patience)) patience = patience / 4;
    checkThatRecordsCome();
}

}  // namespace lanescope::hip
