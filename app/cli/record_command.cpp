#include <fmt/core.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/run_program.h"
#include "capture/collector/collector.h"
#include "capture/doctor/kernel_driver.h"
#include "capture/launcher/output_name.h"
#include "capture/launcher/program_path.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"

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

void report(const CollectedCapture& capture, const CollectorOptions& options) {
    for (const std::string& warning : capture.warnings) say(warning);
    const bool usedNoDevice = capture.calls > 0 && capture.kernels + capture.copies == 0;
    if (usedNoDevice && !options.emulatedArch && amdGpuArchitectures().empty())
        say("This machine has no AMD GPU; add --emulate to run the program on the emulated one.");
    std::string contents =
        fmt::format("{}, {}, {}", formatCount(capture.calls, "call"), formatCount(capture.kernels, "kernel"),
                    formatCount(capture.copies, "copy or fill", "copies and fills"));
    if (options.dumpPattern)
        contents += ", " + formatCount(capture.dumpedLaunches, "launch dumped", "launches dumped");
    say(fmt::format("Wrote {} ({}): {}.", options.output.string(), formatBytes(capture.fileBytes), contents));
}

}  // namespace

int record(const RecordOptions& options) {
    const CollectorOptions settings = collectorOptions(options);
    ProgramRun program(options.command,
                       {.recorder = true, .emulatedArchitecture = options.emulatedArchitecture});
    Collector collector(settings);
    for (const auto& [name, value] : collector.environment()) program.environment().set(name, value);

    ExitStatus status;
    try {
        status = program.run([&] { return collector.poll(); });
    } catch (const StartError&) {
        collector.abandon();
        throw;
    }
    const auto kind = status.signalled ? ProgramEnd::Kind::Signalled : ProgramEnd::Kind::Exited;
    report(collector.finish({kind, status.number}), settings);
    return status.asShellStatus();
}

}  // namespace lanescope::cli
