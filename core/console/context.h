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

namespace lanescope::console {

class BackgroundRun;

/// Source lines that `list` showed. Both ends are included.
struct Listing {
    std::string file;
    std::int64_t first = 0;
    std::int64_t last = 0;
};

/// What was selected when a motion began.
struct Departure {
    WaveInfo wave;
    std::uint32_t lane = 0;
};

struct Context {
    explicit Context(LaneSession& debugged);
    ~Context();

    /// Adds a line to the command's output.
    void say(std::string_view line) { result.output.append(line).push_back('\n'); }
    /// Adds a line to the command's standard error.
    void complain(std::string_view line) { result.error.append(line).push_back('\n'); }

    LaneFocus focus() const;
    /// While the launch runs in the background, its used lanes are running.
    WaveInfo wave(ThreadNumber thread) const;
    WaveInfo selectedWave() const { return wave(session.selectedThread()); }
    /// The same, or Error if it has ended.
    WaveInfo liveWave() const;
    /// Throws Error unless the expression gives one integer.
    std::int64_t number(std::string_view expression) const;
    /// Throws Cancelled after Ctrl+C.
    void checkInterrupt() const;

    LaneSession& session;
    /// It is paused while a command runs.
    std::unique_ptr<BackgroundRun> background;
    Departure departure;

    // Of the command that is running
    ConsoleResult result;
    std::stop_token stop;
    /// What an empty line runs. A command that should be repeated sets it.
    std::string repeatedLine;
    /// That of `lane apply`, which may be an unused one.
    std::optional<std::uint32_t> appliedLane;
    /// How many commands apply this one.
    unsigned depth = 0;

    PrintOptions printOptions;
    Examination examination;
    /// The arguments of each `display`, by its number.
    std::map<std::uint64_t, std::string> displays;
    std::uint64_t lastDisplay = 0;
    /// Forgotten at each stop, so that `list` starts from there again.
    std::optional<Listing> listing;

    // By breakpoint number
    std::set<std::uint32_t> temporaryBreakpoints;
    std::map<std::uint32_t, std::uint64_t> hitsToIgnore;
    /// The breakpoint that ended the last run, or 0.
    std::uint32_t stoppedAtBreakpoint = 0;
};

}  // namespace lanescope::console
