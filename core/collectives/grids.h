#pragma once

// Ranks against operations, and senders against receivers, folded to fit a picture. A cell shows the greatest
// of all that it stands for, so that one late rank in a thousand stays in sight.

#include <stop_token>

#include "core/collectives/faults.h"
#include "core/collectives/study.h"

namespace lanescope::collectives {

/// All that is worked out about a job.
struct JobReport {
    Job job;
    Faults faults;
    Study study;
};
/// Throws Error or Cancelled.
JobReport examineJob(const Trace& trace, TimeRange range, const Progress& progress);

/// From `first` up to, but without, `first + count`.
struct Stretch {
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    friend bool operator==(const Stretch&, const Stretch&) = default;
};

struct GridWindow {
    Stretch rows;
    Stretch columns;
    /// The most cells that there is room for.
    std::uint32_t height = 1;
    std::uint32_t width = 1;
};

struct Grid {
    struct Cell {
        enum class State : std::uint8_t { Empty, Unmeasured, Measured, Faulty };

        double value = 0;
        /// The row and column that it shows.
        std::uint32_t row = 0;
        std::uint32_t column = 0;
        State state = State::Empty;
    };

    /// With the height and the width that it has.
    GridWindow window;
    /// By row.
    std::vector<Cell> cells;
    double greatest = 0;

    const Cell& at(std::uint32_t y, std::uint32_t x) const {
        return cells[std::size_t{y} * window.width + x];
    }
};

enum class Measure : std::uint8_t { Lateness, Waiting, Transfer };

/// Which ranks and operations are shown, in which order.
struct Axes {
    /// In Job::ranks and Job::operations.
    std::vector<std::uint32_t> ranks;
    std::vector<std::uint32_t> operations;
};
/// Of one communicator, or of all. With `latestFirst`, the ranks go by their delays.
Axes axesOf(const JobReport& report, std::optional<std::uint32_t> communicator, bool latestFirst);

/// Values are in nanoseconds. Throws Cancelled.
Grid operationGrid(const JobReport& report, const Axes& axes, Measure measure, GridWindow window,
                   const std::stop_token& stop);
/// Rows and columns are those of the Traffic, and values are in bytes.
Grid trafficGrid(const Traffic& traffic, GridWindow window);

}  // namespace lanescope::collectives
