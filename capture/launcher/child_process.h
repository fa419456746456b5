#pragma once

// Runs the user's program as if a shell had: it keeps our standard streams, process group and signal
// dispositions. Signals meant to end the job go to the program, so that we outlive it and finish its capture.

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "capture/launcher/environment.h"
#include "capture/launcher/group_witness.h"

namespace lanescope {

struct ExitStatus {
    bool signalled = false;
    /// The exit code, or the signal's number.
    int number = 0;

    int asShellStatus() const { return signalled ? 128 + number : number; }
};

/// Holds back the signals that ChildProcess passes on. Make it before any thread, which would otherwise take
/// them.
class HeldSignals {
public:
    HeldSignals();
    ~HeldSignals();
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;

    std::optional<siginfo_t> wait(std::chrono::nanoseconds timeout) const;
    const sigset_t& originalMask() const { return m_original; }

private:
    sigset_t m_held{};
    sigset_t m_original{};
};

class ChildProcess {
public:
    /// Work to do while waiting. It returns how soon it wants to be called again, and must not throw.
    using Tick = std::function<std::chrono::nanoseconds()>;

    /// Starts the program, or throws StartError.
    ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                 const Environment& environment, const HeldSignals& signals);
    /// Forks a copy of this process that exits with what `work` returns, or with 125 and the message of what
    /// it throws. Call it before starting any thread.
    ChildProcess(const std::function<int()>& work, const HeldSignals& signals);

    /// Waits for the program. A second SIGTERM kills it.
    ExitStatus wait(const Tick& tick);

    /// After wait(): waits for GPU programs that it left in the background, but not for other daemons.
    /// `announce` is called once, with their number, if there are any.
    void waitForBackgroundWork(const Tick& tick, const std::function<void(std::size_t)>& announce);

private:
    void step(std::chrono::nanoseconds timeout);
    bool hasReachedProgram(const siginfo_t& signal);
    void passOn(const siginfo_t& signal);
    void reap();

    const HeldSignals& m_signals;
    pid_t m_pid = 0;
    /// For as long as the program runs.
    std::optional<GroupWitness> m_witness;
    std::optional<ExitStatus> m_status;
    int m_terminationRequests = 0;
};

}  // namespace lanescope
