#include "core/console/background_run.h"

#include <utility>

namespace lanescope::console {

void BackgroundRun::resume() {
    if (m_running.valid() || hasStopped()) return;
    m_stop = {};
    m_running = std::async(std::launch::async, [this, stop = m_stop.get_token()] {
        return m_session.resume(Motion::Continue, stop);
    });
}

void BackgroundRun::pause() {
    if (!m_running.valid()) return;
    m_stop.request_stop();
    try {
        Stop stop = m_running.get();
        stop.output.insert(0, m_last.output);
        m_last = std::move(stop);
    } catch (...) {
        m_failure = std::current_exception();
    }
}

bool BackgroundRun::hasStopped() const {
    if (m_running.valid()) return m_running.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    return m_failure || m_last.reason != Stop::Reason::Interrupted;
}

Stop BackgroundRun::takeStop() {
    if (m_failure) std::rethrow_exception(std::exchange(m_failure, nullptr));
    return std::exchange(m_last, {.reason = Stop::Reason::Interrupted});
}

}  // namespace lanescope::console
