#pragma once

// Compares ways of running one program. A machine's speed drifts, so each run is set against the bare run of
// its own round, and the result is the median over the rounds.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/overhead/measured_run.h"

namespace lanescope {

template <class Number>
Number median(std::vector<Number> numbers) {
    std::ranges::sort(numbers);
    return (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2;
}

/// One way of running the program, with a run for each round.
struct Series {
    std::string name;
    std::vector<RunFigures> runs;
};

struct ComparedSeries {
    std::string name;
    double ns = 0;
    double addedNs = 0;
    double ratio = 1;
    double lowestRatio = 1;
    double highestRatio = 1;
    /// Medians, but for `lost` and `untimed`, which are those of the worst run.
    RunFigures typical;
};

struct Comparison {
    /// The times are those that the program printed. Otherwise they are of the whole command.
    bool reportedByProgram = false;
    std::vector<ComparedSeries> series;
};

/// The first series is the bare program. All have the same number of runs, and at least one.
Comparison compare(std::span<const Series> all);

/// What one call of clock_gettime takes here, as a yardstick that carries over to other machines.
double clockReadNs();

}  // namespace lanescope
