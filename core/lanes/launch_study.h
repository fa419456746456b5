#pragma once

// What only a whole run can tell. It makes runs of its own, so any thread may use it while the session goes
// on.

#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope {

struct ExecutionCount {
    /// By a wave with an active lane. Of a line: that of its most executed instruction.
    std::uint64_t executions = 0;
    /// Summed over all executions.
    std::uint64_t activeLanes = 0;
    std::uint64_t usedLanes = 0;

    double activeShare() const {
        return usedLanes == 0 ? 0 : static_cast<double>(activeLanes) / static_cast<double>(usedLanes);
    }
};

/// One line's accesses of one kind. Without line information, one instruction's.
struct AccessSummary {
    CodePlace place;
    bool isLds = false;
    bool isWrite = false;
    /// One for each wave that made the access.
    std::uint64_t requests = 0;
    /// Cache lines touched, or LDS cycles taken; and the fewest that the same bytes could take.
    std::uint64_t cost = 0;
    std::uint64_t idealCost = 0;

    /// "saxpy.hip:12", "global load", and "uncoalesced, 16.0 times" or nothing.
    std::string where() const;
    std::string_view kind() const;
    std::string verdict() const;
};

struct LaunchProfile {
    /// By device address.
    std::map<std::uint64_t, ExecutionCount> instructions;
    /// By file, then line.
    std::map<std::string, std::map<std::uint32_t, ExecutionCount>> lines;
    /// The most wasteful first.
    std::vector<AccessSummary> accesses;
    std::uint32_t cacheLineSize = 0;
    /// The waves that started. All of them ended, if it is complete.
    std::uint64_t waves = 0;
    bool isComplete = false;

    /// Sentences on what the costs are, and how much of the launch they cover.
    std::string caption() const;
};

/// Which lanes were active at each step of one wave.
struct WavePath {
    struct Stretch {
        std::uint64_t firstStep = 0;
        std::uint64_t activeLanes = 0;
    };

    ThreadNumber thread = 0;
    std::vector<Stretch> stretches;
    std::uint64_t steps = 0;
    /// False if the wave goes on after them.
    bool isComplete = false;
};

/// In instructions: a few seconds' worth.
inline constexpr std::uint64_t kUsualProfileLength = 50'000'000;

class LaunchStudy {
public:
    virtual ~LaunchStudy() = default;

    // These end at a fault, and throw Cancelled.

    virtual LaunchProfile profile(std::uint64_t mostInstructions, const std::stop_token& stop) const = 0;
    /// Other waves run only as far as this one has to wait for them.
    virtual WavePath pathOf(ThreadNumber thread, std::uint64_t mostSteps,
                            const std::stop_token& stop) const = 0;
};

}  // namespace lanescope
