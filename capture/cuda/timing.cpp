#include "capture/cuda/timing.h"

#include <pthread.h>
#include <semaphore.h>

#include <chrono>
#include <thread>

#include "capture/cuda/activity.h"
#include "capture/cuda/buffers.h"
#include "capture/cuda/cupti_library.h"
#include "capture/cuda/driver.h"
#include "capture/guest/process.h"
#include "capture/guest/switch.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

constexpr Time kMillisecond = 1'000'000;
constexpr Time kSecond = 1000 * kMillisecond;
constexpr Time kFetchPeriod = 50 * kMillisecond;
/// At its exit, a process waits this long for the next record of work that is still running, and in all.
constexpr Time kExitPatience = 250 * kMillisecond;
constexpr Time kExitLimit = 3 * kSecond;
/// Turning timing off and on again costs about as much as timing 60 launches.
constexpr std::uint32_t kUnrecordedBeforeOff = 512;

/// Lets the program's threads spend a hundredth of the time on fetching, and save up for a burst.
class Budget {
public:
    bool allows(Time now) const { return m_paidUntil.load(std::memory_order_relaxed) <= now; }

    void spend(Time now, Time duration) {
        // A long fetch is one of many records, which have to be fetched in any case.
        const Time cost = std::min(duration, kMillisecond) * kShare;
        m_paidUntil = std::max(m_paidUntil.load(), now - kBurst * kShare) + cost;
    }

private:
    static constexpr Time kShare = 100;
    static constexpr Time kBurst = 50 * kMillisecond;

    std::atomic<Time> m_paidUntil = INT64_MIN;
};

enum class Phase : std::uint8_t { Stopped, Running, Exiting };

constinit std::atomic<Phase> phase = Phase::Stopped;
/// Held while fetching, and to change the phase, so that no fetch is under way when CUPTI goes.
constinit std::mutex fetching;
constinit Budget budget;
constinit sem_t exitBegun{};
constinit sem_t fetcherDone{};

constinit std::mutex switching;
constinit std::atomic<bool> enabled = false;
constinit std::atomic<std::uint32_t> unrecordedInARow = 0;

std::uint64_t timestamp() {
    // There is no way to take this function back, and the next client expects CUPTI's own clock.
    if (phase == Phase::Stopped) {
        return static_cast<std::uint64_t>(
            std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
    }
    return static_cast<std::uint64_t>(spool::now());
}

/// Call it with the lock for switching.
CUptiResult enable(bool on) {
    const OwnWork own;
    CUptiResult result = CUPTI_SUCCESS;
    for (const CUpti_ActivityKind kind : kActivityKinds) {
        const CUptiResult next = on ? cupti.cuptiActivityEnable(kind) : cupti.cuptiActivityDisable(kind);
        if (result == CUPTI_SUCCESS) result = next;
    }
    enabled = on;
    return result;
}

/// Call it with the lock for fetching. Returns how many records have been read in all.
std::uint64_t fetch() {
    const OwnWork own;
    cupti.cuptiActivityFlushAll(0);
    return readLentBuffers();
}

/// Call it with the lock for fetching. Work that does not finish in time stays untimed.
void fetchTheRest() {
    const Time start = spool::now();
    std::uint64_t read = fetch();
    for (Time progress = start; hasLentBuffers();) {
        const Time now = spool::now();
        if (now - progress > kExitPatience || now - start > kExitLimit) break;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        if (const std::uint64_t more = fetch(); std::exchange(read, more) != more) progress = now;
    }
    const OwnWork own;
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

/// False if the time ran out.
bool waitFor(sem_t& semaphore, Time limit) {
    const auto deadline = std::chrono::steady_clock::now().time_since_epoch().count() + limit;
    const timespec until{deadline / kSecond, deadline % kSecond};
    while (::sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until) != 0) {
        if (errno != EINTR) return false;
    }
    return true;
}

void* fetchPeriodically(void*) {
    ::pthread_setname_np(::pthread_self(), "lanescope-cuda");
    while (phase == Phase::Running) {
        const bool exiting = waitFor(exitBegun, kFetchPeriod);
        const std::lock_guard lock(fetching);
        if (phase != Phase::Running) break;
        if (exiting) {
            phase = Phase::Exiting;
            guest::carefully(fetchTheRest);
        } else if (hasLentBuffers()) {
            guest::carefully(fetch);
        }
    }
    ::sem_post(&fetcherDone);
    return nullptr;
}

/// A signal handler may call exit() on a thread that holds a lock of CUPTI's, so that thread only waits.
void atExit() {
    if (phase != Phase::Running) return;
    const spool::ErrnoGuard errnoGuard;
    ::sem_post(&exitBegun);
    waitFor(fetcherDone, kExitLimit + kSecond);
}

/// It takes none of the program's signals.
void startFetcher() {
    ::sem_init(&exitBegun, 0, 0);
    ::sem_init(&fetcherDone, 0, 0);
    const spool::Undisturbed undisturbed;
    pthread_t thread{};
    if (::pthread_create(&thread, nullptr, fetchPeriodically, nullptr) != 0) return;
    ::pthread_detach(thread);
    static_cast<void>(std::atexit(atExit));
}

}  // namespace

CUptiResult startTiming(bool atOnce) {
    phase = Phase::Running;
    const std::lock_guard lock(switching);
    CUptiResult result = cupti.cuptiActivityRegisterTimestampCallback(timestamp);
    if (result == CUPTI_SUCCESS) result = offerBuffers();
    if (result == CUPTI_SUCCESS && atOnce) result = enable(true);
    if (result != CUPTI_SUCCESS) {
        enable(false);
        phase = Phase::Stopped;
        return result;
    }
    // A forked child has none of CUPTI's threads, and would wait for them for ever.
    guest::whenForked([] { phase = Phase::Stopped; });
    startFetcher();
    return result;
}

void stopTiming() {
    if (phase == Phase::Stopped) return;
    const std::scoped_lock lock(switching, fetching);
    if (phase == Phase::Stopped) return;
    enable(false);
    fetchTheRest();
    withdrawBuffers();
    phase = Phase::Stopped;
}

void prepareTiming(bool recorded) {
    if (recorded && unrecordedInARow.load(std::memory_order_relaxed) != 0) unrecordedInARow = 0;
    if (enabled == recorded || phase == Phase::Stopped) return;
    if (!recorded && ++unrecordedInARow < kUnrecordedBeforeOff) return;
    const std::lock_guard lock(switching);
    if (phase != Phase::Stopped && enabled != recorded && (recorded || !guest::isRecording()))
        enable(recorded);
}

void fetchTimesWithinBudget() {
    const Time start = spool::now();
    // Once the fetcher has stopped, static destructors can still launch and wait.
    if (phase == Phase::Running && !budget.allows(start)) return;
    fetchTimes();
    budget.spend(start, spool::now() - start);
}

void fetchTimes() {
    if (phase == Phase::Stopped || !hasLentBuffers()) return;
    const std::lock_guard lock(fetching);
    if (phase != Phase::Stopped) fetch();
}

}  // namespace lanescope::cuda
