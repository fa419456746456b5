#include "widgets/collectives/job_grids.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/collectives/wording.h"
#include "widgets/common/plain_text.h"

namespace lanescope {
namespace {

using namespace collectives;

QString describeCell(const JobReport& report, std::uint32_t operation, std::uint32_t rank) {
    const Job& job = report.job;
    const OperationTime& time = report.study.operations[operation];
    QStringList lines{displayText(fmt::format("Rank {} in operation {}, {}", job.ranks[rank].number,
                                              operation, titleOf(job, job.operations[operation])))};
    if (const std::optional<CallRef> ref = callIn(job, operation, rank)) {
        const Call& call = job.call(*ref);
        lines << displayText(describe(job, *ref));
        if (time.hasArrivals()) lines << displayText("Late by " + formatDuration(time.latenessOf(call)));
        if (time.hasKernels())
            lines << displayText(fmt::format("Waiting {}, transfer {}", formatDuration(time.waitingOf(call)),
                                             formatDuration(time.transferOf(call))));
    }
    for (const Fault& fault : report.faults.list) {
        if (fault.operation == operation && fault.rank == rank) lines << displayText(fault.message);
    }
    return lines.join('\n');
}

}  // namespace

std::optional<CallRef> callIn(const Job& job, std::uint32_t operation, std::uint32_t rank) {
    const std::span<const CallRef> calls = job.callsOf(job.operations[operation]);
    const auto found = std::ranges::find(calls, rank, &CallRef::rank);
    return found != calls.end() ? std::optional(*found) : std::nullopt;
}

GridSource operationSource(const SharedJob& report, const std::shared_ptr<const Axes>& axes,
                           Measure measure) {
    GridSource source{
        .makeGrid =
            [=](GridWindow window, const std::stop_token& stop) {
                return operationGrid(*report, *axes, measure, window, stop);
            },
        .rows = static_cast<std::uint32_t>(axes->ranks.size()),
        .columns = static_cast<std::uint32_t>(axes->operations.size()),
        .rowTitle = "Rank",
        .columnTitle = "Operation",
        .valueTitle = measure == Measure::Lateness  ? "Lateness"
                      : measure == Measure::Waiting ? "Waiting"
                                                    : "Transfer",
        .nameRow =
            [=](std::uint32_t row) { return QString::number(report->job.ranks[axes->ranks[row]].number); },
        .nameColumn = [=](std::uint32_t column) { return QString::number(axes->operations[column]); },
        .formatValue = [](double value) { return displayText(formatDuration(static_cast<Time>(value))); },
        .describe =
            [=](const Grid::Cell& cell) {
                return describeCell(*report, axes->operations[cell.column], axes->ranks[cell.row]);
            }};
    if (!report->study.hasKernels) return source;
    source.barOf = [=](std::uint32_t column) {
        const OperationTime& time = report->study.operations[axes->operations[column]];
        return GridSource::Bar{static_cast<double>(time.waiting), static_cast<double>(time.transfer())};
    };
    return source;
}

GridSource trafficSource(const SharedJob& report) {
    const Traffic& traffic = report->study.traffic;
    const auto nameOf = [each = traffic.ranksPerSide](std::uint32_t place) {
        return QString::number(place * each);
    };
    const auto bytesOf = [](double value) {
        return displayText(formatBytes(static_cast<std::uint64_t>(std::min(value, 1e19))));
    };
    return {
        .makeGrid = [report](GridWindow window,
                             const std::stop_token&) { return trafficGrid(report->study.traffic, window); },
        .rows = traffic.side,
        .columns = traffic.side,
        .rowTitle = "From",
        .columnTitle = "To rank",
        .valueTitle = "Bytes",
        .nameRow = nameOf,
        .nameColumn = nameOf,
        .formatValue = bytesOf,
        .describe =
            [=](const Grid::Cell& cell) {
                return QString("Rank %1 has %2 for rank %3")
                    .arg(nameOf(cell.row), bytesOf(cell.value), nameOf(cell.column));
            }};
}

}  // namespace lanescope
