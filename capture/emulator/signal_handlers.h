#pragma once

#include <list>
#include <mutex>
#include <thread>

#include "capture/emulator/signals.h"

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

private:
    void run(const std::stop_token& stop);
    /// Calls the handlers that are due, and returns when to look again.
    Deadline callDue(std::list<Handler>& handlers);

    SignalPool& m_signals;
    Waiter m_waiter;
    std::mutex m_mutex;
    std::list<Handler> m_added;
    std::jthread m_thread;
};

}  // namespace lanescope::emulator
