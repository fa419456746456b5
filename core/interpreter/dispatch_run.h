#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "core/interpreter/scheduler.h"
#include "core/interpreter/work_group.h"

namespace lanescope::interpreter {

/// One run of a dispatch, on however many threads call work().
///
/// A thread gives a work-group a turn, in which each wave gets time slices. Most groups end in their first
/// turn, and the thread then takes the next without a lock. A group that does not end joins a queue. New
/// groups keep starting beside the queued ones, as far as the device has room, since those may be what they
/// wait for.
class DispatchRun {
public:
    DispatchRun(const Dispatch& dispatch, Order order, std::stop_token stop,
                Progress::Listener listener = {});

    /// Returns when there is nothing left for this thread to do.
    void work() noexcept;

    /// Call when every work() has returned. Throws what any of them met, or Cancelled.
    std::optional<Fault> result();

private:
    enum class Outcome { Ended, Busy, Waiting, Blocked, Faulted };

    struct Resident {
        std::unique_ptr<WorkGroup> group;
        /// If all its waves were stuck at barriers in its last turn, the GlobalWaveSync's version before
        /// that.
        std::optional<std::uint64_t> blockedAt;
        bool resumed = false;
    };

    static constexpr std::size_t kCacheLine = 64;

    void takeTurns();
    Outcome giveTurn(Executor& executor, WorkGroup& group) const;
    bool startGroup(Resident& resident);
    bool exchange(Executor& executor, Resident& resident, Outcome outcome);
    bool wantsNewGroup(const Resident& last, Outcome outcome);
    bool hasRoom() const;
    bool deadlocked() const;
    bool stopping() const { return m_failed.load(std::memory_order_relaxed) || m_stop.stop_requested(); }
    void fail(const Fault& fault);

    const Dispatch& m_dispatch;
    Order m_order;
    std::stop_token m_stop;
    Progress::Listener m_listener;
    std::uint64_t m_groupCount;
    std::uint64_t m_residentLimit;

    std::atomic<std::size_t> m_queued = 0;
    std::atomic<bool> m_failed = false;
    /// The only thing that threads write for every group, so it is kept away from what they read.
    alignas(kCacheLine) std::atomic<std::uint64_t> m_started = 0;
    /// Each thread adds its own count before it looks at the queue, and when it stops.
    alignas(kCacheLine) std::atomic<std::uint64_t> m_ended = 0;

    std::mutex m_mutex;
    std::deque<Resident> m_queue;
    std::uint64_t m_busyTurns = 0;
    std::optional<Fault> m_fault;
    std::exception_ptr m_exception;
};

}  // namespace lanescope::interpreter
