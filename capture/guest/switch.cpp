#include "capture/guest/switch.h"

#include <algorithm>

#include "capture/guest/process.h"
#include "capture/spool/control.h"
#include "capture/spool/guest.h"

namespace lanescope::guest {
namespace {

/// No count of flips matches it.
constexpr std::uint64_t kUnsettled = UINT64_MAX;

/// The mutex guards it.
struct Switch {
    std::uint64_t flipsSeen = 0;
    std::int64_t openRanges = 0;
    bool wanted = true;
    /// What the spool has been told, and of when.
    bool on = true;
    Time changed = 0;
    /// The time of the last record.
    Time told = 0;
    /// Flips from before that are no part of this process's time.
    bool hasBegun = false;
};

constinit std::mutex mutex;
constinit Switch state;
constinit std::uint64_t noFlips = 0;
/// A signal handler that finds this set must not wait for the mutex.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool isChanging = false;

void restartInChild() {
    new (&mutex) std::mutex;
    state.on = true;
    state.hasBegun = false;
    switchPosition.settled = kUnsettled;
}

bool shouldBeOn(const spool::Recording& recording) {
    return state.wanted && (recording.settings.range.empty() || state.openRanges > 0);
}

/// Tells the spool if the position has changed.
void settle(const spool::Recording& recording, Time time) {
    const bool on = shouldBeOn(recording);
    time = std::max(time, state.changed);
    if (on) recording.control->noteStart(time);
    if (on == state.on) return;
    // Two threads' clocks may disagree about the order of their records.
    state.told = std::max(spool::now(), state.told + 1);
    if (!spool::store(spool::PauseRecord{.paused = !on, .at = time}, state.told)) return;
    state.on = on;
    state.changed = time;
}

void catchUp(const spool::Recording& recording) {
    const std::uint64_t count = std::atomic_ref(recording.control->flipCount());
    const std::uint64_t missed = std::min(count - state.flipsSeen, spool::ControlPage::kFlipsKept);
    for (std::uint64_t number = count - missed; number != count; ++number) {
        const spool::Control::Flip flip = recording.control->flip(number);
        state.wanted = flip.on;
        if (state.hasBegun) settle(recording, std::min(flip.time, spool::now()));
    }
    state.flipsSeen = count;
}

/// Applies `change` to the state as it is now, and returns whether recording is then on.
template <class Change>
bool update(Change change) {
    const spool::Recording* recording = spool::recording();
    if (!recording) return false;
    if (std::exchange(isChanging, true)) return shouldBeOn(*recording);
    const spool::ErrnoGuard errnoGuard;
    whenForked(restartInChild);
    std::unique_lock lock(mutex);
    catchUp(*recording);
    change();
    settle(*recording, spool::now());
    state.hasBegun = true;
    const bool on = shouldBeOn(*recording);
    switchPosition.flipCount.store(&recording->control->flipCount(), std::memory_order_release);
    // While the spool has no room to be told, each call tries again.
    switchPosition.settled.store(on == state.on ? state.flipsSeen << 1 | (on ? 1 : 0) : kUnsettled,
                                 std::memory_order_release);
    lock.unlock();
    isChanging = false;
    return on;
}

}  // namespace

constinit SwitchPosition switchPosition{kUnsettled, &noFlips};

bool takeInFlips() {
    return update([] {});
}

void startByProgram() {
    update([] { state.wanted = true; });
}

void stopByProgram() {
    update([] { state.wanted = false; });
}

bool isChosenRange(std::string_view name) {
    const spool::Recording* recording = spool::recording();
    return recording && !name.empty() && name == recording->settings.range;
}

void enterChosenRange() {
    update([] { ++state.openRanges; });
}

void leaveChosenRange() {
    update([] { state.openRanges = std::max<std::int64_t>(state.openRanges - 1, 0); });
}

}  // namespace lanescope::guest
