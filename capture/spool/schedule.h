#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "capture/spool/control.h"

namespace lanescope::spool {

/// Flips a spool's switch for --paused, --delay and --duration. It has a thread of its own, since the
/// collector can be busy for long.
class Schedule {
public:
    struct Plan {
        bool paused = false;
        /// From now.
        std::optional<std::chrono::nanoseconds> delay;
        /// From the end of the delay or, where there is no telling when recording starts, from when it does.
        std::optional<std::chrono::nanoseconds> duration;
        bool waitsForRange = false;
    };

    Schedule(const std::string& folder, const Plan& plan);

private:
    void run(const std::stop_token& stop, const Plan& plan, std::int64_t begun);

    std::unique_ptr<Control> m_control;
    std::jthread m_thread;
};

}  // namespace lanescope::spool
