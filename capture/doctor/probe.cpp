#include "capture/doctor/probe.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/unique_fd.h"

namespace lanescope {

std::optional<std::string> inChildProcess(const std::function<std::string()>& probe) {
    constexpr unsigned kProbeSeconds = 120;
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) throw Error(fmt::format("Cannot make a pipe: {}.", describeErrno(errno)));
    const UniqueFd reader(ends[0]);
    UniqueFd writer(ends[1]);
    const pid_t child = ::fork();
    if (child < 0) throw Error(fmt::format("Cannot start a process: {}.", describeErrno(errno)));
    if (child == 0) {
        ::alarm(kProbeSeconds);
        ::dup2(STDERR_FILENO, STDOUT_FILENO);
        const std::string answer = probe();
        ::_exit(::write(writer.get(), answer.data(), answer.size()) < 0 ? 1 : 0);
    }
    writer = UniqueFd();
    std::string answer;
    std::array<char, 256> piece{};
    for (ssize_t got = 0; (got = ::read(reader.get(), piece.data(), piece.size())) > 0;)
        answer.append(piece.data(), got);
    int status = 0;
    if (::waitpid(child, &status, 0) < 0 || status != 0) return std::nullopt;
    return answer;
}

}  // namespace lanescope
