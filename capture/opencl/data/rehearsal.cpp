#include "capture/opencl/data/rehearsal.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "capture/spool/guest.h"

namespace lanescope::opencl::data {
namespace {

using Outcome = Rehearsal::Outcome;

constexpr Time kFirstPatience = 250'000'000;
constexpr Time kLastPatience = 8'000'000'000;

/// exit() destroys the thread's newest variable first, so none of the program's handlers runs in the copy.
struct EndAtExit {
    ~EndAtExit() { ::_exit(1); }
};

[[noreturn]] void runAsCopy(const std::function<void()>& step) noexcept {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::prctl(PR_SET_DUMPABLE, 0);
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    ::closefrom(0);
    for (int standard = 0; standard <= STDERR_FILENO; ++standard) ::open("/dev/null", O_RDWR);
    static thread_local const EndAtExit endAtExit;
    step();
    ::_exit(0);
}

pid_t startCopy(const std::function<void()>& step) {
    const spool::Undisturbed undisturbed;
    // As fork(), but with no handlers and no signal at its end.
    const auto copy = static_cast<pid_t>(::syscall(SYS_clone, CLONE_UNTRACED, 0L, 0L, 0L, 0L));
    if (copy == 0) runAsCopy(step);
    return copy;
}

Time processorTimeOf(pid_t process) {
    clockid_t clock{};
    return ::clock_getcpuclockid(process, &clock) == 0 ? spool::kernelTime(clock) : 0;
}

/// The copy is stuck once it has not run for as long as `patience`.
Rehearsal watch(pid_t copy, Time limit, Time patience) {
    Time used = 0;
    Time lastRan = spool::now();
    for (useconds_t pause = 200;; pause = std::min(pause * 2, 5000U)) {
        ::usleep(pause);
        int status = 0;
        if (const pid_t ended = ::waitpid(copy, &status, WNOHANG | __WALL); ended != 0)
            return {ended == copy && status == 0 ? Outcome::Passed : Outcome::Crashed, used};
        if (const Time total = processorTimeOf(copy); total > used) {
            used = total;
            lastRan = spool::now();
        }
        if (used > limit || spool::now() - lastRan > patience) break;
    }
    ::kill(copy, SIGKILL);
    while (::waitpid(copy, nullptr, __WALL) < 0 && errno == EINTR) {
    }
    return {used > limit ? Outcome::TooLong : Outcome::Stuck, used};
}

}  // namespace

Rehearsal rehearse(const std::function<void()>& step, Time limit) {
    Rehearsal total{Outcome::Stuck};
    // A lock that another thread held when the copy was made is never released in it.
    for (Time patience = kFirstPatience; total.outcome == Outcome::Stuck && patience <= kLastPatience;
         patience *= 2) {
        const pid_t copy = startCopy(step);
        const Rehearsal last = copy < 0 ? Rehearsal{} : watch(copy, limit, patience);
        total = {last.outcome, total.processorTime + last.processorTime};
    }
    return total;
}

}  // namespace lanescope::opencl::data
