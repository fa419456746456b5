#include <fmt/format.h>

#include <algorithm>

#include "app/cli/captures.h"
#include "app/cli/collectives_json.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "app/cli/long_work.h"
#include "app/cli/summary_facts.h"
#include "core/analysis/summary.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/debuginfo/names.h"
#include "core/report/collectives.h"
#include "core/report/report.h"

namespace lanescope::cli {
namespace {

constexpr auto kRight = TextTable::Align::Right;
constexpr std::size_t kMostRows = 20;
constexpr std::size_t kLongestName = 90;

/// Empty for a recording, and for files of several formats.
std::string formatOf(const CaptureInfo& info) {
    const auto found = info.properties.find(property::kFormat);
    return found != info.properties.end() ? found->second : "";
}

Json toJson(const std::vector<Summary::NamedTotal>& totals) {
    Json list = Json::array();
    for (const Summary::NamedTotal& item : totals)
        list.push_back({{"name", item.name}, {"count", item.count}, {"total_ns", item.totalNs}});
    return list;
}

Json toJson(const Summary& summary, const Trace& trace, const collectives::JobReport& job) {
    const CaptureInfo& info = trace.info();
    Json object{
        {"kernels", summary.kernels},
        {"kernel_ns", summary.kernelNs},
        {"copies", summary.copies},
        {"fills", summary.fills},
        {"api_calls", summary.apiCalls},
        {"failed_calls", summary.failedCalls},
        {"collectives", job.job.callCount},
        {"processes", summary.processes},
        {"busy_ns", summary.busyNs},
        {"span_ns", summary.spanNs},
        {"lost", summary.lost},
        {"untimed", summary.untimed},
        {"ended", summary.ended},
        {"timing", info.timing == TimingSource::Unknown ? Json() : Json(toText(info.timing))},
        {"emulated", orNull(info.emulatedArch)},
        {"calls", summary.calls},
        {"by_kernel", toJson(summary.byKernel)},
        {"commands", summary.commands},
        {"markers", summary.markers},
        {"by_marker", toJson(summary.byMarker)},
        {"pause_count", summary.pauses},
        {"paused_ns", summary.pausedNs},
        {"operators", summary.operators},
        {"events", trace.eventCount()},
        {"format", orNull(formatOf(info))},
    };
    addFacts(trace, object);
    object["job"] = jobJson(trace, job);
    object["warnings"] = summary.warnings;
    return object;
}

std::string percent(double part, double whole) {
    return whole > 0 ? fmt::format("{:.1f}%", 100 * part / whole) : "-";
}

std::string describeTiming(const CaptureInfo& info) {
    std::string text;
    switch (info.timing) {
    case TimingSource::Activity: text = "from the runtime's activity records"; break;
    case TimingSource::Events: text = "from pairs of events, which include the gaps around the work"; break;
    case TimingSource::Mixed: text = "from several sources"; break;
    case TimingSource::Off: return "not recorded";
    case TimingSource::Unknown: return "none";
    }
    if (info.emulatedArch.empty()) return text;
    return fmt::format("{}, on an emulated {}: a real GPU's will differ", text, info.emulatedArch);
}

std::string overview(const Summary& summary, const Trace& trace, std::uint64_t collectives) {
    const CaptureInfo& info = trace.info();
    TextTable table = TextTable::ofFacts();
    if (const std::string format = formatOf(info); !format.empty()) table.addRow({"Format", format});
    if (!info.command.empty()) table.addRow({"Program", fmt::format("{}", fmt::join(info.command, " "))});
    table.addRow({"Ended", summary.ended});
    table.addRow({"Processes", formatCount(summary.processes)});
    table.addRow({"Span", formatDuration(summary.spanNs)});
    table.addRow(
        {"Device busy",
         fmt::format("{} ({}{})", formatDuration(summary.busyNs),
                     percent(static_cast<double>(summary.busyNs), static_cast<double>(summary.spanNs)),
                     summary.pauses > 0 ? "; what ran while recording was off is missing" : "")});
    table.addRow({"Device times", describeTiming(info)});
    table.addRow(
        {"Kernels", fmt::format("{} in {}", formatCount(summary.kernels), formatDuration(summary.kernelNs))});
    table.addRow({"Copies", fmt::format("{} in {}, moving {}", formatCount(summary.copies),
                                        formatDuration(summary.copyNs), formatBytes(summary.copiedBytes))});
    table.addRow({"Fills", formatCount(summary.fills)});
    if (summary.commands > 0) table.addRow({"Other commands", formatCount(summary.commands)});
    if (summary.markers > 0) table.addRow({"Markers", formatCount(summary.markers)});
    if (summary.operators > 0) table.addRow({"Operators", formatCount(summary.operators)});
    if (summary.others > 0) table.addRow({"Other events", formatCount(summary.others)});
    table.addRow({"Calls", fmt::format("{}, of which {} failed", formatCount(summary.apiCalls),
                                       formatCount(summary.failedCalls))});
    if (collectives > 0) table.addRow({"Collectives", formatCount(collectives)});
    std::string gaps =
        fmt::format("{} lost, {} untimed", formatCount(summary.lost), formatCount(summary.untimed));
    if (summary.pauses > 0) {
        gaps += fmt::format(", {} of recording for {}", formatCount(summary.pauses, "pause"),
                            formatDuration(summary.pausedNs));
    }
    table.addRow({"Gaps", gaps});
    addFacts(trace, table);
    return table.render();
}

/// The events of one kind by name, those that took longest first.
std::string timeByName(const Trace& trace, EventKind kind, const std::string& title) {
    std::vector<NameTotals> rows;
    std::ranges::copy_if(trace.totals().byName, std::back_inserter(rows),
                         [&](const auto& row) { return row.kind == kind; });
    if (rows.empty()) return {};
    std::ranges::stable_sort(rows, std::greater{},
                             [](const NameTotals& row) { return std::pair(row.total, row.count); });
    double sum = 0;
    for (const NameTotals& row : rows) sum += static_cast<double>(row.total);

    TextTable table({{"Count", kRight},
                     {"Total", kRight},
                     {"Share", kRight},
                     {"Mean", kRight},
                     {"Longest", kRight},
                     {title}});
    for (const NameTotals& row : std::span(rows).first(std::min(rows.size(), kMostRows))) {
        const std::string_view fullName = trace.text(row.name);
        const std::string name = kind == EventKind::Kernel && fullName.size() > kLongestName
                                     ? shortKernelName(fullName)
                                     : elided(fullName, kLongestName);
        // A log has the moments of its calls, and no durations.
        if (row.count <= row.untimed || (kind == EventKind::Call && sum == 0)) {
            table.addRow({formatCount(row.count), "-", "-", "-", "-", name});
            continue;
        }
        const auto mean =
            static_cast<Time>(static_cast<std::uint64_t>(row.total) / (row.count - row.untimed));
        table.addRow({formatCount(row.count), formatDuration(row.total),
                      percent(static_cast<double>(row.total), sum), formatDuration(mean),
                      formatDuration(row.max), name});
    }
    std::string text = '\n' + table.render();
    const bool isInJson = kind != EventKind::Operator && kind != EventKind::Other;
    if (rows.size() > kMostRows)
        text += fmt::format("... and {} more{}.\n", rows.size() - kMostRows,
                            isInJson ? "; --json lists them all" : "");
    return text;
}

/// 'lanescope collectives' has the rest.
std::string describeCollectives(const Trace& trace, const collectives::JobReport& job) {
    constexpr std::size_t kRows = 8;
    std::vector<report::Section> sections;
    if (!job.job.ranks.empty() || !job.job.caveats.empty()) sections.push_back(report::jobSection(job));
    if (!job.job.ranks.empty()) sections.push_back(report::rankSection(trace, job));
    if (!job.study.bandwidth.empty()) sections.push_back(report::bandwidthSection(trace, job));
    std::string text;
    for (const report::Section& section : sections)
        text += '\n' + report::toText(section, trace.span().begin, kRows);
    return text;
}

}  // namespace

int summary(const SummaryOptions& options) {
    using Verify = OpenOptions::Verify;
    const auto trace =
        openCaptures(options.files, {.verify = options.verify ? Verify::Always : Verify::SmallFiles});
    const Summary totals = summarize(*trace);
    const collectives::JobReport job =
        collectives::examineJob(*trace, {}, LongWork("Matching the ranks").progress());
    if (options.json) {
        printJson(toJson(totals, *trace, job));
        return status::kFine;
    }
    print(overview(totals, *trace, job.job.callCount));
    print(timeByName(*trace, EventKind::Kernel, "Kernel"));
    print(timeByName(*trace, EventKind::Marker, "Marker"));
    print(timeByName(*trace, EventKind::Operator, "Operator"));
    print(timeByName(*trace, EventKind::Call, "Call"));
    // A generic trace has nothing else.
    if (totals.kernels + totals.apiCalls == 0) print(timeByName(*trace, EventKind::Other, "Event"));
    print(describeCollectives(*trace, job));
    if (!totals.warnings.empty()) print("\n");
    for (const std::string& warning : totals.warnings)
        print(fmt::format("Warning: {}\n", printable(warning)));
    return status::kFine;
}

}  // namespace lanescope::cli
