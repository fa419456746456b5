#include "app/cli/record_options.h"

#include <fmt/core.h>

#include "app/cli/output.h"
#include "capture/launcher/output_name.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"

namespace lanescope::cli {
namespace {

/// "A-B", "A-" or "A".
LaunchRange parseLaunchRange(std::string_view text) {
    const std::size_t dash = text.find('-');
    const std::string_view last = dash == std::string_view::npos ? text : text.substr(dash + 1);
    const auto from = parseNumber(text.substr(0, dash));
    const auto to = last.empty() ? LaunchRange().last : parseNumber(last);
    if (!from || !to || *from > *to) {
        throw Error(
            fmt::format("'{}' is not a range of launches; write the first and the last, such as 0-9.", text));
    }
    return {*from, *to};
}

TimingMode parseTiming(std::string_view text) {
    if (text == "auto") return TimingMode::Auto;
    if (text == "activity") return TimingMode::Activity;
    if (text == "events") return TimingMode::Events;
    if (text == "off") return TimingMode::Off;
    throw Error(fmt::format("'{}' is not a way of timing; choose auto, activity, events or off.", text));
}

}  // namespace

CollectorOptions collectorOptions(const RecordOptions& options) {
    const JobIdentity identity = JobIdentity::ofThisProcess();
    CollectorOptions result{
        .output = options.output ? expandOutputName(*options.output, identity) : defaultOutputName(identity),
        .command = options.command,
        .emulatedArch = options.emulatedArchitecture,
        .timing = parseTiming(options.timing),
        .dumpPattern = options.dumpPattern,
        .excludePattern = options.excludePattern,
        .spoolParent = options.spoolFolder,
        .notify = say,
    };
    if (options.launches) {
        result.dumpRange = parseLaunchRange(*options.launches);
        if (!options.dumpPattern)
            say("--launches limits only dumping, and there is no --dump, so nothing is dumped.");
    }
    return result;
}

}  // namespace lanescope::cli
