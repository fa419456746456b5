#pragma once

// The lane console: ROCgdb's commands over a LaneSession, which it borrows and whose threading rule it
// shares.

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/lanes/lane_session.h"

namespace lanescope {

namespace console {
struct Context;
}

/// Both texts are safe for a terminal, and end in a newline unless they are empty.
struct ConsoleResult {
    std::string output;
    /// Belongs on standard error, after `output`.
    std::string error;
    /// False after an error, and when the kernel faulted.
    bool success = true;
    bool quit = false;
};

class Console {
public:
    explicit Console(LaneSession& session);
    ~Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;

    /// What to show before the first prompt: the launch, and where its first wave stands.
    std::string greeting() const;

    /// Runs one command. An empty line repeats the last step or continue. `stop` interrupts it.
    ConsoleResult execute(std::string_view line, const std::stop_token& stop = {});

    /// After "continue&", the session is not the caller's until this is false again.
    bool isRunning() const;
    /// What there is to say if such a run has stopped. It does not wait.
    std::optional<ConsoleResult> poll();

    /// The words that can finish the last word of `line`.
    std::vector<std::string> complete(std::string_view line) const;

private:
    std::unique_ptr<console::Context> m_context;
};

}  // namespace lanescope
