#include "tests/support/ssh_server.h"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/error.h"
#include "tests/support/process.h"

namespace lanescope::test {
namespace {

/// Returns the port that it got.
int bindToLoopback(int socket) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (::bind(socket, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size) != 0)
        throw Error("No port is free.");
    return ntohs(address.sin_port);
}

}  // namespace

SshServer::SshServer() : m_closedSocket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const int probe = ::socket(AF_INET, SOCK_STREAM, 0);
    const int port = bindToLoopback(probe);
    const int closedPort = bindToLoopback(m_closedSocket);
    const std::string folder = m_folder.path();
    for (const char* key : {"host", "user"})
        runProcess({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", m_folder / key});
    const std::string settings =
        m_folder.write("sshd_config", fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey "{0}/host"
AuthorizedKeysFile "{0}/user.pub"
PidFile "{0}/pid"
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
UsePAM {2}
SetEnv "XDG_CACHE_HOME={0}/cache 100%"
)",
                                                  folder, port, ::geteuid() == 0 ? "yes" : "no"));
    m_folder.write("ssh_config", fmt::format(R"(Host closed
Port {2}
Host *
HostName 127.0.0.1
Port {1}
IdentityFile "{0}/user"
IdentitiesOnly yes
BatchMode yes
StrictHostKeyChecking accept-new
UserKnownHostsFile "{0}/known"
LogLevel ERROR
)",
                                             folder, port, closedPort));
    namespace fs = std::filesystem;
    fs::create_directory(m_folder / "bin");
    fs::permissions(
        m_folder.write("bin/ssh",
                       fmt::format("#!/bin/sh\nexec /usr/bin/ssh -F '{}/ssh_config' \"$@\"\n", folder)),
        fs::perms::owner_all);
    // As root, sshd wants the folder that its service would make.
    if (::geteuid() == 0) fs::create_directories("/run/sshd");

    const std::string log = m_folder / "log";
    ::close(probe);
    m_server = ::fork();
    if (m_server == 0) {
        ::prctl(PR_SET_PDEATHSIG, SIGTERM);
        ::execl("/usr/sbin/sshd", "/usr/sbin/sshd", "-D", "-f", settings.c_str(), "-E", log.c_str(), nullptr);
        ::_exit(127);
    }
    // It writes that once it listens.
    while (!fs::exists(m_folder / "pid")) {
        if (::waitpid(m_server, nullptr, WNOHANG) != 0)
            throw Error("sshd did not start: " + runProcess({"cat", log}).out);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

SshServer::~SshServer() {
    ::kill(m_server, SIGTERM);
    ::waitpid(m_server, nullptr, 0);
    ::close(m_closedSocket);
}

std::string SshServer::searchPath() const {
    const char* path = std::getenv("PATH");
    return fmt::format("{}:{}", (m_folder / "bin").string(), path ? path : "");
}

}  // namespace lanescope::test
