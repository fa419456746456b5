#pragma once

#include <functional>
#include <future>
#include <stop_token>

namespace lanescope::emulator {

/// Runs a function on a thread that takes none of the program's asynchronous signals.
///
/// Threads are used again and never end. As it exits, HIP 6.3 probes a thread of its own that has ended,
/// which crashes once threads that ended later have pushed its stack out of the C library's cache.
class Worker {
public:
    using Body = std::function<void(const std::stop_token&)>;

    Worker(const char* name, Body body);
    /// Asks the function to stop, and waits until it has.
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

private:
    std::stop_source m_stop;
    std::future<void> m_finished;
};

}  // namespace lanescope::emulator
