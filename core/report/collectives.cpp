#include "core/report/collectives.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/collectives/process_tracks.h"
#include "core/collectives/wording.h"
#include "core/report/cells.h"

namespace lanescope::report {
namespace {

using namespace collectives;

constexpr std::size_t kMostFaults = 10;
constexpr std::size_t kMostCurves = 8;
constexpr std::uint32_t kMapRows = 64;
constexpr std::uint32_t kMapColumns = 200;

Cell numberCell(std::uint64_t number) {
    return {std::to_string(number), static_cast<double>(number)};
}

/// Blank where the figure is not known.
Cell when(bool isKnown, Cell cell) {
    return isKnown ? std::move(cell) : Cell();
}

HeatMap heatMapOf(const Grid& grid, const std::function<std::string(std::uint32_t)>& nameRow,
                  const std::function<std::string(std::uint32_t)>& nameColumn) {
    using State = Grid::Cell::State;
    const auto& [rows, columns, height, width] = grid.window;
    HeatMap map{.greatest = grid.greatest};
    const auto firstOf = [](std::uint64_t cell, Stretch all, std::uint32_t cells) {
        return static_cast<std::uint32_t>((cell * all.count + cells - 1) / cells);
    };
    for (std::uint32_t y = 0; y < height; ++y) map.rows.push_back(nameRow(firstOf(y, rows, height)));
    for (std::uint32_t x = 0; x < width; ++x) map.columns.push_back(nameColumn(firstOf(x, columns, width)));
    for (const Grid::Cell& cell : grid.cells) {
        HeatMap::Cell& shown =
            map.cells.emplace_back(cell.value, cell.state == State::Empty, cell.state == State::Faulty);
        // A page with a tip on each of ten thousand cells would be slow.
        if (shown.isFaulty ||
            (cell.value > 0 && (grid.cells.size() < 2000 || cell.value > grid.greatest / 4)))
            shown.place = {nameRow(cell.row), nameColumn(cell.column)};
    }
    return map;
}

std::optional<HeatMap> latenessMap(const JobReport& report) {
    const Axes axes = axesOf(report, std::nullopt, false);
    if (axes.ranks.size() < 2 || axes.operations.empty()) return std::nullopt;
    const GridWindow window{{0, static_cast<std::uint32_t>(axes.ranks.size())},
                            {0, static_cast<std::uint32_t>(axes.operations.size())},
                            kMapRows,
                            kMapColumns};
    HeatMap map = heatMapOf(
        operationGrid(report, axes, Measure::Lateness, window, {}),
        [&](std::uint32_t row) { return std::to_string(report.job.ranks[axes.ranks[row]].number); },
        [&](std::uint32_t column) { return std::to_string(axes.operations[column]); });
    map.title = "Lateness";
    map.rowTitle = "Rank";
    map.columnTitle = "Operation";
    map.unit = Plot::Unit::Time;
    return map;
}

CallRef callOfLastRank(const JobReport& report, std::uint32_t operation) {
    const std::span<const CallRef> calls = report.job.callsOf(report.job.operations[operation]);
    const auto last = std::ranges::find(calls, report.study.operations[operation].lastRank, &CallRef::rank);
    return last != calls.end() ? *last : calls.front();
}

std::string titleOf(const BandwidthClass& it) {
    return it.kind == Kind::Send ? "Send and Recv"
                                 : fmt::format("{}, {}", toText(it.kind), formatCount(it.ranks, "rank"));
}

}  // namespace

Link linkTo(const Trace& trace, const Job& job, CallRef ref) {
    const Call& call = job.call(ref);
    Link link{.event = call.event()};
    if (const std::optional<PlacedEvent> event = trace.event(call.event()))
        link.range = {event->start, event->end};
    if (!call.hasKernelTimes()) return link;
    const Time shift = job.clocks[job.ranks[ref.rank].clock].fit.offsetAt(call.start);
    link.range = {std::min(link.range.begin, call.start - shift), call.end - shift};
    return link;
}

Section jobSection(const JobReport& report) {
    using Style = Paragraph::Style;
    Section section{"Collectives"};
    const auto say = [&](std::string text, Style style) {
        if (!text.empty()) section.blocks.emplace_back(Paragraph{std::move(text), style});
    };
    if (!report.job.ranks.empty()) say(describeJob(report), Style::Lead);
    const std::vector<Fault>& faults = report.faults.list;
    for (const Fault& fault : std::span(faults).first(std::min(faults.size(), kMostFaults)))
        say((fault.isNote ? "Note: " : "") + fault.message, fault.isNote ? Style::Note : Style::Warning);
    if (faults.size() > kMostFaults)
        say(fmt::format("'lanescope check' lists {} more.", faults.size() - kMostFaults), Style::Note);
    for (std::string& sentence : describeStragglers(report)) say(std::move(sentence), Style::Warning);
    if (std::optional<HeatMap> map = latenessMap(report)) section.blocks.emplace_back(std::move(*map));
    for (const std::string& caveat : report.job.caveats) say(caveat, Style::Note);
    say(describeBasis(report.study), Style::Note);
    if (report.study.hasArrivals) say(describeClocks(report.job), Style::Note);
    return section;
}

Section rankSection(const Trace& trace, const JobReport& report) {
    const auto& [job, faults, study] = report;
    Table table{.columns = {{"Rank"},
                            textColumn("Host"),
                            minorColumn("Process"),
                            {"Calls"},
                            {"Times late"},
                            {"Delay"},
                            {"Waiting"},
                            {"Transfer"},
                            {"Hidden"},
                            textColumn("While late, it was")}};
    table.columns[1].isMinor = job.clocks.size() < 2;
    for (const std::uint32_t index : axesOf(report, std::nullopt, true).ranks) {
        if (!hasRoom(table)) continue;
        const Rank& rank = job.ranks[index];
        const RankTime& time = study.ranks[index];
        const bool isCompared = time.arrivals > 0 && job.ranks.size() > 1;
        const bool hasKernels = time.communicating > 0;
        table.rows.push_back(
            {{numberCell(rank.number), textCell(hostOf(trace, rank.process)),
              numberCell(static_cast<std::uint64_t>(trace.track(rank.process).number)),
              countCell(rank.calls.size()), when(isCompared, countCell(time.timesLate)),
              when(isCompared, timeCell(time.delay)), when(hasKernels && isCompared, timeCell(time.waiting)),
              when(hasKernels, timeCell(time.transfer)),
              when(hasKernels, shareCell(static_cast<double>(time.overlapped) /
                                         static_cast<double>(std::max<Time>(time.communicating, 1)))),
              textCell(describeCauses(time))},
             time.worst ? std::optional(linkTo(trace, job, *time.worst)) : std::nullopt});
    }
    return {"Ranks", {std::move(table)}};
}

Section operationSection(const Trace& trace, const JobReport& report) {
    const auto& [job, faults, study] = report;
    std::vector<std::uint32_t> order = axesOf(report, std::nullopt, false).operations;
    const auto costOf = [&study = study](std::uint32_t index) {
        const OperationTime& time = study.operations[index];
        return std::pair(time.hasKernels()                         ? time.waiting + time.transfer()
                         : study.hasKernels || !time.hasArrivals() ? 0
                                                                   : time.last - time.typical,
                         ~index);
    };
    const auto shown = order.begin() + static_cast<std::ptrdiff_t>(std::min(order.size(), kMostRows));
    std::ranges::partial_sort(order, shown, std::greater(), costOf);

    Table table{.columns = {{"Operation"},
                            textColumn("Call"),
                            minorColumn("Communicator"),
                            minorColumn("At"),
                            {"Waiting"},
                            {"Transfer"},
                            {"Last rank"},
                            {"Late by"},
                            minorColumn("Algorithm"),
                            {"Bus"}},
                .omitted = static_cast<std::size_t>(order.end() - shown)};
    for (const std::uint32_t index : std::span(order.begin(), shown)) {
        const Operation& operation = job.operations[index];
        const OperationTime& time = study.operations[index];
        const CallRef lead = job.leadOf(operation);
        const Rates rates = ratesOf(job, study, index).value_or(Rates{0, 1});
        const bool isCompared = time.hasArrivals() && operation.callCount > 1;
        const Time since = time.hasArrivals() ? time.first - trace.span().begin : 0;
        table.rows.push_back(
            {{numberCell(index), textCell(describe(job, operation)), numberCell(operation.communicator),
              when(time.hasArrivals(), {formatTime(since, 1000), static_cast<double>(since)}),
              when(time.hasKernels() && isCompared, timeCell(time.waiting)),
              when(time.hasKernels(), timeCell(time.transfer())),
              when(isCompared, numberCell(job.ranks[time.lastRank].number)),
              when(isCompared, timeCell(isCompared ? time.last - time.typical : 0)),
              when(rates.bytes > 0, rateCell(rates.bytes / rates.seconds)),
              when(rates.bytes > 0,
                   rateCell(rates.bytes / rates.seconds *
                            busFactor(job.call(lead).kind, job.communicators[operation.communicator].size)))},
             linkTo(trace, job, callOfLastRank(report, index))});
    }
    return {"Operations", {std::move(table)}};
}

Section bandwidthSection(const Trace& trace, const JobReport& report) {
    Section section{"Bandwidth of collectives"};
    if (report.study.bandwidth.empty())
        return {section.title,
                {note("It needs the sizes of operations and the times of their kernels, and the trace lacks "
                      "one or both.")}};
    Plot plot{.title = "Bus bandwidth by message size",
              .style = Plot::Style::Points,
              .xUnit = Plot::Unit::Size,
              .yUnit = Plot::Unit::Rate};
    Table table{.columns = {textColumn("Operation"),
                            {"Size"},
                            {"Count"},
                            {"Transfer"},
                            {"Algorithm"},
                            {"Bus"},
                            {"Best bus"}}};
    for (const BandwidthClass& it : report.study.bandwidth) {
        const std::string title = titleOf(it);
        if ((plot.curves.empty() || plot.curves.back().name != title) && plot.curves.size() < kMostCurves)
            plot.curves.push_back({title, seriesRgb(plot.curves.size())});
        if (plot.curves.back().name == title) {
            plot.curves.back().x.push_back(it.meanBytes());
            plot.curves.back().y.push_back(it.busRate());
        }
        if (!hasRoom(table)) continue;
        table.rows.push_back(
            {{textCell(title), bytesCell(static_cast<std::uint64_t>(std::min(it.meanBytes(), 1e19))),
              countCell(it.count),
              timeCell(static_cast<Time>(it.seconds * 1e9 / static_cast<double>(it.count))),
              rateCell(it.algorithmRate()), rateCell(it.busRate()),
              rateCell(it.best * busFactor(it.kind, it.ranks))},
             linkTo(trace, report.job, callOfLastRank(report, it.example))});
    }
    section.blocks = {std::move(plot), std::move(table)};
    if (report.job.ranks.size() < report.job.size)
        section.blocks.emplace_back(
            note("Waiting for the ranks without data counts as transfer, so these rates are lower bounds."));
    return section;
}

Section trafficSection(const JobReport& report) {
    const Traffic& traffic = report.study.traffic;
    const auto nameOf = [&](std::uint32_t place) { return std::to_string(place * traffic.ranksPerSide); };
    HeatMap map = heatMapOf(trafficGrid(traffic, {{0, traffic.side}, {0, traffic.side}, kMapRows, kMapRows}),
                            nameOf, nameOf);
    Section section{"Traffic between ranks"};
    if (map.greatest <= 0) return {section.title, {note("No rank has data for another that is known.")}};
    map.title = "Bytes";
    map.rowTitle = "Sender";
    map.columnTitle = "Receiver";
    map.unit = Plot::Unit::Bytes;

    std::vector<std::pair<double, std::size_t>> pairs;
    for (std::size_t index = 0; index < traffic.bytes.size(); ++index) {
        if (traffic.bytes[index] > 0) pairs.emplace_back(-traffic.bytes[index], index);
    }
    const auto shown = pairs.begin() + static_cast<std::ptrdiff_t>(std::min(pairs.size(), kMostRows));
    std::ranges::partial_sort(pairs, shown);
    Table table{.columns = {{"Sender"}, {"Receiver"}, {"Bytes"}},
                .omitted = static_cast<std::size_t>(pairs.end() - shown)};
    for (const auto& [bytes, index] : std::span(pairs.begin(), shown)) {
        table.rows.push_back({{numberCell(index / traffic.side * traffic.ranksPerSide),
                               numberCell(index % traffic.side * traffic.ranksPerSide),
                               bytesCell(static_cast<std::uint64_t>(std::min(-bytes, 1e19)))}});
    }
    section.blocks = {
        std::move(map), std::move(table),
        note("These are the bytes that each rank has for each other. The library chooses the routes.")};
    return section;
}

Section communicatorSection(const JobReport& report) {
    const Job& job = report.job;
    std::vector<std::uint64_t> counts(job.communicators.size());
    for (const Operation& operation : job.operations) ++counts[operation.communicator];
    Table table{.columns = {{"Communicator"},
                            textColumn("Name"),
                            {"Size"},
                            textColumn("Ranks"),
                            {"Operations"},
                            textColumn("Id")}};
    for (std::uint32_t index = 0; index < job.communicators.size(); ++index) {
        const Communicator& it = job.communicators[index];
        if (!hasRoom(table)) continue;
        table.rows.push_back(
            {{numberCell(index), textCell(it.name), countCell(it.size), textCell(membersOf(job, index)),
              countCell(counts[index]), when(it.id != 0, textCell(fmt::format("{:#018x}", it.id)))}});
    }
    Section section{"Communicators", {std::move(table)}};
    if (job.clocks.size() < 2 || !report.study.hasArrivals) return section;
    Table clocks{.columns = {textColumn("Clock"), {"Correction"}, {"To within"}, {"Drift"}, {"Collectives"}}};
    for (const Clock& clock : job.clocks) {
        if (!hasRoom(clocks)) continue;
        const bool isFitted = clock.samples > 0;
        clocks.rows.push_back(
            {{textCell(clock.name),
              when(isFitted, {(clock.correction < 0 ? "−" : "+") + formatDuration(std::abs(clock.correction)),
                              static_cast<double>(clock.correction)}),
              when(isFitted, timeCell(clock.uncertainty.value_or(0))),
              when(clock.fit.drift != 0,
                   {fmt::format("{:+.1f} ppm", clock.fit.drift * 1e6), clock.fit.drift}),
              when(isFitted, countCell(clock.samples))}});
    }
    section.blocks.emplace_back(note(describeClocks(job)));
    section.blocks.emplace_back(std::move(clocks));
    return section;
}

std::vector<Section> collectiveSections(const Trace& trace, const JobReport& report) {
    if (report.job.ranks.empty())
        return report.job.caveats.empty() ? std::vector<Section>() : std::vector{jobSection(report)};
    return {jobSection(report),
            rankSection(trace, report),
            operationSection(trace, report),
            bandwidthSection(trace, report),
            trafficSection(report),
            communicatorSection(report)};
}

}  // namespace lanescope::report
