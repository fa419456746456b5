#include "capture/emulator/signal_handlers.h"

#include <algorithm>

namespace lanescope::emulator {
namespace {

constexpr auto kLongestPause = std::chrono::seconds(2);

thread_local bool pausedHere = false;

}  // namespace

SignalHandlers::SignalHandlers(SignalPool& signals)
    : m_signals(signals), m_thread("gpu-handlers", [this](const auto& stop) { run(stop); }) {}

void SignalHandlers::add(const Handler& handler) {
    m_signals.retain(*handler.signal);
    handler.signal->addWaiter(m_waiter);
    {
        const std::scoped_lock lock(m_mutex);
        m_added.push_back(handler);
    }
    m_waiter.wake();
}

void SignalHandlers::pause() {
    // The handler may be the program's own, and waiting for this very thread.
    pausedHere = m_calling.try_lock_for(kLongestPause);
}

void SignalHandlers::resume() {
    if (pausedHere) m_calling.unlock();
}

void SignalHandlers::drain() {
    std::unique_lock lock(m_mutex);
    const std::uint64_t drain = ++m_drainsAsked;
    m_waiter.wake();
    m_drained.wait_for(lock, kLongestPause, [&] { return m_drainsDone >= drain; });
}

void SignalHandlers::run(const std::stop_token& stop) {
    const std::stop_callback onStop(stop, [this] { m_waiter.wake(); });
    std::list<Handler> handlers;
    while (!stop.stop_requested()) {
        std::unique_lock lock(m_mutex);
        handlers.splice(handlers.end(), m_added);
        const std::uint64_t drains = m_drainsAsked;
        lock.unlock();
        const Deadline next = callDue(handlers);
        lock.lock();
        m_drainsDone = drains;
        lock.unlock();
        m_drained.notify_all();
        m_waiter.sleepUntil(next);
    }
}

Deadline SignalHandlers::callDue(std::list<Handler>& handlers) {
    // Newest first: if a later packet of a queue is seen complete, the earlier ones are seen complete too, so
    // their handlers are never called out of order.
    std::vector<std::pair<std::list<Handler>::iterator, hsa_signal_value_t>> due;
    Deadline next = kNever;
    for (auto handler = handlers.end(); handler != handlers.begin();) {
        --handler;
        const hsa_signal_value_t value = handler->signal->value();
        if (handler->condition.holdsFor(value)) due.emplace_back(handler, value);
        next = std::min(next, handler->signal->nextPoll());
    }
    std::ranges::reverse(due);
    for (const auto& [handler, value] : due) {
        const std::scoped_lock lock(m_calling);
        if (handler->function(value, handler->argument)) {
            m_waiter.wake();
            continue;
        }
        handler->signal->removeWaiter(m_waiter);
        m_signals.release(*handler->signal);
        handlers.erase(handler);
    }
    return next;
}

}  // namespace lanescope::emulator
