#pragma once

// What the console remembers between commands, and where a command's words go.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "core/console/console.h"
#include "core/console/value.h"

namespace lanescope::console {

/// Source lines that `list` showed. Both ends are included.
struct Listing {
    std::string file;
    std::int64_t first = 0;
    std::int64_t last = 0;
};

struct Context {
    explicit Context(LaneSession& debugged) : session(debugged) {}

    /// Adds a line to the command's output.
    void say(std::string_view line) { result.output.append(line).push_back('\n'); }
    /// Adds a line to the command's standard error.
    void complain(std::string_view line) { result.error.append(line).push_back('\n'); }

    WaveInfo selectedWave() const { return session.wave(session.selectedThread()); }

    LaneSession& session;

    // Of the command that is running
    ConsoleResult result;
    std::stop_token stop;
    /// What an empty line runs. A command that should be repeated sets it.
    std::string repeatedLine;

    /// $1 is the first.
    std::vector<Value> history;
    PrintOptions printOptions;
    /// Forgotten at each stop, so that `list` starts from there again.
    std::optional<Listing> listing;

    // By breakpoint number
    std::set<std::uint32_t> temporaryBreakpoints;
    std::map<std::uint32_t, std::uint64_t> hitsToIgnore;
    /// The breakpoint that ended the last run, or 0.
    std::uint32_t stoppedAtBreakpoint = 0;
};

}  // namespace lanescope::console
