#pragma once

// Makes a job's operations again, in one of as many processes as it had ranks.

#include <chrono>
#include <filesystem>
#include <functional>

#include "core/base/launcher_variables.h"
#include "core/collectives/grids.h"

namespace lanescope::collectives {

struct ReplaySettings {
    /// Nothing without a launcher.
    std::optional<PlaceInJob> place;
    std::optional<std::string> library;
    /// By default the local rank's, or with fewer devices than that, in turn.
    std::optional<std::uint64_t> device;
    std::filesystem::path rendezvous = ".";
    /// For the others to come, and for any one step.
    std::chrono::nanoseconds patience = std::chrono::minutes(2);
    /// They are timed, after one that is not.
    std::uint64_t runs = 1;
    /// Is called, on any thread, if the library hangs or fails, when it could not be left in order. It must
    /// end the process.
    std::function<void(const std::string&)> giveUp;
};

struct ReplayTimes {
    std::string library;
    /// By operation, the mean over its ranks and the runs. Those of a group have the group's. 0 if it was
    /// left out.
    std::vector<double> seconds;
    /// Likewise the part of that which is its own, by its bytes.
    std::vector<double> ownSeconds;
    /// Of one run, on the slowest rank.
    double totalSeconds = 0;
};

/// Only rank 0 gets the times. Throws Error.
std::optional<ReplayTimes> replayCollectives(const Trace& trace, const JobReport& report,
                                             const ReplaySettings& settings);

}  // namespace lanescope::collectives
