#include "core/report/report.h"

#include <fmt/core.h>

#include "core/analysis/summary.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/performance/settings.h"
#include "core/report/cells.h"
#include "core/report/collectives.h"
#include "core/report/sections.h"
#include "core/report/timeline.h"

namespace lanescope::report {
namespace {

constexpr TimelineRoom kCloseUp{.pixels = 800, .rows = 12, .rowsOfTrack = 5, .boxes = 4000};
constexpr TimelineRoom kOverview{.pixels = 800, .rows = 30, .rowsOfTrack = 5, .boxes = 12000};
constexpr TimelineRoom kDetail{.pixels = 1 << 24, .rows = 64, .rowsOfTrack = 10, .boxes = 80000};

void addCloseUps(const Trace& trace, Section& findings) {
    for (Block& block : findings.blocks) {
        Finding* finding = std::get_if<Finding>(&block);
        if (!finding) continue;
        const TimeRange range = finding->link.range;
        const Time margin = std::max<Time>(range.length() / 2, 1);
        const std::optional<EventId> event = finding->link.event;
        finding->closeUp =
            timelineOf(trace, trace.span().clippedTo({range.begin - margin, range.end + margin}), kCloseUp,
                       event ? std::optional(event->track) : std::nullopt);
        finding->closeUp->marked = {range.begin - trace.span().begin, range.end - trace.span().begin};
    }
}

Section remarksSection(const Trace& trace, const std::vector<Remark>& remarks) {
    Table table{.columns = {textColumn("Note"), {"At"}, {"Length"}}};
    for (const Remark& remark : remarks) {
        const Time since = remark.range.begin - trace.span().begin;
        table.rows.push_back({{textCell(remark.note),
                               {formatTime(since, 1000), static_cast<double>(since)},
                               timeCell(remark.range.length())},
                              Link{remark.range}});
    }
    return {"Bookmarks", {std::move(table)}};
}

Section aboutSection(const Trace& trace) {
    Table table{.columns = {textColumn("Setting"), textColumn("Value")}};
    for (const auto& [name, value] : listSettings(trace)) {
        if (hasRoom(table)) table.rows.push_back({{textCell(name), textCell(value)}});
    }
    return {"About the run", {std::move(table)}};
}

std::string describeScope(const Trace& trace, const Analysis& analysis) {
    const Time origin = trace.span().begin;
    const Time resolution = std::max<Time>(analysis.range.length() / 1000, 1);
    const auto format = trace.info().properties.find(property::kFormat);
    std::string text =
        format != trace.info().properties.end() ? elided(format->second, 80) : "Lanescope capture";
    if (!trace.info().emulatedArch.empty()) text += " · emulated " + elided(trace.info().emulatedArch, 32);
    if (!analysis.isWhole) {
        return fmt::format("{} · from {} to {}", text, formatTime(analysis.range.begin - origin, resolution),
                           formatTime(analysis.range.end - origin, resolution));
    }
    const Summary summary = summarize(trace);
    return fmt::format("{} · {} · {} · {} · {}", text, formatDuration(summary.spanNs),
                       formatCount(summary.kernels, "kernel"), formatCount(summary.copies, "copy", "copies"),
                       formatCount(summary.apiCalls, "call"));
}

}  // namespace

std::optional<Format> formatOf(const std::filesystem::path& path) {
    std::string extension = path.extension();
    std::ranges::transform(extension, extension.begin(), toLower);
    if (extension == ".pdf") return Format::Pdf;
    return isOneOf(extension, {".html", ".htm"}) ? std::optional(Format::Html) : std::nullopt;
}

Document makeReport(const Trace& trace, const Request& request, const std::stop_token& stop,
                    const Progress::Listener& listener) {
    const Progress progress(stop, listener);
    const auto between = [&](double from, double to) {
        return [stage = progress.part(from, to)](double share) { stage.reach(share); };
    };
    const double analysed = request.baseline ? 0.35 : 0.8;
    const double matched = analysed + 0.1;
    const Analysis analysis = analyze(trace, request.range, stop, between(0, analysed));
    Document document{request.title, describeScope(trace, analysis), trace.span().begin};
    std::vector<Section>& sections = document.sections;
    addCloseUps(trace, sections.emplace_back(findingsSection(trace, analysis)));
    // A hang or a straggler matters more than anything below.
    std::vector<Section> ofJob = collectiveSections(
        trace, collectives::examineJob(trace, request.range, progress.part(analysed, matched)));
    if (!ofJob.empty()) sections.push_back(std::move(ofJob.front()));
    if (request.baseline)
        sections.push_back(comparisonSection(
            compareRuns(*request.baseline, trace, request.range, stop, between(matched, 0.9)), trace));
    progress.reach(0.9);
    sections.push_back(lacksSection(analysis));
    if (analysis.range.length() > 0) {
        // Starting the runtime often takes far longer than the work.
        const bool showsWork = analysis.isWhole && analysis.active.length() > 0;
        const Time margin = analysis.active.length() / 50;
        const TimeRange shown =
            showsWork
                ? analysis.range.clippedTo({analysis.active.begin - margin, analysis.active.end + margin})
                : analysis.range;
        sections.push_back({"Timeline", {timelineOf(trace, shown, kOverview)}});
        document.detail = timelineOf(trace, analysis.range, kDetail);
    }
    if (!request.remarks.empty()) sections.push_back(remarksSection(trace, request.remarks));
    std::ranges::move(detailSections(trace, analysis), std::back_inserter(sections));
    if (!ofJob.empty()) std::move(ofJob.begin() + 1, ofJob.end(), std::back_inserter(sections));
    sections.push_back(aboutSection(trace));
    return document;
}

}  // namespace lanescope::report
