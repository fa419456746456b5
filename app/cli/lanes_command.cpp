#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <future>
#include <iostream>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/output.h"
#include "app/cli/prompt.h"
#include "core/console/console.h"

namespace lanescope::cli {
namespace {

/// Runs one command, which Ctrl+C interrupts, so that an endless kernel can be examined.
ConsoleResult executeInterruptibly(Console& console, const std::string& line) {
    sigset_t interrupt;
    sigset_t original;
    ::sigemptyset(&interrupt);
    ::sigaddset(&interrupt, SIGINT);
    ::pthread_sigmask(SIG_BLOCK, &interrupt, &original);

    std::stop_source stop;
    auto running = std::async(std::launch::async, [&] { return console.execute(line, stop.get_token()); });
    while (running.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        const timespec noWait{};
        if (::sigtimedwait(&interrupt, nullptr, &noWait) == SIGINT) stop.request_stop();
    }
    ::pthread_sigmask(SIG_SETMASK, &original, nullptr);
    return running.get();
}

/// Runs commands until they run out or one quits, and returns whether all succeeded.
bool runCommands(Console& console, const std::function<std::optional<std::string>()>& nextLine) {
    bool allSucceeded = true;
    while (const std::optional<std::string> line = nextLine()) {
        const ConsoleResult result = executeInterruptibly(console, *line);
        print(result.output);
        std::cerr << result.error;
        allSucceeded &= result.success;
        if (result.quit) break;
    }
    return allSucceeded;
}

bool runGiven(Console& console, const std::vector<std::string>& commands) {
    auto next = commands.begin();
    return runCommands(console,
                       [&] { return next == commands.end() ? std::nullopt : std::optional(*next++); });
}

bool runScript(Console& console) {
    return runCommands(console, []() -> std::optional<std::string> {
        // In a script, an empty line must not repeat the last command.
        for (std::string line; std::getline(std::cin >> std::ws, line);) {
            if (!line.starts_with('#')) return line;
        }
        return std::nullopt;
    });
}

}  // namespace

int lanes(const LanesOptions& options) {
    const ChosenLaunch chosen = openLaunch(options);
    const auto session = openLaneSession(chosen.trace, chosen.number);
    Console console(*session);

    if (options.commands.empty() && ::isatty(STDIN_FILENO)) {
        print(console.greeting());
        Prompt prompt("(lanes) ", [&](std::string_view line) { return console.complete(line); });
        runCommands(console, [&] { return prompt.read(); });
        return status::kFine;
    }
    const bool succeeded =
        options.commands.empty() ? runScript(console) : runGiven(console, options.commands);
    return succeeded ? status::kFine : status::kFoundError;
}

}  // namespace lanescope::cli
