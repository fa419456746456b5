#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/performance/work_tracks.h"
#include "core/report/cells.h"
#include "core/report/sections.h"

namespace lanescope::report {
namespace {

using Unit = Plot::Unit;

/// Of as many devices or processes.
constexpr std::size_t kMostPlots = 8;

std::string sentenceCase(std::string_view words) {
    std::string text(words);
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

Cell knownCell(std::uint32_t number, Cell (*make)(std::uint64_t)) {
    return number == KernelNeeds::kUnknown ? Cell{} : make(number);
}

class Details {
public:
    Details(const Trace& trace, const Analysis& analysis)
        : m_trace(trace), m_analysis(analysis), m_names(trace) {}

    Section devices() const {
        Section section{"Devices"};
        Table table{.columns = {textColumn("Device"),
                                {"In use"},
                                {"Busy"},
                                {"Compute"},
                                {"Communication"},
                                {"Copies"},
                                minorColumn("Other"),
                                {"Overlap"},
                                {"Idle"},
                                {"Idle share"}}};
        std::vector<Plot> plots;
        for (const DeviceAnalysis& device : m_analysis.devices) {
            if (!hasRoom(table)) continue;
            const Time inUse = timeInUse(m_analysis, device);
            Table::Row& row = table.rows.emplace_back(
                Table::Row{{titleCell(device), timeCell(inUse), timeCell(device.time.busy)}});
            for (const DeviceTime::OfClass& time : device.time.classes)
                row.cells.push_back(timeCell(time.busy));
            row.cells.insert(row.cells.end(),
                             {timeCell(device.time.overlap), timeCell(inUse - device.time.busy),
                              shareCell(shareOf(inUse - device.time.busy, inUse))});
            if (plots.size() == kMostPlots || device.time.busy == 0) continue;
            Plot& plot = plots.emplace_back(
                Plot{"Busy share of " + row.cells[0].text, Plot::Style::Stack, Unit::Time, Unit::Share});
            for (std::size_t i = 0; i < kWorkClassCount; ++i) {
                if (device.time.classes[i].exposed > 0)
                    plot.curves.push_back(curve(device.time.classes[i].overTime,
                                                std::string(kWorkClassTitles[i]), kWorkClassColors[i]));
            }
        }
        add(section, std::move(table), "There is no device work.",
            "Each time is a union, so work that runs side by side counts once. Overlap is the time in which "
            "two of the kinds ran at once.");
        section.blocks.insert(section.blocks.end(), plots.begin(), plots.end());
        return section;
    }

    Section idleTime() const {
        Section section{"Idle time"};
        Table table{.columns = {textColumn("Cause"), {"Time"}, {"Share of use"}, {"Gaps"}, {"Longest"}}};
        forEachDevice(table, [&](const DeviceAnalysis& device) {
            std::vector<Table::Row> rows;
            for (std::size_t i = 0; const IdleTime::OfCause& time : device.idle.causes) {
                const auto cause = static_cast<IdleCause>(i++);
                if (time.total == 0) continue;
                const Cell share = cause == IdleCause::Outside
                                       ? Cell{}
                                       : shareCell(shareOf(time.total, timeInUse(m_analysis, device)));
                rows.push_back({{textCell(titleOf(cause)), timeCell(time.total), share, countCell(time.gaps),
                                 timeCell(time.longestPart)},
                                Link{time.longest}});
            }
            std::ranges::stable_sort(rows, std::greater(),
                                     [](const Table::Row& row) { return row.cells[2].value; });
            return rows;
        });
        add(section, std::move(table), "No device was idle.",
            "A gap is the host's until the call for the next work begins, and launch cost from then on. A "
            "synchronise is to blame for as much of the host's part as the host had spent waiting in it.");
        return section;
    }

    Section launches() const {
        Section section{"Launch latency and queues"};
        Table table{.columns = {textColumn("Time"),
                                {"Count"},
                                {"Mean"},
                                minorColumn("Min"),
                                {"Median"},
                                {"P90"},
                                minorColumn("P99"),
                                {"Max"}}};
        forEachDevice(table, [](const DeviceAnalysis& device) {
            const LaunchLatency& latency = device.latency;
            std::vector<Table::Row> rows;
            for (const auto& [title, spread] :
                 {std::pair("Call to start, on an idle device", latency.onIdleDevice),
                  {"Call to start, of all work", latency.inQueue},
                  {"Queued, until submitted", latency.queued},
                  {"Submitted, until started", latency.submitted},
                  {"Running", latency.running}}) {
                if (spread.count == 0) continue;
                rows.push_back({{textCell(title), countCell(spread.count),
                                 timeCell(spread.total / static_cast<Time>(spread.count)),
                                 timeCell(spread.min), timeCell(spread.median), timeCell(spread.p90),
                                 timeCell(spread.p99), timeCell(spread.max)}});
            }
            return rows;
        });
        add(section, std::move(table), "No device work is linked to a call.",
            "On an idle device, this is the latency of a launch. Long waits of other work are a good sign: "
            "the host is ahead.");
        Table depths{.columns = {textColumn("Device"), {"Mean queue depth"}, {"Greatest depth"}}};
        Plot plot{"Work that was called and has not started", Plot::Style::Steps};
        for (const DeviceAnalysis& device : m_analysis.devices) {
            const LaunchLatency& latency = device.latency;
            if (latency.inQueue.count == 0 || !hasRoom(depths)) continue;
            depths.rows.push_back({{titleCell(device),
                                    {formatValue(latency.meanDepth, Unit::Count), latency.meanDepth},
                                    countCell(latency.maxDepth)}});
            if (plot.curves.size() < kMostPlots)
                plot.curves.push_back(
                    curve(latency.depth, depths.rows.back().cells[0].text, seriesRgb(plot.curves.size())));
        }
        if (!depths.rows.empty())
            section.blocks.insert(section.blocks.end(), {std::move(depths), std::move(plot)});
        return section;
    }

    Section names(const char* title, const char* heading, bool (*isOfSection)(EventKind),
                  const char* whenNone) const {
        Section section{title};
        using Kind = Table::Column::Kind;
        Table table{.columns = {textColumn(heading),
                                {"Count"},
                                {"Total"},
                                {"Share"},
                                {"Mean"},
                                minorColumn("Min"),
                                {"Median"},
                                minorColumn("P90"),
                                {"P99"},
                                minorColumn("Max"),
                                {"Durations", Kind::Chart},
                                {"Over the run", Kind::Chart}}};
        double total = 0;
        for (const NameStatistics& name : m_analysis.names)
            total += isOfSection(name.kind) ? static_cast<double>(name.total) : 0;
        for (const NameStatistics& name : m_analysis.names) {
            if (!isOfSection(name.kind) || !hasRoom(table)) continue;
            Table::Row& row = table.rows.emplace_back(
                Table::Row{{m_names.cell(name.kind, name.name), countCell(name.count)}});
            if (name.untimed < name.count) {
                row.cells.insert(
                    row.cells.end(),
                    {timeCell(name.total), shareCell(shareOf(name.total, total)),
                     timeCell(std::llround(name.mean)), timeCell(name.min), timeCell(name.median),
                     timeCell(name.p90), timeCell(name.p99), timeCell(name.max),
                     Cell{.bars = {name.histogram.counts.begin(), name.histogram.counts.end()}},
                     Cell{.bars = name.timeOverRun.values()}});
            }
            row.cells.resize(table.columns.size());
        }
        add(section, std::move(table), whenNone, "");
        return section;
    }

    Section ranges() const {
        Section section{"Markers and operators"};
        for (const EventKind kind : {EventKind::Marker, EventKind::Operator}) {
            std::vector<const RangeTime*> ranges;
            for (const RangeTime& range : m_analysis.ranges) {
                if (range.kind == kind) ranges.push_back(&range);
            }
            // Operators nest deeply, and each would be listed again under those around it.
            if (kind == EventKind::Operator)
                std::ranges::stable_sort(ranges, std::greater(), &RangeTime::ownDeviceTime);
            Table table{.columns = {textColumn(sentenceCase(toText(kind))),
                                    {"Count"},
                                    {"Host time"},
                                    {"Device time"},
                                    {"Own device time"},
                                    {"Device work"}}};
            for (const RangeTime* range : ranges) {
                if (!hasRoom(table)) continue;
                table.rows.push_back({{m_names.cell(kind, range->name), countCell(range->count),
                                       timeCell(range->hostTime), timeCell(range->deviceTime),
                                       timeCell(range->ownDeviceTime), countCell(range->workCount)},
                                      range->count > 0 ? m_names.linkTo(range->example) : std::nullopt});
            }
            if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
        }
        section.blocks.emplace_back(
            section.blocks.empty()
                ? Paragraph{"There are no markers or operators."}
                : note("Device time is that of the work that was called within a range, whenever it ran. Own "
                       "device time leaves out what was called within the ranges inside it."));
        return section;
    }

    Section copies() const {
        Section section{"Copy bandwidth"};
        Table table{
            .columns = {
                textColumn("Direction"), {"Size"}, {"Count"}, {"Moved"}, {"Time"}, {"Bandwidth"}, {"Best"}}};
        Plot plot{"Bandwidth by the size of a copy", Plot::Style::Points, Unit::Size, Unit::Rate};
        for (const CopyClass& copies : m_analysis.copies) {
            std::string title = copies.direction == CopyDirection::Unknown
                                    ? "Unknown"
                                    : sentenceCase(toText(copies.direction));
            if (copies.hostMemory != HostMemory::Unknown)
                title += copies.hostMemory == HostMemory::Pinned ? ", pinned" : ", pageable";
            const bool isSized = copies.leastBytes > 0;
            const Cell size{isSized ? "from " + formatBytes(copies.leastBytes) : "unknown",
                            static_cast<double>(copies.leastBytes)};
            table.rows.push_back(
                {{textCell(title), size, countCell(copies.count), isSized ? bytesCell(copies.bytes) : Cell{},
                  timeCell(copies.time), rateCell(copies.rate()), rateCell(copies.bestRate)},
                 m_names.linkTo(copies.example)});
            if (copies.rate() == 0) continue;
            if (plot.curves.empty() || plot.curves.back().name != title)
                plot.curves.push_back({title, seriesRgb(plot.curves.size())});
            plot.curves.back().x.push_back(shareOf(copies.bytes, copies.count));
            plot.curves.back().y.push_back(copies.rate());
        }
        std::ranges::stable_sort(table.rows, std::greater(),
                                 [](const Table::Row& row) { return row.cells[4].value; });
        add(section, std::move(table), "There are no timed copies.",
            "Each row has the copies from its size up to four times that.");
        if (!plot.curves.empty()) section.blocks.emplace_back(std::move(plot));
        return section;
    }

    Section memory() const {
        Section section{"Device memory"};
        Table table{.columns = {textColumn("Process"), textColumn("Memory"), {"Peak"}, {"First at"}}};
        Plot plot{"Memory in use", Plot::Style::Steps, Unit::Time, Unit::Bytes};
        for (const DeviceMemory& memory : m_analysis.memory) {
            if (!hasRoom(table)) continue;
            const std::string process = trackTitle(m_trace.track(memory.process));
            const std::string what =
                fmt::format("{}{}", memory.isOfFramework ? "Tensors" : "Allocations",
                            memory.device < 0 ? "" : fmt::format(" on device {}", memory.device));
            const Time since = memory.peakTime - m_trace.span().begin;
            const Time reach = m_analysis.range.length() / 200;
            table.rows.push_back(
                {{textCell(process),
                  textCell(what),
                  bytesCell(memory.peak),
                  {formatTime(since, std::max<Time>(reach / 50, 1)), static_cast<double>(since)}},
                 Link{m_analysis.range.clippedTo({memory.peakTime - reach, memory.peakTime + reach})}});
            if (plot.curves.size() < kMostPlots)
                plot.curves.push_back(curve(memory.bytes, fmt::format("{}: {}", elided(process, 40), what),
                                            seriesRgb(plot.curves.size())));
        }
        add(section, std::move(table), "There are no allocations of device memory.", "");
        if (!plot.curves.empty()) section.blocks.emplace_back(std::move(plot));
        return section;
    }

    Section occupancy() const {
        Section section{"Occupancy"};
        constexpr std::array<std::string_view, 5> kLimits{"", "registers", "scalar registers", "LDS",
                                                          "group size"};
        Table table{.columns = {textColumn("Kernel"),
                                minorColumn("Count"),
                                {"Time"},
                                {"Group"},
                                minorColumn("Most groups"),
                                {"Registers"},
                                {"LDS"},
                                {"Private"},
                                {"Spills"},
                                {"Idle lanes"},
                                {"Occupancy"},
                                textColumn("Limited by")}};
        for (const KernelShape& shape : m_analysis.shapes) {
            if (!hasRoom(table)) continue;
            const KernelNeeds& needs = shape.needs;
            Cell occupancy = shape.occupancy ? shareCell(shape.occupancy->share()) : Cell{};
            if (shape.occupancy && shape.occupancy->isUpperBound) occupancy.text.insert(0, "≤ ");
            table.rows.push_back(
                {{m_names.cell(EventKind::Kernel, shape.name), countCell(shape.count), timeCell(shape.time),
                  knownCell(needs.groupSize, countCell),
                  shape.mostGroups > 0 ? countCell(shape.mostGroups) : Cell{},
                  knownCell(needs.registers, countCell), knownCell(needs.lds, bytesCell),
                  knownCell(needs.privateBytes, bytesCell), knownCell(needs.spills, countCell),
                  shape.idleLanes ? shareCell(*shape.idleLanes) : Cell{}, occupancy,
                  textCell(shape.occupancy ? kLimits[toNumber(shape.occupancy->limit)] : "")},
                 m_names.linkTo(shape.example)});
        }
        add(section, std::move(table), "The trace does not give the kernels' work-group sizes or registers.",
            "Occupancy is the share of a compute unit's places for waves that the kernel can fill. It is a "
            "limit and not a measurement, and a kernel that keeps much in registers can be fast with little. "
            "LDS is CUDA's shared memory.");
        return section;
    }

private:
    Cell titleCell(const DeviceAnalysis& device) const {
        return textCell(deviceTitle(m_trace, device.device));
    }

    Plot::Curve curve(const Series& series, std::string name, Rgb color) const {
        return curveOf(series, m_trace.span().begin, std::move(name), color);
    }

    /// Where there are several, the rows get a first column for their device.
    void forEachDevice(Table& table,
                       const std::function<std::vector<Table::Row>(const DeviceAnalysis&)>& rowsOf) const {
        const bool isNamed = m_analysis.devices.size() > 1;
        if (isNamed) table.columns.insert(table.columns.begin(), textColumn("Device"));
        for (const DeviceAnalysis& device : m_analysis.devices) {
            for (Table::Row& row : rowsOf(device)) {
                if (!hasRoom(table)) continue;
                if (isNamed) row.cells.insert(row.cells.begin(), titleCell(device));
                table.rows.push_back(std::move(row));
            }
        }
    }

    static void add(Section& section, Table table, const char* whenEmpty, const std::string& explanation) {
        if (table.rows.empty()) return section.blocks.push_back(Paragraph{whenEmpty});
        section.blocks.emplace_back(std::move(table));
        if (!explanation.empty()) section.blocks.emplace_back(note(explanation));
    }

    const Trace& m_trace;
    const Analysis& m_analysis;
    Names m_names;
};

}  // namespace

std::vector<Section> detailSections(const Trace& trace, const Analysis& analysis) {
    const Details details(trace, analysis);
    return {
        details.devices(),
        details.idleTime(),
        details.names(
            "Kernels", "Kernel", [](EventKind kind) { return kind == EventKind::Kernel; },
            "There are no kernels."),
        details.ranges(),
        details.names(
            "Calls", "Call", [](EventKind kind) { return kind == EventKind::Call; }, "There are no calls."),
        details.launches(),
        details.copies(),
        details.memory(),
        details.occupancy()};
}

}  // namespace lanescope::report
