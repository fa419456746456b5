#include "capture/opencl/collecting_thread.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "capture/guest/call.h"
#include "capture/guest/process.h"
#include "capture/opencl/running_commands.h"
#include "capture/spool/guest.h"

namespace lanescope::opencl {
namespace {

using Effort = RunningCommands::Effort;

constexpr useconds_t kPeriod = 50'000;
constexpr int kMaxIdlePeriods = 40;
constexpr Time kExitWaitForThread = 1'000'000'000;

constinit std::atomic<bool> running = false;
constinit std::atomic<bool> inRuntime = false;
constinit std::atomic<bool> exiting = false;
constinit std::atomic<bool> exitHandlerSet = false;

/// False if there were no commands, or no memory.
bool collect(Effort effort) {
    bool any = false;
    guest::carefully([&] { any = RunningCommands::collectEverywhere(effort); });
    return any;
}

bool collectUnlessExiting() {
    inRuntime = true;
    const bool any = !exiting && collect(Effort::Periodic);
    inRuntime = false;
    return any;
}

void* run(void*) {
    ::pthread_setname_np(::pthread_self(), "lanescope");
    do {
        for (int idle = 0; idle < kMaxIdlePeriods;) {
            ::usleep(kPeriod);
            idle = collectUnlessExiting() ? 0 : idle + 1;
        }
        running = false;
        // A command that came just now started no thread.
    } while (RunningCommands::isAnyBusy() && !exiting && !running.exchange(true));
    return nullptr;
}

/// It waits for no work. That would let the driver's threads run on while its libraries are taken down.
void collectAtExit() {
    const spool::ErrnoGuard errnoGuard;
    exiting = true;
    // From inside a call, exit() comes from a signal handler, and the runtime's locks may be held.
    if (guest::isInsideCall()) return;
    for (const Time start = spool::now(); inRuntime && spool::now() - start < kExitWaitForThread;)
        ::usleep(100);
    collect(Effort::Thorough);
}

}  // namespace

void needCollectingThread() {
    if (running || exiting || running.exchange(true)) return;
    guest::whenForked([] { running = inRuntime = false; });
    // Set this late, it runs before the runtime is taken down.
    if (!exitHandlerSet.exchange(true)) std::atexit(collectAtExit);

    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    // If there can be no thread, times still come when the program waits.
    if (pthread_t thread{}; ::pthread_create(&thread, nullptr, run, nullptr) == 0) ::pthread_detach(thread);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace lanescope::opencl
