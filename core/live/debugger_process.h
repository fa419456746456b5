#pragma once

#include <chrono>
#include <fstream>
#include <stop_token>

#include "core/base/error.h"
#include "core/base/unique_fd.h"
#include "core/live/live_session.h"
#include "core/live/mi_record.h"

namespace lanescope::live {

/// The debugger has died or hung. Every later call throws it again.
class DebuggerLost : public Error {
public:
    using Error::Error;
};

/// A debugger that speaks MI, and the terminal on which it runs the program.
class DebuggerProcess {
public:
    struct Reply {
        MiValue results;
        /// What it would have shown at its own prompt.
        std::string text;
    };

    /// `abandon` ends any wait for it at once, with Cancelled. Throws Error.
    DebuggerProcess(const std::vector<std::string>& words, const LiveOptions& options,
                    std::stop_token abandon);
    ~DebuggerProcess();
    DebuggerProcess(const DebuggerProcess&) = delete;
    DebuggerProcess& operator=(const DebuggerProcess&) = delete;

    /// These throw the debugger's own error as an Error.
    Reply ask(const std::string& command);
    std::string askConsole(const std::string& command);
    /// Nothing where it answers with an error.
    std::optional<Reply> tryAsking(const std::string& command);
    /// For a command that runs the program. It returns the results of *stopped. `stop` interrupts the
    /// program.
    MiValue run(const std::string& command, const std::stop_token& stop);

    const std::string& name() const { return m_name; }
    const std::string& terminalPath() const { return m_terminalPath; }
    /// What the program has written since the last call.
    std::string takeOutput();
    /// The last that the debugger said beside its answers.
    std::string lastComplaint() const;

private:
    using Clock = std::chrono::steady_clock;

    void openTerminal();
    void readTerminal();
    /// Nothing if no whole line comes within a moment.
    std::optional<MiRecord> read();
    void receive();
    void requireSignOfLife(const std::string& command);
    [[noreturn]] void lose(const std::string& how);
    /// Returns its status.
    int end(std::chrono::milliseconds grace);

    std::string m_name;
    std::chrono::duration<double> m_patience;
    std::stop_token m_abandon;
    std::ofstream m_log;
    UniqueFd m_socket;
    UniqueFd m_terminal;
    /// Held open, so that the terminal outlasts each run of the program.
    UniqueFd m_programsEnd;
    std::string m_terminalPath;
    pid_t m_child = 0;

    std::string m_received;
    std::size_t m_consumed = 0;
    Clock::time_point m_lastHeard;
    std::uint64_t m_token = 0;
    std::optional<MiValue> m_stopped;
    std::string m_output;
    std::string m_complaint;
    std::string m_loss;
};

}  // namespace lanescope::live
