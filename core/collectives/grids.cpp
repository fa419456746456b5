#include "core/collectives/grids.h"

#include <algorithm>
#include <numeric>

#include "core/base/progress.h"

namespace lanescope::collectives {
namespace {

using State = Grid::Cell::State;

Grid emptyGrid(GridWindow window) {
    window.height = std::min(window.height, window.rows.count);
    window.width = std::min(window.width, window.columns.count);
    return {window, std::vector<Grid::Cell>(std::size_t{window.height} * window.width)};
}

void put(Grid& grid, const Grid::Cell& cell) {
    const auto& [rows, columns, height, width] = grid.window;
    if (cell.row - rows.first >= rows.count || cell.column - columns.first >= columns.count ||
        grid.cells.empty())
        return;
    const std::uint64_t y = std::uint64_t{cell.row - rows.first} * height / rows.count;
    const std::uint64_t x = std::uint64_t{cell.column - columns.first} * width / columns.count;
    Grid::Cell& known = grid.cells[y * width + x];
    if (std::pair(cell.state, cell.value) > std::pair(known.state, known.value)) known = cell;
    grid.greatest = std::max(grid.greatest, cell.value);
}

std::optional<Time> measureOf(const OperationTime& time, const Call& call, Measure measure) {
    if (measure == Measure::Lateness)
        return time.hasArrivals() ? std::optional(time.latenessOf(call)) : std::nullopt;
    if (!time.hasKernels()) return std::nullopt;
    return measure == Measure::Waiting ? time.waitingOf(call) : time.transferOf(call);
}

}  // namespace

JobReport examineJob(const Trace& trace, TimeRange range, const Progress& progress) {
    JobReport report{readJob(trace, progress.part(0, 0.7))};
    report.faults = findFaults(trace, report.job, progress.part(0.7, 0.8));
    report.study = studyJob(trace, report.job, range, progress.part(0.8, 1));
    return report;
}

Axes axesOf(const JobReport& report, std::optional<std::uint32_t> communicator, bool latestFirst) {
    const Job& job = report.job;
    Axes axes;
    for (std::uint32_t index = 0; index < job.operations.size(); ++index) {
        if (report.study.operations[index].isInRange &&
            (!communicator || job.operations[index].communicator == *communicator))
            axes.operations.push_back(index);
    }
    for (std::uint32_t index = 0; index < job.ranks.size(); ++index) {
        const std::vector<Member>& members = job.ranks[index].members;
        if (!communicator ||
            std::ranges::find(members, *communicator, &Member::communicator) != members.end())
            axes.ranks.push_back(index);
    }
    if (latestFirst)
        std::ranges::stable_sort(axes.ranks, std::greater(),
                                 [&](std::uint32_t rank) { return report.study.ranks[rank].delay; });
    return axes;
}

Grid operationGrid(const JobReport& report, const Axes& axes, Measure measure, GridWindow window,
                   const std::stop_token& stop) {
    const Job& job = report.job;
    Grid grid = emptyGrid(window);
    std::vector<std::uint32_t> rows(job.ranks.size(), kNone);
    for (std::uint32_t row = 0; const std::uint32_t rank : axes.ranks) rows[rank] = row++;

    for (std::uint32_t column = window.columns.first; column - window.columns.first < window.columns.count;
         ++column) {
        if (stop.stop_requested()) throw Cancelled();
        const std::uint32_t operation = axes.operations[column];
        for (const CallRef ref : job.callsOf(job.operations[operation])) {
            if (rows[ref.rank] - window.rows.first >= window.rows.count) continue;
            const std::optional<Time> value =
                measureOf(report.study.operations[operation], job.call(ref), measure);
            put(grid, {static_cast<double>(value.value_or(0)), rows[ref.rank], column,
                       value ? State::Measured : State::Unmeasured});
        }
    }
    for (const Fault& fault : report.faults.list) {
        const auto column = std::ranges::lower_bound(axes.operations, fault.operation.value_or(kNone));
        if (!fault.isNote && column != axes.operations.end() && *column == fault.operation)
            put(grid, {0, rows[fault.rank], static_cast<std::uint32_t>(column - axes.operations.begin()),
                       State::Faulty});
    }
    return grid;
}

Grid trafficGrid(const Traffic& traffic, GridWindow window) {
    Grid grid = emptyGrid(window);
    for (std::uint32_t row = window.rows.first; row - window.rows.first < window.rows.count; ++row) {
        for (std::uint32_t column = window.columns.first;
             column - window.columns.first < window.columns.count; ++column) {
            if (const double bytes = traffic.at(row, column); bytes > 0)
                put(grid, {bytes, row, column, State::Measured});
        }
    }
    return grid;
}

}  // namespace lanescope::collectives
