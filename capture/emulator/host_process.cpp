#include "capture/emulator/host_process.h"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <optional>

namespace lanescope::emulator {
namespace {

std::atomic<bool> forkedChild = false;
std::optional<int> childExitStatus;

iovec piece(std::string_view text) {
    return {const_cast<char*>(text.data()), text.size()};
}

}  // namespace

void say(std::string_view text) {
    const std::array pieces{piece("lanescope: "), piece(text), piece("\n")};
    [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, pieces.data(), pieces.size());
}

void abortWith(std::string_view text) {
    static std::atomic_flag spoken;
    if (spoken.test_and_set()) {
        while (true) pause();
    }
    // A forked child's buffer is a copy of its parent's, and a thread that holds the lock may never let go.
    if (!isForkedChild() && ftrylockfile(stdout) == 0) {
        std::fflush(stdout);
        funlockfile(stdout);
    }
    say(text);
    std::abort();
}

void watchForFork() {
    pthread_atfork(nullptr, nullptr, [] {
        forkedChild = true;
        on_exit([](int status, void*) { childExitStatus = status; }, nullptr);
    });
}

void endForkedChild() {
    if (!childExitStatus) {
        abortWith(
            "A process that was forked after HIP had started cannot use the GPU; fork before the first HIP "
            "call, or exec.");
    }
    std::fflush(nullptr);
    _exit(*childExitStatus);
}

bool isForkedChild() {
    return forkedChild.load(std::memory_order_relaxed);
}

std::uint64_t timestampNow() {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * kTimestampFrequency + now.tv_nsec;
}

}  // namespace lanescope::emulator

// The library is linked with --wrap=__cxa_atexit, so that none of its static objects is ever destroyed. The
// HIP runtime waits for the GPU in its own exit handlers, and a program may exit while a kernel still runs.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) {
    return 0;
}
