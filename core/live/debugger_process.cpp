#include "core/live/debugger_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>

#include <array>
#include <csignal>
#include <thread>

#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/base/tool.h"

namespace lanescope::live {
namespace {

using namespace std::chrono_literals;

constexpr int kMomentMs = 20;
constexpr std::size_t kLongestLine = 256 << 20;
constexpr std::size_t kMostOutput = 16 << 20;
constexpr std::size_t kLongestComplaint = 300;

}  // namespace

DebuggerProcess::DebuggerProcess(const std::vector<std::string>& words, const LiveOptions& options,
                                 std::stop_token abandon)
    : m_name(std::filesystem::path(words.at(0)).filename()),
      m_patience(options.patience),
      m_abandon(std::move(abandon)) {
    if (!options.log.empty()) m_log.open(options.log);
    if (!options.log.empty() && !m_log)
        throw Error(fmt::format("Cannot write '{}': {}.", options.log.string(), describeErrno(errno)));
    openTerminal();
    // Unlike a pipe, a socket can be written to without a signal if the debugger has gone.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error(fmt::format("Cannot start {}: {}.", m_name, describeErrno(errno)));
    m_socket = UniqueFd(ends[0]);
    m_child = startPartner(words, UniqueFd(ends[1]).get());
}

DebuggerProcess::~DebuggerProcess() {
    // At the end of its input it ends a program that it started, and lets go of one that it attached to.
    ::shutdown(m_socket.get(), SHUT_WR);
    end(3s);
}

void DebuggerProcess::openTerminal() {
    m_terminal = UniqueFd(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
    std::array<char, 128> path{};
    if (!m_terminal || ::grantpt(m_terminal.get()) != 0 || ::unlockpt(m_terminal.get()) != 0 ||
        ::ptsname_r(m_terminal.get(), path.data(), path.size()) != 0)
        throw Error(fmt::format("No terminal could be opened for the program: {}.", describeErrno(errno)));
    m_terminalPath = path.data();
    m_programsEnd = UniqueFd(::open(path.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
    termios settings{};
    if (::tcgetattr(m_programsEnd.get(), &settings) != 0) return;
    // Its output is passed on as it is, and its input is always at its end.
    ::cfmakeraw(&settings);
    settings.c_cc[VMIN] = 0;
    ::tcsetattr(m_programsEnd.get(), TCSANOW, &settings);
}

int DebuggerProcess::end(std::chrono::milliseconds grace) {
    int status = 0;
    for (const auto deadline = Clock::now() + grace; m_child != 0; std::this_thread::sleep_for(2ms)) {
        std::array<char, 4096> discarded{};
        ::recv(m_socket.get(), discarded.data(), discarded.size(), MSG_DONTWAIT);
        const bool isLate = Clock::now() >= deadline;
        if (isLate) ::kill(-m_child, SIGKILL);
        if (::waitpid(m_child, &status, isLate ? 0 : WNOHANG) != 0) m_child = 0;
    }
    return status;
}

void DebuggerProcess::lose(const std::string& how) {
    end(0ms);
    m_loss = fmt::format("{} {}", m_name, how);
    throw DebuggerLost(m_loss);
}

std::string DebuggerProcess::lastComplaint() const {
    return elided(trimmed(m_complaint), kLongestComplaint);
}

void DebuggerProcess::readTerminal() {
    std::array<char, 1 << 16> piece{};
    const ssize_t count = ::read(m_terminal.get(), piece.data(), piece.size());
    if (count > 0) m_output.append(piece.data(), static_cast<std::size_t>(count));
    if (m_output.size() > kMostOutput) m_output.replace(0, kMostOutput / 2, "[Earlier output was dropped]\n");
}

std::string DebuggerProcess::takeOutput() {
    for (std::size_t before = SIZE_MAX; m_output.size() != before && m_output.size() < kMostOutput / 2;) {
        before = m_output.size();
        readTerminal();
    }
    return std::exchange(m_output, {});
}

void DebuggerProcess::receive() {
    std::array<pollfd, 2> sources{{{m_socket.get(), POLLIN, 0}, {m_terminal.get(), POLLIN, 0}}};
    if (::poll(sources.data(), sources.size(), kMomentMs) <= 0) {
        // The program may hold the socket open after the debugger has gone.
        siginfo_t ending{};
        if (::waitid(P_PID, static_cast<id_t>(m_child), &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            ending.si_pid == 0)
            return;
    } else if (sources[0].revents == 0) {
        return readTerminal();
    }
    std::array<char, 1 << 16> piece{};
    const ssize_t count = ::recv(m_socket.get(), piece.data(), piece.size(), MSG_DONTWAIT);
    if (count <= 0) {
        const int status = end(1s);
        const std::string how = WIFSIGNALED(status)
                                    ? fmt::format("was ended by signal {}", WTERMSIG(status))
                                    : fmt::format("exited with status {}", WEXITSTATUS(status));
        lose(fmt::format("{}, and the session is over.{}{}", how,
                         m_complaint.empty() ? "" : " It last said: ", lastComplaint()));
    }
    m_lastHeard = Clock::now();
    m_received.erase(0, std::exchange(m_consumed, 0));
    m_received.append(piece.data(), static_cast<std::size_t>(count));
    if (m_received.size() > kLongestLine) lose("sent a line that is too long, and was ended.");
}

std::optional<MiRecord> DebuggerProcess::read() {
    if (m_abandon.stop_requested()) throw Cancelled();
    const std::size_t lineEnd = m_received.find('\n', m_consumed);
    if (lineEnd == std::string::npos) {
        receive();
        return std::nullopt;
    }
    const std::string_view line =
        trimmed(std::string_view(m_received).substr(m_consumed, lineEnd - m_consumed));
    m_consumed = lineEnd + 1;
    if (m_log.is_open()) m_log << line << '\n' << std::flush;
    MiRecord record = parseMiRecord(line);
    if (record.kind == '*' && record.value.text == "stopped") m_stopped = record.value;
    if (record.kind == '&' && !trimmed(record.value.text).empty()) m_complaint = record.value.text;
    if (record.kind == '@') m_output += record.value.text;
    return record;
}

void DebuggerProcess::requireSignOfLife(const std::string& command) {
    if (Clock::now() - m_lastHeard > m_patience)
        lose(fmt::format(
            "did not answer '{}' within {:g} s, and was ended. If it is only slow, raise --debugger-timeout.",
            elided(command, 60), m_patience.count()));
}

DebuggerProcess::Reply DebuggerProcess::ask(const std::string& command) {
    if (!m_loss.empty()) throw DebuggerLost(m_loss);
    const std::string line = fmt::format("{}{}\n", ++m_token, command);
    if (m_log.is_open()) m_log << "> " << line << std::flush;
    m_lastHeard = Clock::now();
    Reply reply;
    for (std::string_view unsent = line;;) {
        const ssize_t count = unsent.empty() ? 0
                                             : ::send(m_socket.get(), unsent.data(), unsent.size(),
                                                      MSG_NOSIGNAL | MSG_DONTWAIT);
        unsent.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
        std::optional<MiRecord> record = read();
        if (!record) requireSignOfLife(command);
        if (record && record->kind == '~' && reply.text.size() < kLongestLine)
            reply.text += record->value.text;
        if (!record || record->kind != '^' || record->token != m_token) continue;
        if (record->value.text == "error") throw Error(record->value["msg"].text);
        reply.results = std::move(record->value);
        return reply;
    }
}

std::string DebuggerProcess::askConsole(const std::string& command) {
    return ask("-interpreter-exec console " + quoteForMi(command)).text;
}

std::optional<DebuggerProcess::Reply> DebuggerProcess::tryAsking(const std::string& command) {
    try {
        return ask(command);
    } catch (const DebuggerLost&) {
        throw;
    } catch (const Error&) {
        return std::nullopt;
    }
}

MiValue DebuggerProcess::run(const std::string& command, const std::stop_token& stop) {
    const std::string interrupt = "-exec-interrupt";
    m_stopped.reset();
    ask(command);
    for (bool isInterrupted = false; !m_stopped;) {
        if (stop.stop_requested() && !std::exchange(isInterrupted, true)) {
            tryAsking(interrupt);
        } else if (const std::optional<MiRecord> record = read(); !record) {
            if (isInterrupted) requireSignOfLife(interrupt);
        } else if (record->kind == '^' && record->value.text == "error") {
            // It can still fail after it has said that the program runs.
            throw Error(record->value["msg"].text);
        }
    }
    return *std::exchange(m_stopped, std::nullopt);
}

}  // namespace lanescope::live
