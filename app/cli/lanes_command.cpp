#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <future>
#include <iostream>
#include <mutex>
#include <thread>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/emulated_target.h"
#include "app/cli/exit_status.h"
#include "app/cli/output.h"
#include "app/cli/prompt.h"
#include "app/cli/time_option.h"
#include "core/console/console.h"
#include "core/live/live_session.h"
#include "core/replay/saved_launch.h"

namespace lanescope::cli {
namespace {

constexpr std::chrono::milliseconds kPollInterval(20);

/// Runs one command, which Ctrl+C interrupts, so that an endless kernel can be examined.
ConsoleResult executeInterruptibly(Console& console, const std::string& line) {
    sigset_t interrupt;
    sigset_t original;
    ::sigemptyset(&interrupt);
    ::sigaddset(&interrupt, SIGINT);
    ::pthread_sigmask(SIG_BLOCK, &interrupt, &original);

    std::stop_source stop;
    auto running = std::async(std::launch::async, [&] { return console.execute(line, stop.get_token()); });
    while (running.wait_for(kPollInterval) != std::future_status::ready) {
        const timespec noWait{};
        if (::sigtimedwait(&interrupt, nullptr, &noWait) == SIGINT) stop.request_stop();
    }
    ::pthread_sigmask(SIG_SETMASK, &original, nullptr);
    return running.get();
}

/// Shows results, and also those of a run in the background as soon as it stops.
class Terminal {
public:
    explicit Terminal(Console& console) : m_console(console) {}

    /// Returns whether to go on.
    bool execute(const std::string& line) {
        const std::scoped_lock lock(m_mutex);
        const ConsoleResult result = executeInterruptibly(m_console, line);
        show(result);
        return !result.quit;
    }

    std::vector<std::string> complete(std::string_view line) {
        const std::scoped_lock lock(m_mutex);
        return m_console.complete(line);
    }

    bool allSucceeded() const { return m_allSucceeded; }

private:
    void show(const ConsoleResult& result) {
        print(result.output);
        std::cerr << result.error;
        if (!result.success) m_allSucceeded = false;
    }

    void watch(const std::stop_token& done) {
        // Ctrl+C is for the thread that reads and runs commands.
        sigset_t all;
        ::sigfillset(&all);
        ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
        for (; !done.stop_requested(); std::this_thread::sleep_for(kPollInterval)) {
            const std::unique_lock lock(m_mutex, std::try_to_lock);
            try {
                if (const auto result = lock ? m_console.poll() : std::nullopt) show(*result);
            } catch (const Error&) {
                // Standard output is closed.
                m_allSucceeded = false;
            }
        }
    }

    Console& m_console;
    std::mutex m_mutex;
    std::atomic<bool> m_allSucceeded = true;
    std::jthread m_watcher{[this](const std::stop_token& done) { watch(done); }};
};

void runCommands(Terminal& terminal, const std::function<std::optional<std::string>()>& nextLine) {
    for (std::optional<std::string> line = nextLine(); line && terminal.execute(*line); line = nextLine()) {
    }
}

void runGiven(Terminal& terminal, const std::vector<std::string>& commands) {
    auto next = commands.begin();
    runCommands(terminal, [&] { return next == commands.end() ? std::nullopt : std::optional(*next++); });
}

void runScript(Terminal& terminal) {
    runCommands(terminal, []() -> std::optional<std::string> {
        // In a script, an empty line must not repeat the last command.
        for (std::string line; std::getline(std::cin >> std::ws, line);) {
            if (!line.starts_with('#')) return line;
        }
        return std::nullopt;
    });
}

std::unique_ptr<LaneSession> openLive(const LanesOptions& options) {
    if (options.launch || options.architecture || options.waveSize || options.optimises)
        throw Error(
            "--launch, --arch, --wave-size and --optimize are for a saved launch, and --debugger is for a "
            "live program.");
    LiveOptions live{options.debugger == "auto" ? "" : options.debugger.value_or(""), options.program,
                     options.cores, options.process};
    if (!options.file.empty()) live.command.insert(live.command.begin(), options.file);
    if (live.command.empty() && live.cores.empty() && !live.process)
        throw Error("Name the program after --, or give --attach or --core.");
    if (const auto timeout = parseTime(options.timeout, "--debugger-timeout")) live.patience = *timeout;
    live.log = options.log.value_or("");
    return openLiveSession(live);
}

std::unique_ptr<LaneSession> openSaved(const LanesOptions& options) {
    if (!options.cores.empty() || options.process || options.timeout || options.log)
        throw Error("A live program or a core dump needs --debugger: rocgdb, cuda-gdb or auto.");
    if (options.file.empty())
        throw Error("FILE is required: a capture or a launch's folder. See 'lanescope lanes --help'.");
    const OpenClTarget target = emulatedTarget(options.architecture, options.waveSize);
    const ChosenLaunch chosen = openLaunch(options);
    SavedLaunch saved = loadSavedLaunch(chosen.trace, chosen.number);
    if (saved.kernel.api == Api::Cuda)
        throw Error(
            "A saved CUDA launch has no lanes. Debug the program live: lanescope lanes --debugger cuda-gdb "
            "-- PROGRAM.");
    auto session =
        openLaneSession(std::move(saved), {target.architecture, target.waveSize, options.optimises}, {});
    if (!session->shape().isRecompiled && (options.architecture || options.waveSize || options.optimises))
        throw Error(
            "This launch runs the code that was recorded; --arch, --wave-size and --optimize are for OpenCL "
            "kernels that have to be recompiled.");
    return session;
}

}  // namespace

int lanes(const LanesOptions& options) {
    const auto session = options.debugger ? openLive(options) : openSaved(options);
    Console console(*session);
    const bool isInteractive = options.commands.empty() && ::isatty(STDIN_FILENO) != 0;
    if (isInteractive) print(console.greeting());
    Terminal terminal(console);
    if (isInteractive) {
        Prompt prompt("(lanes) ", [&](std::string_view line) { return terminal.complete(line); });
        runCommands(terminal, [&] { return prompt.read(); });
        return status::kFine;
    }
    options.commands.empty() ? runScript(terminal) : runGiven(terminal, options.commands);
    return terminal.allSucceeded() ? status::kFine : status::kFoundError;
}

}  // namespace lanescope::cli
