#include "core/base/tool.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/strings.h"
#include "core/base/unique_fd.h"

namespace lanescope {
namespace {

constexpr std::size_t kMaxOutput = 1 << 20;

bool canRun(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

pid_t start(const std::vector<std::string>& words, int output, bool isPartner = false) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    isPartner ? ::posix_spawn_file_actions_adddup2(&actions, output, STDIN_FILENO)
              : ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t none;
    ::sigemptyset(&none);
    ::posix_spawnattr_setsigmask(&attributes, &none);
    ::posix_spawnattr_setflags(&attributes, isPartner ? POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK : 0);
    pid_t child = 0;
    const int error = ::posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Error("Cannot run '" + words[0] + "': " + describeErrno(error) + '.');
    return child;
}

}  // namespace

std::optional<std::filesystem::path> findTool(const std::vector<std::string>& names) {
    const char* variable = std::getenv("PATH");
    for (const std::string& name : names) {
        if (contains(name, "/") && canRun(name)) return std::filesystem::absolute(name);
        for (std::string_view folders = variable && !contains(name, "/") ? variable : ""; !folders.empty();) {
            // Not the working folder, which may hold what came with a stranger's capture.
            std::filesystem::path path = std::filesystem::path(takeUpTo(folders, ':')) / name;
            if (path.is_absolute() && canRun(path)) return path;
        }
    }
    return std::nullopt;
}

int startPartner(const std::vector<std::string>& words, int channel) {
    return start(words, channel, true);
}

ToolResult runTool(const std::vector<std::string>& words, const std::filesystem::path& folder,
                   const std::stop_token& stop) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw Error("Cannot run '" + words.at(0) + "': " + describeErrno(errno) + '.');
    const UniqueFd reading(ends[0]);
    // Before glibc 2.29, posix_spawn cannot change the folder. The shell does not read its arguments as code.
    std::vector<std::string> inFolder{"/bin/sh", "-c", R"(cd "$0" && exec "$@")",
                                      std::filesystem::absolute(folder)};
    inFolder.insert(inFolder.end(), words.begin(), words.end());
    const pid_t child = start(inFolder, UniqueFd(ends[1]).get());

    ToolResult result;
    {
        const std::stop_callback ending(stop, [child] { ::kill(child, SIGTERM); });
        std::array<char, 4096> piece{};
        for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
            count = ::read(reading.get(), piece.data(), piece.size());
            if (count > 0 && result.output.size() < kMaxOutput)
                result.output.append(piece.data(), static_cast<std::size_t>(count));
        }
    }
    int status = -1;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (stop.stop_requested()) throw Cancelled();
    result.succeeded = status == 0;
    return result;
}

}  // namespace lanescope
