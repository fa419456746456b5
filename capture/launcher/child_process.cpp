#include "capture/launcher/child_process.h"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <thread>
#include <utility>

#include "capture/launcher/descendants.h"
#include "capture/launcher/program_path.h"
#include "core/base/files.h"

namespace lanescope {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long a process left in the background gets to load a GPU runtime before it is taken for a daemon.
constexpr auto kBackgroundGrace = 1s;
constexpr std::chrono::nanoseconds kBackgroundScanInterval = 50ms;
/// `timeout` sends its signal to us, and at once to the whole group. That is one request.
constexpr auto kEchoTime = 50ms;

bool isIgnored(int signal) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    return action.sa_handler == SIG_IGN;
}

void swallowEcho(int signal) {
    std::this_thread::sleep_for(kEchoTime);
    sigset_t only;
    ::sigemptyset(&only);
    ::sigaddset(&only, signal);
    const timespec noWait{};
    ::sigtimedwait(&only, nullptr, &noWait);
}

void signalDescendants(int signal) {
    for (const pid_t process : livingDescendants()) ::kill(process, signal);
}

}  // namespace

HeldSignals::HeldSignals() {
    ::sigemptyset(&m_held);
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) {
        if (!isIgnored(signal)) ::sigaddset(&m_held, signal);
    }
    // A closed pipe or a file size limit must cost a failed write, not the capture.
    ::sigaddset(&m_held, SIGPIPE);
    ::sigaddset(&m_held, SIGXFSZ);
    // Were it ignored, the system would discard the program's exit status.
    std::signal(SIGCHLD, SIG_DFL);
    ::sigaddset(&m_held, SIGCHLD);
    ::pthread_sigmask(SIG_BLOCK, &m_held, &m_original);
}

HeldSignals::~HeldSignals() {
    // These came for a program that has ended, and must not replace its status with ours.
    while (wait(0ns)) {
    }
    ::pthread_sigmask(SIG_SETMASK, &m_original, nullptr);
}

std::optional<siginfo_t> HeldSignals::wait(std::chrono::nanoseconds timeout) const {
    const timespec limit{timeout / 1s, (timeout % 1s).count()};
    siginfo_t info{};
    if (::sigtimedwait(&m_held, &info, &limit) < 0) return std::nullopt;
    return info;
}

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                           const Environment& environment, const HeldSignals& signals)
    : m_signals(signals) {
    // Orphans come to us rather than to init, so that waitForBackgroundWork can find them.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &signals.originalMask());
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error = ::posix_spawn(&m_pid, program.c_str(), nullptr, &attributes,
                                    execArray(arguments).data(), execArray(environment.entries()).data());
    ::posix_spawnattr_destroy(&attributes);
    if (error != 0) throw startFailure(program, error);
    m_witness.emplace();
}

ChildProcess::ChildProcess(const std::function<int()>& work, const HeldSignals& signals)
    : m_signals(signals), m_pid(::fork()) {
    if (m_pid < 0) throw Error("Cannot start a process: " + describeErrno(errno) + '.');
    if (m_pid > 0) return;
    ::pthread_sigmask(SIG_SETMASK, &signals.originalMask(), nullptr);
    try {
        ::_exit(work());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    ::_exit(125);
}

ExitStatus ChildProcess::wait(const Tick& tick) {
    while (!m_status) step(tick());
    m_witness.reset();
    return *m_status;
}

void ChildProcess::waitForBackgroundWork(const Tick& tick, const std::function<void(std::size_t)>& announce) {
    // A script that was told to stop seldom tells its own children.
    if (m_terminationRequests > 0) signalDescendants(SIGTERM);

    bool announced = false;
    for (auto lastSeen = Clock::now(); Clock::now() - lastSeen < kBackgroundGrace;) {
        const std::vector<pid_t> processes = livingDescendants();
        if (processes.empty()) return;
        if (const auto working = std::ranges::count_if(processes, usesGpuRuntime); working > 0) {
            if (!std::exchange(announced, true)) announce(static_cast<std::size_t>(working));
            lastSeen = Clock::now();
        }
        const auto nextScan = Clock::now() + kBackgroundScanInterval;
        while (Clock::now() < nextScan) step(std::min(tick(), kBackgroundScanInterval));
    }
}

void ChildProcess::step(std::chrono::nanoseconds timeout) {
    const std::optional<siginfo_t> signal = m_signals.wait(timeout);
    if (!signal || signal->si_signo == SIGPIPE || signal->si_signo == SIGXFSZ) return;
    if (signal->si_signo == SIGCHLD) {
        reap();
    } else {
        passOn(*signal);
    }
}

bool ChildProcess::hasReachedProgram(const siginfo_t& signal) {
    const bool wentToGroup = m_witness && m_witness->takeSighting(signal.si_signo);
    const bool wasTyped = signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP;
    return wasTyped || (wentToGroup && ::getpgid(m_pid) == ::getpgrp());
}

void ChildProcess::passOn(const siginfo_t& signal) {
    if (signal.si_signo != SIGUSR1 && signal.si_signo != SIGUSR2) swallowEcho(signal.si_signo);
    if (signal.si_signo == SIGTERM && ++m_terminationRequests > 1) {
        signalDescendants(SIGKILL);
    } else if (m_status) {
        // Shells make background jobs ignore SIGINT and SIGQUIT.
        signalDescendants(signal.si_signo == SIGINT || signal.si_signo == SIGQUIT ? SIGTERM
                                                                                  : signal.si_signo);
    } else if (!hasReachedProgram(signal)) {
        ::kill(m_pid, signal.si_signo);
    }
}

void ChildProcess::reap() {
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
        if (ended != m_pid) continue;
        m_status =
            WIFSIGNALED(status) ? ExitStatus{true, WTERMSIG(status)} : ExitStatus{false, WEXITSTATUS(status)};
    }
}

}  // namespace lanescope
