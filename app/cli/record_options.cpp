#include "app/cli/record_options.h"

#include <fmt/core.h>

#include "app/cli/output.h"
#include "app/cli/time_option.h"
#include "capture/launcher/output_name.h"
#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/compile/compilers.h"

namespace lanescope::cli {
namespace {

spool::TimingRequest parseTiming(std::string_view text) {
    if (text == "auto") return spool::TimingRequest::Auto;
    if (text == "activity") return spool::TimingRequest::Activity;
    if (text == "events") return spool::TimingRequest::Events;
    if (text == "off") return spool::TimingRequest::Off;
    throw Error(fmt::format("'{}' is not a way of timing; choose auto, activity, events or off.", text));
}

std::uint64_t parseBudget(std::string_view text) {
    if (text == "none") return UINT64_MAX;
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::optional<double> number = parseReal(text.substr(0, digits));
    std::string unit(trimmed(text.substr(digits)));
    std::ranges::transform(unit, unit.begin(), [](unsigned char letter) { return std::toupper(letter); });
    double scale = 1;
    for (const std::string prefix : {"", "K", "M", "G", "T"}) {
        if (number && isOneOf(unit, {prefix, prefix + 'B', prefix + "IB"}))
            return static_cast<std::uint64_t>(std::min(*number * scale, 1e19));
        scale *= 1024;
    }
    throw Error(
        fmt::format("'{}' is not a size for --dump-budget; give one such as 500M or 20G, or none.", text));
}

spool::Substitute loadSubstitute(const std::string& text, const RecordOptions& options) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
        throw Error(fmt::format(
            "'{}' does not say which kernel to replace with which file; write --code KERNEL=FILE.", text));
    const std::filesystem::path file = text.substr(equals + 1);
    const std::optional<Api> api = apiOfCode(file, readFile(file));
    if (!api)
        throw Error(fmt::format(
            "'{}' is no GPU code that Lanescope knows; name a binary, or a .hip, .cu or .cl file.",
            file.string()));
    const std::string architecture = api == Api::Hip ? options.emulatedArchitecture.value_or("") : "";
    return {text.substr(0, equals),
            std::string(asText(loadCode(file, {*api, architecture, options.compilerWords}))), *api,
            std::filesystem::absolute(file)};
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

CollectorOptions collectorOptions(const RecordOptions& options) {
    CollectorOptions result{
        .command = options.command,
        .emulatedArch = options.emulatedArchitecture,
        .timing = parseTiming(options.timing),
        .dumpPattern = options.dumpPattern,
        .dumpsOnNan = options.dumpsOnNan,
        .omitsSources = options.omitsSources,
        .dumpBudget = options.dumpBudget ? std::optional(parseBudget(*options.dumpBudget)) : std::nullopt,
        .types = options.types,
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
    if (options.dumpsOnNan && !result.dumpPattern) result.dumpPattern.emplace();
    for (const std::string& text : options.substitutes)
        result.substitutes.push_back(loadSubstitute(text, options));
    if (options.launches) {
        result.dumpRange = parseLaunchRange(*options.launches);
        if (!result.dumpPattern)
            say("--launches limits only dumping, and there is no --dump, so nothing is dumped.");
    }
    const JobIdentity identity = JobIdentity::ofThisProcess();
    result.output =
        options.output ? prepareOutputName(*options.output, identity) : defaultOutputName(identity);
    return result;
}

}  // namespace lanescope::cli
