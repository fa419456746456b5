#pragma once

#include <chrono>
#include <condition_variable>
#include <optional>
#include <thread>

namespace lanescope {

/// Asks work to stop after a time, if one is given, or when `cancel` does.
class Deadline {
public:
    explicit Deadline(std::optional<std::chrono::duration<double>> limit, const std::stop_token& cancel = {})
        : m_forward(cancel, Stopper{m_either}) {
        if (!limit) return;
        m_timer = std::jthread([this, limit](const std::stop_token& done) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any().wait_for(lock, done, *limit, [] { return false; });
            if (!done.stop_requested()) m_either.request_stop();
        });
    }

    std::stop_token stop() const { return m_either.get_token(); }

private:
    struct Stopper {
        std::stop_source source;
        void operator()() const { source.request_stop(); }
    };

    std::stop_source m_either;
    std::stop_callback<Stopper> m_forward;
    std::jthread m_timer;
};

}  // namespace lanescope
