#pragma once

// Work that may take a while. At a terminal it shows how far it is, and anywhere SIGINT or SIGTERM cancels
// it, so that it can remove its temporary files.

#include <atomic>
#include <csignal>
#include <string>
#include <thread>

#include "core/base/progress.h"

namespace lanescope::cli {

/// There can be only one at a time. A temporary lasts for its statement:
/// `check(LongWork("Checking").progress())`.
class LongWork {
public:
    /// Such as "Opening".
    explicit LongWork(std::string title);
    ~LongWork();
    LongWork(const LongWork&) = delete;
    LongWork& operator=(const LongWork&) = delete;

    Progress progress() const { return {m_cancel.get_token(), m_listener}; }
    std::stop_token stop() const { return m_cancel.get_token(); }
    const Progress::Listener& listener() const { return m_listener; }

    /// Ends the process by the signal that came during any such work, as a shell expects. Returns if none
    /// came.
    static void endIfSignalled();

private:
    void watch(const std::stop_token& done);

    std::string m_title;
    std::stop_source m_cancel;
    /// Negative while it is not known.
    std::atomic<double> m_share = -1;
    Progress::Listener m_listener = [this](double share) { m_share = share; };
    struct sigaction m_onInterrupt{};
    struct sigaction m_onTerminate{};
    std::jthread m_watcher;
};

}  // namespace lanescope::cli
