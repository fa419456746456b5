#include "capture/remote/channel.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "capture/launcher/environment.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/tool.h"

namespace lanescope::remote {
namespace {

// For the signal handler.
std::atomic<int> signalSocket = -1;
std::atomic<bool> passesSignals = false;

void onSignal(int) {
    const int savedErrno = errno;
    constexpr std::string_view kStop = "stop\n";
    if (passesSignals)
        ::send(signalSocket, kStop.data(), kStop.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    else
        ::shutdown(signalSocket, SHUT_RDWR);
    errno = savedErrno;
}

void handleSignals(void (*handler)(int)) {
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, handler);
}

}  // namespace

Channel::Channel(const std::vector<std::string>& command) {
    const std::optional<std::filesystem::path> program = findTool({command.at(0)});
    if (!program) throw Error("Recording on another machine needs ssh; install openssh-client.");
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error("Cannot start " + command[0] + ": " + describeErrno(errno) + '.');
    m_socket = UniqueFd(ends[0]);
    const UniqueFd theirs(ends[1]);
    const std::vector<char*> arguments = execArray(command);

    m_child = ::fork();
    if (m_child < 0) throw Error("Cannot start " + command[0] + ": " + describeErrno(errno) + '.');
    if (m_child == 0) {
        // ssh stays at the terminal, to ask for a password. It must outlive Ctrl+C, to bring the capture
        // back.
        std::signal(SIGINT, SIG_IGN);
        for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::dup2(theirs.get(), stream);
        ::execv(program->c_str(), arguments.data());
        ::_exit(127);
    }
    signalSocket = m_socket.get();
    passSignalsOn(false);
    handleSignals(onSignal);
}

Channel::~Channel() {
    if (m_child > 0) ::kill(m_child, SIGTERM);
    close();
    handleSignals(SIG_DFL);
}

void Channel::passSignalsOn(bool passes) {
    passesSignals = passes;
}

void Channel::close() {
    ::shutdown(m_socket.get(), SHUT_WR);
    while (m_child > 0 && ::waitpid(m_child, nullptr, 0) < 0 && errno == EINTR) {
    }
    m_child = 0;
}

void Channel::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::send(m_socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return;
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

bool Channel::fill() {
    std::array<char, 1 << 16> piece;
    ssize_t count = 0;
    while ((count = ::read(m_socket.get(), piece.data(), piece.size())) < 0 && errno == EINTR) {
    }
    if (count > 0) m_pending.append(piece.data(), static_cast<std::size_t>(count));
    return count > 0;
}

std::optional<std::string> Channel::nextMessage(const std::string& mark) {
    const auto passOn = [&](std::size_t count) {
        std::fwrite(m_pending.data(), 1, count, stdout);
        std::fflush(stdout);
        m_pending.erase(0, count);
    };
    do {
        if (const std::size_t start = m_pending.find(mark); start != std::string::npos) {
            passOn(start);
            const std::size_t end = m_pending.find('\n');
            if (end == std::string::npos) continue;
            std::string message = m_pending.substr(mark.size(), end - mark.size());
            m_pending.erase(0, end + 1);
            return message;
        }
        // Only what may be the start of a mark has to wait.
        const std::size_t last = m_pending.rfind(mark.front());
        passOn(last != std::string::npos && mark.starts_with(std::string_view(m_pending).substr(last))
                   ? last
                   : m_pending.size());
    } while (fill());
    passOn(m_pending.size());
    return std::nullopt;
}

std::string Channel::take(std::size_t most) {
    if (m_pending.empty()) fill();
    std::string bytes = m_pending.substr(0, most);
    m_pending.erase(0, bytes.size());
    return bytes;
}

}  // namespace lanescope::remote
