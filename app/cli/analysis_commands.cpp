// The commands that say why a run was slow: analyze, diff and report.

#include <fmt/core.h>

#include <cmath>

#include "app/cli/analysis_json.h"
#include "app/cli/captures.h"
#include "app/cli/data_differences.h"
#include "app/cli/exit_status.h"
#include "app/cli/long_work.h"
#include "app/cli/output.h"
#include "app/cli/time_option.h"
#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/file_title.h"
#include "core/export/output_file.h"
#include "core/report/report.h"
#include "core/report/sections.h"

namespace lanescope::cli {
namespace {

constexpr std::uint64_t kUsualRows = 10;

std::optional<double> parseGate(const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    const std::optional<double> percent =
        parseReal(text->ends_with('%') ? text->substr(0, text->size() - 1) : *text);
    if (percent && std::isfinite(*percent) && *percent >= 0) return *percent / 100;
    throw Error(fmt::format("'{}' is not a percentage for --fail-over; give a number such as 5.", *text));
}

}  // namespace

int analyzeCommand(const AnalyzeOptions& options) {
    const TimeWindow window = parseWindow(options.range);
    const auto trace = openCaptures(options.files);
    const Analysis analysis = [&] {
        const LongWork work("Analysing");
        return analyze(*trace, window.within(trace->span()), work.stop(), work.listener());
    }();
    if (options.json) {
        printAnalysisJson(*trace, analysis);
        return status::kFine;
    }
    std::vector<report::Section> sections{report::findingsSection(*trace, analysis),
                                          report::lacksSection(analysis)};
    std::ranges::move(report::detailSections(*trace, analysis), std::back_inserter(sections));
    for (const report::Section& section : sections)
        print((&section == sections.data() ? "" : "\n") +
              report::toText(section, trace->span().begin, options.rows.value_or(kUsualRows)));
    return status::kFine;
}

int diff(const DiffOptions& options) {
    const std::optional<double> gate = parseGate(options.failOver);
    const TimeWindow window = parseWindow(options.range);
    const DataOptions dataOptions{parseTolerance(options.comparing), options.comparing.types};
    const auto before = openCaptures({options.before});
    const auto after = openCaptures({options.after});
    const Comparison comparison = [&] {
        const LongWork work("Comparing the times");
        return compareRuns(*before, *after, window.within(after->span()), work.stop(), work.listener());
    }();
    // A run that crashed before its first kernel must not pass for a fast one.
    if (gate && (comparison.before.kernels == 0 || comparison.after.kernels == 0)) {
        throw Error(fmt::format("'{}' has no timed kernels, so --fail-over has nothing to judge.",
                                comparison.before.kernels == 0 ? options.before : options.after));
    }
    const auto regressions = gate ? std::optional(regressionsOver(comparison, *gate)) : std::nullopt;
    const DataComparison data =
        compareData(*before, *after, dataOptions, LongWork("Comparing the data").progress());
    if (options.failsOnDifference && data.compared == 0 && !data.first)
        throw Error(
            "No launch is dumped in both runs, so --fail-on-difference has nothing to judge; record them "
            "with --dump.");
    if (options.json) {
        printComparisonJson(comparison, regressions, data);
    } else {
        print(describe(data));
        print(report::toText(report::comparisonSection(comparison, *after), 0,
                             options.rows.value_or(2 * kUsualRows)));
    }
    if (!regressions || regressions->empty())
        return options.failsOnDifference && data.first ? status::kFoundError : status::kFine;
    for (const std::string& sentence : *regressions)
        say(fmt::format("Over the limit of {:g}%: {}", *gate * 100, sentence));
    return status::kFoundError;
}

int reportCommand(const ReportOptions& options) {
    const TimeWindow window = parseWindow(options.range);
    const std::optional<report::Format> format = report::formatOf(options.output);
    if (!format)
        throw Error(fmt::format("'{}' names no format of report; end it in .html or .pdf.", options.output));
    refuseToReplace(options.files, options.output);
    if (options.baseline) refuseToReplace({*options.baseline}, options.output);
    if (format == report::Format::Pdf) drawReport(options);

    exporting::OutputFile output(options.output);
    const auto trace = openCaptures(options.files);
    const report::Request request{titleOfFiles(options.files.front(), options.files.size()),
                                  window.within(trace->span()),
                                  options.baseline ? openCaptures({*options.baseline}) : nullptr};
    const report::Document document = [&] {
        const LongWork work("Analysing");
        return report::makeReport(*trace, request, work.stop(), work.listener());
    }();
    output.buffer() = report::toHtml(document);
    output.commit();
    return status::kFine;
}

}  // namespace lanescope::cli
