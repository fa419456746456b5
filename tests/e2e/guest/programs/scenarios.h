#pragma once

// What programs do that makes life hard for a recorder, written once for every API. The file that includes
// this defines the functions of `gpu`.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>
#include <vector>

#include "tests/support/scenario.h"

namespace gpu {

/// Launches the kernel mark0 to mark3, whose one argument is `value`.
void launch(int value, int kernel = 0);
void wait();
/// One call that does next to nothing.
void query();
/// One call that fails. Gives its code.
int fail();
void* allocate(std::size_t bytes);
void release(void* memory);
/// Sets `isAboutTo`, and makes a call that never returns.
void hang(std::atomic<bool>& isAboutTo);

}  // namespace gpu

namespace scenarios {

inline int number() {
    return static_cast<int>(std::strtol(parameter, nullptr, 10));
}

/// The launches have the values from `first` on.
inline void launchAndWait(int count, int first = 0) {
    for (int i = 0; i < count; ++i) gpu::launch(first + i);
    gpu::wait();
}

/// Runs a command of the shell's, and says whether it succeeded.
inline bool succeeds(const std::string& command) {
    return std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor)
}

inline void await(const std::string& command) {
    while (!succeeds(command)) ::usleep(20'000);
}

/// Waits until the collector has stored this many kernels.
inline void awaitStored(int kernels) {
    await(R"("$LANESCOPE" summary --json "$CAPTURE.partial" | grep -q '"kernels": )" +
          std::to_string(kernels) + ",'");
}

inline void die() {
    launchAndWait(50);
    // PoCL's compiler handles the first SIGSEGV, and counts on the fault to come again.
    while (number() != 0) std::raise(number());
    ::_exit(3);
}

inline void dieAmidCalls() {
    launchAndWait(1);
    for (int i = 0; i < 10'000; ++i) gpu::query();
    std::raise(SIGKILL);
}

/// The first launches are in the partial file, and the others at most in the spool.
inline void killGroup() {
    launchAndWait(20);
    awaitStored(20);
    ::kill(::getppid(), SIGSTOP);
    launchAndWait(30, 20);
    ::kill(0, SIGKILL);
}

/// The collector is this program's parent.
inline void killCollector() {
    launchAndWait(20);
    awaitStored(20);
    const pid_t collector = ::getppid();
    ::kill(collector, SIGKILL);
    while (::getppid() == collector) ::usleep(1000);
    launchAndWait(30, 20);
}

inline void requireSuccessOf(pid_t child) {
    int status = -1;
    ::waitpid(child, &status, 0);
    REQUIRE(status == 0);
}

inline void forkWorkers() {
    launchAndWait(2);
    for (int i = 0; i < 4; ++i) {
        int status = 0;
        const pid_t worker = ::fork();
        if (worker == 0) {
            for (;;) ::pause();
        }
        ::kill(worker, SIGTERM);
        ::waitpid(worker, &status, 0);
        REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    }
    const pid_t worker = ::fork();
    if (worker == 0) std::exit(0);
    requireSuccessOf(worker);
    launchAndWait(3, 2);
}

/// Its fork handlers are set before its first call. One drains the GPU, and the other names the child.
inline void forkHandlers() {
    // The runtime may fork too.
    static thread_local bool isOwnFork = false;
    ::pthread_atfork(
        [] {
            if (!std::exchange(isOwnFork, false)) return;
            gpu::release(gpu::allocate(64));
            gpu::launch(1, 1);
            gpu::wait();
        },
        nullptr, [] { ::pthread_setname_np(::pthread_self(), "child"); });
    launchAndWait(1);
    isOwnFork = true;
    ::alarm(60);
    const pid_t child = ::fork();
    if (child == 0) ::_exit(0);
    requireSuccessOf(child);
    launchAndWait(1, 2);
}

/// Sandboxes and crash reporters make children in this way, which runs no fork handler.
inline void cloneAndName() {
    launchAndWait(1);
    const auto child = static_cast<pid_t>(::syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
    if (child == 0) ::_exit(::prctl(PR_SET_NAME, "sandbox"));
    requireSuccessOf(child);
}

/// Sends four signals to its whole group, and reports how many it got.
inline void signalGroup() {
    static std::atomic<int> received = 0;
    static std::atomic<bool> isAnswered = false;
    // The parent passes this one on, once it has dealt with those that it took before.
    std::signal(SIGUSR2, [](int) { isAnswered = true; });
    const auto awaitParent = [] {
        await("! grep -q '^ShdPnd:.*[1-9a-f]' /proc/" + std::to_string(::getppid()) + "/status");
        ::kill(::getppid(), SIGUSR2);
        while (!isAnswered.exchange(false)) ::usleep(1000);
    };
    awaitParent();
    for (const int signal : {SIGHUP, SIGHUP, SIGUSR1, SIGTERM}) {
        std::signal(signal, [](int) { ++received; });
        ::kill(0, signal);
        awaitParent();
    }
    report("received", received);
}

/// A child that is forked before the runtime starts may use it.
inline void forkFirst() {
    const pid_t child = ::fork();
    launchAndWait(child == 0 ? 2 : 3);
    if (child != 0) ::waitpid(child, nullptr, 0);
}

inline void named() {
    gpu::launch(2, number());
    gpu::wait();
}

inline void exec() {
    launchAndWait(2);
    ::execl("/proc/self/exe", "again", "named", "1", nullptr);
}

/// Thread N makes 5000 + N queries, and launches 10 kernels with the value N. Odd ones get their names last.
inline void threads() {
    std::vector<std::thread> all;
    all.reserve(8);
    for (int n = 0; n < 8; ++n) {
        all.emplace_back([n] {
            const std::string name = "worker " + std::to_string(n);
            if (n % 2 == 0) ::pthread_setname_np(::pthread_self(), name.c_str());
            for (int i = 0; i < 5000 + n; ++i) {
                gpu::query();
                if (i < 10) gpu::launch(n);
            }
            if (n % 2 == 1) ::pthread_setname_np(::pthread_self(), name.c_str());
        });
    }
    for (std::thread& thread : all) thread.join();
    gpu::wait();
}

/// The main thread is inside its call once it sleeps or, if the runtime spins, has run for a while.
inline void hang() {
    launchAndWait(1);
    clockid_t clock{};
    ::pthread_getcpuclockid(::pthread_self(), &clock);
    std::atomic<bool> isAboutTo = false;
    std::thread killer([&] {
        const auto milliseconds = [clock] {
            timespec time{};
            ::clock_gettime(clock, &time);
            return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
        };
        while (!isAboutTo) ::usleep(1000);
        for (const auto start = milliseconds(); milliseconds() < start + 100; ::usleep(1000)) {
            std::string status;
            std::getline(std::ifstream("/proc/self/stat"), status);
            if (status.find(") S ") != std::string::npos) break;
        }
        std::raise(SIGKILL);
    });
    gpu::hang(isAboutTo);
}

/// No file may grow, so new threads get no chunk.
inline void noRoom() {
    launchAndWait(1);
    const rlimit limit{4096, 4096};
    CHECK(::setrlimit(RLIMIT_FSIZE, &limit));
    threads();
}

/// A child makes 1000 calls while it can open no file, and then as many as the parameter says.
inline void noDescriptors() {
    launchAndWait(1);
    const pid_t child = ::fork();
    if (child != 0) return requireSuccessOf(child);
    rlimit usual{};
    ::getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit none{0, usual.rlim_max};
    CHECK(::setrlimit(RLIMIT_NOFILE, &none));
    for (int i = 0; i < 1000; ++i) gpu::query();
    CHECK(::setrlimit(RLIMIT_NOFILE, &usual));
    for (int i = 0; i < number(); ++i) gpu::query();
    ::_exit(0);
}

/// Fills the disk of the folder that the parameter names, and goes on.
inline void fillDisk() {
    launchAndWait(20);
    awaitStored(20);
    REQUIRE(!succeeds(std::string("cat /dev/zero 2>/dev/null >") + parameter + "/filler"));
    for (int i = 0; i < 1'000'000; ++i) gpu::query();
    launchAndWait(3000, 20);
    report("finished", 1ULL);
}

/// Prints what a program can see of its own state.
inline void introspect() {
    launchAndWait(1);
    errno = EDOM;
    for (int i = 0; i < 100'000; ++i) gpu::query();
    report("errno", errno);
    report("code", static_cast<unsigned>(gpu::fail()));
    report("descriptor", ::open("/dev/null", O_RDONLY));
    report("children", ::waitpid(-1, nullptr, WNOHANG | __WALL) + 1);
    std::ifstream status("/proc/thread-self/status");
    for (std::string line; std::getline(status, line);) {
        for (const char* key : {"SigBlk", "SigIgn", "Umask"}) {
            if (line.rfind(key, 0) == 0) std::puts(line.c_str());
        }
    }
    for (int signal = 1; signal < SIGSYS; ++signal) {
        struct sigaction action{};
        ::sigaction(signal, nullptr, &action);
        if (action.sa_handler != SIG_DFL) report("handled", signal);
    }
    std::fputs("to standard error\n", stderr);
    std::exit(7);
}

/// Sets a tuning variable as programs do, before its first call, and then runs the parameter in a shell.
inline void runShell() {
    ::setenv("NCCL_ALGO", "Ring", 1);
    launchAndWait(1);
    REQUIRE(succeeds(parameter));
}

/// Launches 0 to 9, then 10 to 19, then 20 to 29, with the parameter run in a shell before each but the first
/// ten. It finds 1 or 2 in $STEP. Each step allocates as many KiB as its number plus one.
inline void threeSteps() {
    void* first = nullptr;
    for (int step = 0; step < 3; ++step) {
        if (step > 0) await("STEP=" + std::to_string(step) + "; " + parameter);
        void* memory = gpu::allocate(std::size_t{1024} * (step + 1));
        if (step == 0) first = memory;
        if (step == 1) gpu::release(first);
        for (int i = 0; i < 10; ++i) gpu::launch(10 * step + i);
    }
    gpu::wait();
}

/// Launches the values 0 to 5, the odd ones inside a range of the ROCTX library that the parameter names.
inline void ranges() {
    void* roctx = dlopen(parameter, RTLD_NOW);
    const auto push = reinterpret_cast<int (*)(const char*)>(dlsym(roctx, "roctxRangePushA"));
    const auto pop = reinterpret_cast<int (*)()>(dlsym(roctx, "roctxRangePop"));
    for (int i = 0; i < 6; ++i) {
        push(i % 2 == 0 ? "even" : "odd");
        gpu::launch(i);
        pop();
    }
    gpu::wait();
}

inline int run(int argc, char** argv) {
    return runScenario(argc, argv,
                       {{"die", die},
                        {"die-amid-calls", dieAmidCalls},
                        {"kill-group", killGroup},
                        {"kill-collector", killCollector},
                        {"fork-workers", forkWorkers},
                        {"fork-first", forkFirst},
                        {"fork-handlers", forkHandlers},
                        {"clone-and-name", cloneAndName},
                        {"signal-group", signalGroup},
                        {"no-descriptors", noDescriptors},
                        {"named", named},
                        {"exec", exec},
                        {"threads", threads},
                        {"hang", hang},
                        {"no-room", noRoom},
                        {"fill-disk", fillDisk},
                        {"introspect", introspect},
                        {"run-shell", runShell},
                        {"ranges", ranges},
                        {"three-steps", threeSteps}});
}

}  // namespace scenarios
