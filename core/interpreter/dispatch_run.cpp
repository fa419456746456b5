#include "core/interpreter/dispatch_run.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/base/error.h"
#include "core/interpreter/executor.h"
#include "core/interpreter/global_wave_sync.h"

namespace lanescope::interpreter {
namespace {

/// Instructions, which take some hundreds of microseconds.
constexpr u64 kTimeSlice = 20'000;
constexpr unsigned kRoundsInTurn = 1024;
/// A group that computes for long is probably not waiting for another, so few start beside it.
constexpr u64 kBusyTurnsBetweenStarts = 256;
/// Where all groups may have to be resident: no device holds more, and it bounds our memory.
constexpr u64 kMostResidentWaves = 65'536;

u64 residentGroupLimit(const Dispatch& dispatch, Order order) {
    // In reverse, a kernel that rightly waits for the groups before it needs them all.
    const bool all = dispatch.settings().cooperative || order == Order::Reversed;
    const u64 waves = all ? kMostResidentWaves : dispatch.settings().residentWaves;
    return waves / std::max(dispatch.wavesInGroup({0, 0, 0}), 1U);
}

bool cannotMove(const Wave& wave) {
    return wave.status != WaveStatus::Ready;
}

}  // namespace

DispatchRun::DispatchRun(const Dispatch& dispatch, Order order, std::stop_token stop,
                         Progress::Listener listener)
    : m_dispatch(dispatch),
      m_order(order),
      m_stop(std::move(stop)),
      m_listener(std::move(listener)),
      m_groupCount(dispatch.groupCount().volume()),
      m_residentLimit(residentGroupLimit(dispatch, order)) {}

void DispatchRun::work() noexcept {
    try {
        takeTurns();
    } catch (...) {
        const std::lock_guard lock(m_mutex);
        m_exception = std::current_exception();
        m_failed = true;
    }
}

std::optional<Fault> DispatchRun::result() {
    if (m_exception) std::rethrow_exception(m_exception);
    if (!m_fault && m_ended < m_groupCount) throw Cancelled();
    return std::move(m_fault);
}

void DispatchRun::takeTurns() {
    Executor executor(m_dispatch);
    Resident resident;
    Outcome outcome = Outcome::Ended;
    u64 ended = 0;
    while (!stopping()) {
        if (outcome != Outcome::Ended || m_queued != 0 || !startGroup(resident)) {
            m_ended += std::exchange(ended, 0);
            if (!exchange(executor, resident, outcome)) return;
        }

        const u64 version = m_dispatch.globalSync().version();
        outcome = giveTurn(executor, *resident.group);
        resident.blockedAt = outcome == Outcome::Blocked ? std::optional(version) : std::nullopt;
        if (outcome == Outcome::Ended) ++ended;
        if (outcome == Outcome::Faulted) {
            const std::lock_guard lock(m_mutex);
            return fail(*resident.group->fault());
        }
        // What it waits for may be the host, or a group on a thread that lacks a processor.
        if (resident.resumed && (outcome == Outcome::Waiting || outcome == Outcome::Blocked))
            std::this_thread::yield();
    }
    m_ended += ended;
}

DispatchRun::Outcome DispatchRun::giveTurn(Executor& executor, WorkGroup& group) const {
    const auto count = static_cast<u32>(group.waves().size());
    for (unsigned round = 0; round < kRoundsInTurn && !stopping(); ++round) {
        bool busy = false;
        bool waiting = false;
        for (u32 i = 0; i < count; ++i) {
            const StopReason reason =
                executor.run(group, m_order == Order::Forward ? i : count - 1 - i, kTimeSlice);
            if (reason == StopReason::Faulted) return Outcome::Faulted;
            busy |= reason == StopReason::Limit;
            waiting |= reason == StopReason::Yielded;
        }
        if (group.ended()) return Outcome::Ended;
        if (waiting)
            return std::ranges::all_of(group.waves(), cannotMove) ? Outcome::Blocked : Outcome::Waiting;
        if (busy) break;
    }
    return Outcome::Busy;
}

bool DispatchRun::startGroup(Resident& resident) {
    const u64 number = m_started++;
    if (number >= m_groupCount) return false;
    if (m_listener && number > 0) m_listener(Progress::shareOf(number, m_groupCount));
    const Dim3 id = m_dispatch.groupAt(m_order == Order::Forward ? number : m_groupCount - 1 - number);
    if (resident.group) {
        resident.group->reset(id);
    } else {
        resident.group = std::make_unique<WorkGroup>(m_dispatch, id);
    }
    resident.resumed = false;
    return true;
}

/// Queues the thread's group unless it has ended, and finds the next one to run.
bool DispatchRun::exchange(Executor& executor, Resident& resident, Outcome outcome) {
    const std::lock_guard lock(m_mutex);
    const bool wantsNew = wantsNewGroup(resident, outcome);
    if (outcome != Outcome::Ended) m_queue.push_back(std::exchange(resident, {}));
    m_queued = m_queue.size();
    if ((m_queue.empty() || (wantsNew && hasRoom())) && startGroup(resident)) return true;
    if (m_queue.empty()) return false;
    if (deadlocked()) {
        WorkGroup& group = *m_queue.front().group;
        executor.faultDeadlocked(group);
        fail(*group.fault());
        return false;
    }
    resident = std::move(m_queue.front());
    resident.resumed = true;
    m_queue.pop_front();
    m_queued = m_queue.size();
    return true;
}

bool DispatchRun::wantsNewGroup(const Resident& last, Outcome outcome) {
    // A thread that has just joined brings a group of its own.
    if (!last.group) return true;
    if (outcome == Outcome::Busy) return ++m_busyTurns % kBusyTurnsBetweenStarts == 0;
    // Old and new groups take turns, so that the holder of a lock does not wait for the whole grid to start.
    return outcome != Outcome::Ended && last.resumed;
}

bool DispatchRun::hasRoom() const {
    const u64 ended = m_ended;
    const u64 started = m_started;
    return started < m_groupCount && started - ended < m_residentLimit;
}

bool DispatchRun::deadlocked() const {
    const u64 ended = m_ended;
    if (hasRoom() || std::min(m_started.load(), m_groupCount) - ended != m_queue.size()) return false;
    const u64 version = m_dispatch.globalSync().version();
    return std::ranges::all_of(m_queue,
                               [&](const Resident& resident) { return resident.blockedAt == version; });
}

void DispatchRun::fail(const Fault& fault) {
    if (!m_fault) m_fault = fault;
    m_failed = true;
}

}  // namespace lanescope::interpreter
