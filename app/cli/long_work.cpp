#include "app/cli/long_work.h"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <exception>

namespace lanescope::cli {
namespace {

using namespace std::chrono_literals;

std::atomic<int> caughtSignal = 0;

/// A second signal ends the process at once. One that was ignored, as under nohup, stays so.
void catchOnce(int number, struct sigaction& before) {
    ::sigaction(number, nullptr, &before);
    if (before.sa_handler != SIG_DFL) return;
    struct sigaction action{};
    action.sa_handler = [](int caught) { caughtSignal = caught; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    ::sigaction(number, &action, nullptr);
}

bool isInFrontOfATerminal() {
    const char* terminal = std::getenv("TERM");
    return terminal != nullptr && std::string_view(terminal) != "dumb" &&
           ::tcgetpgrp(STDERR_FILENO) == ::getpgrp();
}

void showLine(std::string_view text) {
    std::fputs(fmt::format("\r{}\x1b[K", text).c_str(), stderr);
}

}  // namespace

LongWork::LongWork(std::string title) : m_title(std::move(title)) {
    catchOnce(SIGINT, m_onInterrupt);
    catchOnce(SIGTERM, m_onTerminate);
    m_watcher = std::jthread([this](const std::stop_token& done) { watch(done); });
}

LongWork::~LongWork() {
    m_watcher = {};
    ::sigaction(SIGINT, &m_onInterrupt, nullptr);
    ::sigaction(SIGTERM, &m_onTerminate, nullptr);
    // Work that was cancelled first unwinds.
    if (std::uncaught_exceptions() == 0) endIfSignalled();
}

void LongWork::endIfSignalled() {
    if (caughtSignal == 0) return;
    std::signal(caughtSignal, SIG_DFL);
    std::raise(caughtSignal);
}

void LongWork::watch(const std::stop_token& done) {
    constexpr auto kTick = 100ms;
    constexpr auto kQuietStart = 700ms;
    constexpr auto kTimeToCancel = 3s;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    const auto start = std::chrono::steady_clock::now();
    auto cancelling = 0ms;
    bool hasShown = false;
    while (!sleep.wait_for(lock, done, kTick, [&] { return done.stop_requested(); })) {
        if (caughtSignal != 0) {
            m_cancel.request_stop();
            cancelling += kTick;
            if (cancelling > kTimeToCancel) endIfSignalled();
        }
        const auto elapsed = std::chrono::steady_clock::now() - start;
        if (elapsed < kQuietStart || !isInFrontOfATerminal()) continue;
        const double share = m_share;
        showLine(fmt::format("{}:{} {} s (Ctrl+C cancels)", m_title,
                             share < 0 ? "" : fmt::format(" {:.0f}% after", share * 100), elapsed / 1s));
        hasShown = true;
    }
    if (hasShown) showLine("");
}

}  // namespace lanescope::cli
