#include <fmt/core.h>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/output.h"
#include "app/cli/time_option.h"
#include "core/analysis/summary.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/export/export.h"

namespace lanescope::cli {
namespace {

ExportFormat formatOf(const ConvertOptions& options) {
    constexpr std::string_view kNames = "lsc, json, pftrace, atp, csv or sqlite";
    if (const auto format =
            options.format ? exportFormatNamed(*options.format) : exportFormatOf(options.output))
        return *format;
    if (options.format) throw Error(fmt::format("'{}' is not a format; choose {}.", *options.format, kNames));
    throw Error(
        fmt::format("'{}' does not say which format to write; end it in one of {}, or add --format NAME.",
                    options.output, kNames));
}

}  // namespace

int convert(const ConvertOptions& options) {
    ExportOptions exportOptions{.format = formatOf(options)};
    const auto from = parseTime(options.from, "--from");
    const auto to = parseTime(options.to, "--to");
    if (to && to->count() <= (from ? from->count() : 0)) throw Error("--to must be later than --from.");
    for (const std::string& file : options.files) {
        if (std::error_code ignored; std::filesystem::equivalent(file, options.output, ignored))
            throw Error(fmt::format("'{}' is one of the files to read; give the output another name.",
                                    options.output));
    }
    const auto trace = openCaptures(options.files);
    const TimeRange span = trace->span();
    if (from && from->count() > span.length()) {
        throw Error(fmt::format("--from lies past the end of the trace, which is {} long.",
                                formatDuration(span.length())));
    }
    if (from) exportOptions.range.begin = span.begin + from->count();
    if (to && to->count() <= span.length()) exportOptions.range.end = span.begin + to->count();
    exportTrace(*trace, options.output, exportOptions);
    for (const std::string& warning : summarize(*trace).warnings) say(warning);
    return status::kFine;
}

}  // namespace lanescope::cli
