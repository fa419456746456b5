#include "app/cli/record_options.h"

#include <fmt/core.h>

#include "app/cli/output.h"
#include "app/cli/time_option.h"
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

spool::TimingRequest parseTiming(std::string_view text) {
    if (text == "auto") return spool::TimingRequest::Auto;
    if (text == "activity") return spool::TimingRequest::Activity;
    if (text == "events") return spool::TimingRequest::Events;
    if (text == "off") return spool::TimingRequest::Off;
    throw Error(fmt::format("'{}' is not a way of timing; choose auto, activity, events or off.", text));
}

void checkChoices(const CollectorOptions& options) {
    if (options.paused && options.delay)
        throw Error("--paused and --delay each say when recording starts; give one of them.");
    if (options.duration && options.duration->count() == 0)
        throw Error("--duration 0 would record nothing; leave it out to record to the end.");
    if (options.range && options.range->empty()) throw Error("--range needs the name of a marker range.");
    for (const std::string& name : options.variables) {
        if (!name.empty() && name.find('=') == std::string::npos) continue;
        throw Error("--env takes the name of a variable to store, and sets none; set it before 'lanescope'.");
    }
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
        .allCalls = options.allCalls,
        .backtrace = options.backtrace,
        .delay = parseTime(options.delay, "--delay"),
        .duration = parseTime(options.duration, "--duration"),
        .range = options.range,
        .paused = options.paused,
        .variables = options.variables,
        .spoolParent = options.spoolFolder,
        .notify = say,
    };
    checkChoices(result);
    if (options.launches) {
        result.dumpRange = parseLaunchRange(*options.launches);
        if (!options.dumpPattern)
            say("--launches limits only dumping, and there is no --dump, so nothing is dumped.");
    }
    return result;
}

}  // namespace lanescope::cli
