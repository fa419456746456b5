#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>

#include "capture/emulator/signals.h"
#include "capture/emulator/worker.h"

namespace lanescope::emulator {

/// Calls functions when signals meet their conditions: one at a time, oldest first, on a thread of its own.
class SignalHandlers {
public:
    struct Handler {
        Signal* signal = nullptr;
        SignalCondition condition;
        /// Returns true to be called again.
        hsa_amd_signal_handler function = nullptr;
        void* argument = nullptr;
    };

    explicit SignalHandlers(SignalPool& signals);

    void add(const Handler& handler);

    /// For fork(). A handler holds HIP's locks, which a child would then wait for as it exits. This waits a
    /// while for the one that is running, and starts no other until resume() on the same thread.
    void pause();
    void resume();

    /// For exit(). HIP takes its devices down without waiting for the handlers that release finished
    /// commands, which then use freed memory. This waits a while for all that are running or due.
    void drain();

private:
    void run(const std::stop_token& stop);
    /// Calls the handlers that are due, and returns when to look again.
    Deadline callDue(std::list<Handler>& handlers);

    SignalPool& m_signals;
    Waiter m_waiter;
    /// Recursive, because a handler may fork.
    std::recursive_timed_mutex m_calling;
    std::mutex m_mutex;
    std::list<Handler> m_added;
    std::uint64_t m_drainsAsked = 0;
    std::uint64_t m_drainsDone = 0;
    std::condition_variable m_drained;
    Worker m_thread;
};

}  // namespace lanescope::emulator
