#include <fmt/core.h>

#include <algorithm>

#include "app/cli/output.h"
#include "app/cli/record_options.h"
#include "app/cli/run_program.h"
#include "capture/doctor/kernel_driver.h"
#include "capture/launcher/output_name.h"
#include "capture/launcher/program_path.h"
#include "capture/remote/remote_recording.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/lsc/open.h"

namespace lanescope::cli {
namespace {

bool calledHip(const std::filesystem::path& capture) {
    const auto trace = openTrace(capture, {.verify = OpenOptions::Verify::Never});
    return std::ranges::any_of(trace->totals().byName, [&](const NameTotals& totals) {
        return totals.kind == EventKind::Call && trace->text(totals.name).starts_with("hip");
    });
}

void report(const CollectedCapture& capture, const CollectorOptions& options) {
    for (const std::string& warning : capture.warnings) say(warning);
    for (const spool::Substitute& substitute : options.substitutes) {
        const auto isAbout = [&](const std::string& warning) {
            return warning.starts_with(substitute.lead());
        };
        if (std::ranges::none_of(capture.warnings, isAbout))
            say(fmt::format("{}the program used no {} kernel of this name, so nothing was replaced.",
                            substitute.lead(), toText(substitute.api)));
    }
    const bool usedNoDevice = capture.calls > 0 && capture.kernels + capture.copies + capture.pauses == 0;
    if (usedNoDevice && !options.emulatedArch && amdGpuArchitectures().empty() && calledHip(options.output))
        say("This machine has no AMD GPU; add --emulate to run the program on the emulated one.");
    std::string contents =
        fmt::format("{}, {}, {}", formatCount(capture.calls, "call"), formatCount(capture.kernels, "kernel"),
                    formatCount(capture.copies, "copy or fill", "copies and fills"));
    if (capture.markers > 0) contents += ", " + formatCount(capture.markers, "marker");
    if (capture.pauses > 0) contents += ", " + formatCount(capture.pauses, "pause");
    if (options.dumpPattern)
        contents += ", " + formatCount(capture.dumpedLaunches, "launch dumped", "launches dumped");
    if (capture.lost > 0) contents += "; " + formatCount(capture.lost, "record") + " lost";
    if (capture.untimed > 0 && options.timing != spool::TimingRequest::Off)
        contents += "; " + formatCount(capture.untimed) + " untimed";
    say(fmt::format("Wrote {} ({}): {}.", options.output.string(), formatBytes(capture.fileBytes), contents));
}

}  // namespace

int record(const RecordOptions& options) {
    return record(collectorOptions(options));
}

int recordRemotely(const RecordOptions& options, const RemoteOptions& remote,
                   std::vector<std::string> flags) {
    if (!remote.host && !remote.prefix) throw Error("--folder and --set go with --host or --prefix.");
    if (remote.host == "") throw Error("The host's name is empty.");
    for (const std::string& variable : remote.variables) {
        if (variable.find('=') == std::string::npos || variable.starts_with('=') || variable.starts_with('-'))
            throw Error(fmt::format("Write '{}' as NAME=value.", variable));
    }
    return remote::record(
        {.destination = {remote.host.value_or(""), remote.prefix.value_or(""), remote.folder.value_or(""),
                         remote.variables},
         .flags = std::move(flags),
         .command = options.command,
         .output = prepareOutputName(options.output.value_or("capture.lsc"), JobIdentity::ofThisProcess())},
        [](const std::string& sentence) { say(sentence); });
}

int record(const CollectorOptions& options) {
    ProgramRun program(options.command, {.recorder = true, .emulatedArchitecture = options.emulatedArch});
    Collector collector(options);
    for (const auto& [name, value] : collector.environment()) program.environment().set(name, value);

    ExitStatus status;
    try {
        status = program.run([&] { return collector.poll(); });
    } catch (const StartError&) {
        collector.abandon();
        throw;
    }
    const auto kind = status.signalled ? ProgramEnd::Kind::Signalled : ProgramEnd::Kind::Exited;
    report(collector.finish({kind, status.number}), options);
    return status.asShellStatus();
}

}  // namespace lanescope::cli
