#include "capture/launcher/group_witness.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>

#include "capture/launcher/environment.h"

namespace lanescope {
namespace {

std::uint64_t pendingSignals(pid_t process) {
    constexpr std::string_view kKey = "ShdPnd:";
    std::ifstream status(fmt::format("/proc/{}/status", process));
    for (std::string line; std::getline(status, line);) {
        if (line.starts_with(kKey)) return std::strtoull(&line[kKey.size()], nullptr, 16);
    }
    return 0;
}

}  // namespace

void GroupWitness::start() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
    const UniqueFd input(ends[0]);
    m_lifeline = UniqueFd(ends[1]);

    sigset_t all;
    ::sigfillset(&all);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setsigmask(&attributes, &all);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    // Signals that are sent by name must miss it. So it is no copy of ourselves, and is not called cat.
    ::posix_spawn_file_actions_addopen(&actions, 3, "/bin/cat", O_RDONLY, 0);
    if (::posix_spawn(&m_pid, "/proc/self/fd/3", &actions, &attributes, execArray({"cat"}).data(),
                      execArray({}).data()) != 0) {
        m_pid = 0;
    }
    ::posix_spawn_file_actions_destroy(&actions);
    ::posix_spawnattr_destroy(&attributes);
}

void GroupWitness::stop() {
    // If it was killed and reaped, its number may be another's by now.
    if (m_pid != 0 && ::waitpid(m_pid, nullptr, WNOHANG) == 0) {
        ::kill(m_pid, SIGKILL);
        ::waitpid(m_pid, nullptr, 0);
    }
    m_pid = 0;
}

bool GroupWitness::takeSighting(int signal) {
    const std::uint64_t bit = std::uint64_t{1} << (signal - 1);
    if (const std::uint64_t pending = m_pid != 0 ? pendingSignals(m_pid) : 0; (pending & bit) != 0) {
        m_sightings |= pending;
        // Only a new one can see the same signal again.
        stop();
        start();
    }
    return (std::exchange(m_sightings, m_sightings & ~bit) & bit) != 0;
}

}  // namespace lanescope
