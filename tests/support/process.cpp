#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <ostream>
#include <system_error>

#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

std::vector<std::string> environmentWith(const std::vector<std::string>& changes) {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable; ++variable) variables.emplace_back(*variable);
    for (const std::string& change : changes) {
        const std::size_t equals = change.find('=');
        const std::string prefix = change.substr(0, equals) + '=';
        std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(prefix); });
        if (equals != std::string::npos) variables.push_back(change);
    }
    return variables;
}

std::vector<char*> pointersTo(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const ProcessResult& result) {
    return stream << "status " << result.status << "\n--- stdout\n"
                  << result.out << "--- stderr\n"
                  << result.err;
}

ProcessResult runProcess(const std::vector<std::string>& command, const ProcessOptions& options) {
    const ScratchFolder streams;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, streams.write("in", options.input).c_str(),
                                     O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.write("err", "").c_str(), O_WRONLY, 0);
    if (!options.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

    const std::vector<std::string> environment = environmentWith(options.environment);
    pid_t child = 0;
    const int error = posix_spawnp(&child, command.at(0).c_str(), &actions, nullptr,
                                   pointersTo(command).data(), pointersTo(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);

    int status = 0;
    while (::waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "waitpid");
    }
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), streams.read("out"),
            streams.read("err")};
}

ProcessResult runLanescope(std::vector<std::string> arguments, ProcessOptions options) {
    arguments.insert(arguments.begin(), buildPath("bin/lanescope"));
    options.environment.insert(options.environment.begin(), "LANESCOPE_EMULATOR_STRICT=1");
    return runProcess(arguments, options);
}

}  // namespace lanescope::test
