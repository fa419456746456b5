#pragma once

#include <future>

#include "core/lanes/lane_session.h"

namespace lanescope::console {

/// Continues a session on another thread. While it is paused, the session is the caller's.
class BackgroundRun {
public:
    /// It starts paused.
    explicit BackgroundRun(LaneSession& session) : m_session(session) {}
    ~BackgroundRun() { m_stop.request_stop(); }
    BackgroundRun(const BackgroundRun&) = delete;
    BackgroundRun& operator=(const BackgroundRun&) = delete;

    /// Does nothing while there is a stop that has not been taken.
    void resume();
    void pause();
    /// Whether it has come to a stop by itself.
    bool hasStopped() const;
    /// While it is paused: that stop, or else an interruption. Throws what the session threw.
    Stop takeStop();

private:
    LaneSession& m_session;
    std::stop_source m_stop;
    std::future<Stop> m_running;
    Stop m_last{.reason = Stop::Reason::Interrupted};
    std::exception_ptr m_failure;
};

}  // namespace lanescope::console
