#include <fmt/core.h>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/long_work.h"
#include "app/cli/output.h"
#include "app/cli/time_option.h"
#include "core/analysis/summary.h"
#include "core/base/error.h"
#include "core/export/export.h"

namespace lanescope::cli {
namespace {

ExportFormat formatOf(const ConvertOptions& options) {
    constexpr std::string_view kNames = "lsc, json, pftrace, atp, csv or sqlite";
    if (const auto format =
            options.format ? exportFormatNamed(*options.format) : exportFormatOf(options.output))
        return *format;
    if (options.format)
        throw Error(
            fmt::format("'{}' is not a format; choose {}, or for RCCL's replay log rccl-json or rccl-binary.",
                        *options.format, kNames));
    throw Error(
        fmt::format("'{}' does not say which format to write; end it in one of {}, or add --format NAME.",
                    options.output, kNames));
}

}  // namespace

int convert(const ConvertOptions& options) {
    const ExportFormat format = formatOf(options);
    const TimeWindow window = parseWindow(options.range);
    refuseToReplace(options.files, options.output);
    const auto trace = openCaptures(options.files);
    const auto written = [&] {
        const LongWork work("Writing");
        return exportTrace(*trace, options.output,
                           {format, window.within(trace->span()), work.stop(), work.listener()});
    }();
    if (written.size() > 1)
        say(fmt::format("Wrote a log for each of {} processes, such as {}.", written.size(),
                        written.front().string()));
    for (const std::string& warning : summarize(*trace).warnings) say(warning);
    return status::kFine;
}

}  // namespace lanescope::cli
