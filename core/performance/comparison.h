#pragma once

// How two runs differ in their kernels' times, and in their settings.

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/performance/work.h"
#include "core/trace/trace.h"

namespace lanescope {

/// The timed launches of one kernel in one run.
struct KernelRun {
    std::uint64_t count = 0;
    Time total = 0;
    /// The longest launch, and what it needed.
    EventId example;
    Time exampleDuration = -1;
    KernelNeeds needs;

    double mean() const { return shareOf(total, count); }
};

struct KernelChange {
    /// Same: the change is within the noise.
    enum class Verdict : std::uint8_t { Slower, Faster, Came, Went, Same };

    std::string name;
    KernelRun before;
    KernelRun after;
    Verdict verdict = Verdict::Same;
    /// Of the time of a launch: 0.1 is 10% slower. Outliers such as a first launch do not sway it.
    double change = 0;
    /// The change that chance would explain. Absent if there are too few launches to measure it.
    std::optional<double> noise;
    /// The time that the later run gained by this kernel, without what is noise.
    double effect = 0;
};

/// "slower", "faster", "came", "went" or "same".
std::string_view toText(KernelChange::Verdict verdict);

struct SettingChange {
    std::string name;
    /// Absent where that run does not have it.
    std::optional<std::string> before;
    std::optional<std::string> after;
};

struct Comparison {
    /// Sums over all devices.
    struct Totals {
        std::uint64_t kernels = 0;
        Time kernelTime = 0;
        Time copyTime = 0;
        /// From the first device work to the last.
        Time active = 0;
    };

    Totals before;
    Totals after;
    /// What got slower first, and within each verdict the greatest effect first.
    std::vector<KernelChange> kernels;
    /// Of all kernel time: the sum of the effects, as a share of the earlier run's.
    double change = 0;
    std::vector<SettingChange> settings;
    std::vector<std::string> caveats;
};

/// `range` is of the later run. Of the earlier, the same times from its start count. Throws Error or
/// Cancelled.
Comparison compareRuns(const Trace& before, const Trace& after, TimeRange range = {},
                       const std::stop_token& stop = {}, const Progress::Listener& listener = {});

/// A sentence for each kernel that is slower by more than `share`, and one if all kernel time is.
std::vector<std::string> regressionsOver(const Comparison& comparison, double share);

}  // namespace lanescope
