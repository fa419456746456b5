#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ranges>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/data_differences.h"
#include "app/cli/emulated_target.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "app/cli/long_work.h"
#include "capture/replay/device_replay.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/codeobject/elf_file.h"
#include "core/compile/compilers.h"

namespace lanescope::cli {
namespace {

using Verdict = ReplayResult::Verdict;

std::string toText(Verdict verdict) {
    switch (verdict) {
    case Verdict::Matches: return "matches";
    case Verdict::Differs: return "differs";
    case Verdict::Faulted: return "faulted";
    case Verdict::Refused: break;
    }
    return "refused";
}

/// A launch's replay, and with --code and --repeat that of its recorded code.
struct Replayed {
    std::uint64_t number = 0;
    std::string kernel;
    ReplayResult result;
    std::optional<double> recordedCodeSeconds;
    /// For an extracted launch, its number in the capture.
    std::string origin;
};

Json toJson(const Replayed& replayed) {
    const ReplayResult& result = replayed.result;
    Json differences = Json::array();
    for (const RegionDifference& region : result.differences) {
        Json words = Json::array();
        for (const RegionDifference::Word& word : region.firstWords) {
            words.push_back(
                {{"offset", word.offset}, {"recorded", word.recorded}, {"replayed", word.replayed}});
        }
        differences.push_back({{"name", region.name},
                               {"differing_bytes", region.differingBytes},
                               {"first_words", words},
                               {"buffers", cli::toJson(region.buffers, "recorded", "replayed")}});
    }
    return {{"launch", replayed.number},
            {"kernel", orNull(replayed.kernel)},
            {"matches", orNull(result.matches)},
            {"seconds", orNull(result.seconds)},
            {"times", result.times},
            {"recorded_code_seconds", orNull(replayed.recordedCodeSeconds)},
            {"device", orNull(result.device)},
            {"recompiled", result.recompiled},
            {"tolerated", result.tolerated},
            {"max_absolute_error", result.absoluteError},
            {"max_relative_error", result.relativeError},
            {"verdict", toText(result.verdict)},
            {"message", result.message},
            {"depends_on_order", orNull(result.dependsOnOrder)},
            {"differences", differences},
            {"output", result.output}};
}

std::string describeDifferences(const std::vector<RegionDifference>& differences) {
    std::string text;
    for (const RegionDifference& region : differences) {
        text += fmt::format("\n{} of {} in {}:\n", formatCount(region.differingBytes),
                            formatCount(region.allocation.size, "byte"), printable(region.name));
        text += cli::describe(region.buffers, "Recorded", "Replayed");
    }
    return text;
}

std::string describeOutput(std::string_view output) {
    if (output.empty()) return {};
    if (output.ends_with('\n')) output.remove_suffix(1);
    std::string text = "\nThe kernel printed:\n";
    for (const auto line : std::views::split(output, '\n'))
        text += "  " + printable({line.begin(), line.end()}) + '\n';
    return text;
}

std::string formatSeconds(double seconds) {
    return formatDuration(static_cast<Time>(seconds * 1e9));
}

std::string describe(const Replayed& replayed) {
    const ReplayResult& result = replayed.result;
    TextTable table = TextTable::ofFacts();
    table.addRow({"Launch", replayed.origin.empty() ? std::to_string(replayed.number)
                                                    : replayed.origin + " of its capture"});
    table.addRow({"Kernel", replayed.kernel});
    if (!result.device.empty()) table.addRow({"Device", result.device});
    if (result.seconds) {
        std::string time = formatSeconds(*result.seconds) + (result.device.empty() ? " (emulated)" : "");
        if (const auto [least, most] = std::ranges::minmax(result.times); result.times.size() > 1)
            time += fmt::format(", the median of {} runs from {} to {}", result.times.size(),
                                formatSeconds(least), formatSeconds(most));
        table.addRow({"Time", time});
        if (const double before = replayed.recordedCodeSeconds.value_or(0); before > 0)
            table.addRow({"Recorded code", fmt::format("{}; the given code takes {:.2f} times that",
                                                       formatSeconds(before), *result.seconds / before)});
    }
    if (result.dependsOnOrder) table.addRow({"Depends on order", *result.dependsOnOrder ? "yes" : "no"});
    table.addRow({"Result", result.message});
    return table.render() + describeDifferences(result.differences) + describeOutput(result.output);
}

int report(const Replayed& replayed, bool asJson) {
    if (asJson) printJson(toJson(replayed));
    if (replayed.result.verdict == Verdict::Refused) throw Error(replayed.result.message);
    if (!asJson) print(describe(replayed));
    return replayed.result.verdict == Verdict::Matches ? status::kFine : status::kFoundError;
}

ReplayOptions replayOptions(const ReplayCommandOptions& options) {
    constexpr std::uint64_t kMostRuns = 1'000'000;
    const std::string on = options.on.value_or("emulator");
    if (on != "emulator" && on != "device")
        throw Error(
            fmt::format("A launch cannot be replayed on '{}'; use --on emulator or --on device.", on));
    if (on == "emulator" && options.device) throw Error("--device chooses a real device; add --on device.");
    const OpenClTarget target =
        on == "emulator" ? emulatedTarget(options.architecture, options.waveSize) : OpenClTarget{};
    const std::uint64_t runs = options.runs.value_or(1);
    if (runs == 0 || runs > kMostRuns)
        throw Error(fmt::format("--repeat takes from 1 to {} runs.", formatCount(kMostRuns)));
    [[maybe_unused]] const NamedTypes checked(options.comparing.types);
    return {.codeFile = options.codeFile.value_or(""),
            .checkOrder = options.checkOrder,
            .tolerance = parseTolerance(options.comparing),
            .types = options.comparing.types,
            .runs = static_cast<unsigned>(runs),
            .target = target};
}

void run(const ChosenLaunch& chosen, const ReplayCommandOptions& options, ReplayOptions settings,
         Replayed& replayed) {
    const bool onDevice = options.on == "device";
    const auto runOnce = [&](const SavedLaunch& saved) {
        if (onDevice) return replayOnDevice(saved, settings, options.device);
        const LongWork work("Replaying");
        return lanescope::replay(saved, settings, work.stop(), work.listener());
    };
    try {
        SavedLaunch saved = loadSavedLaunch(chosen.trace, chosen.number);
        if (!options.codeFile) {
            replayed.result = runOnce(saved);
            return;
        }
        const Api api = saved.kernel.api;
        const std::string usual = api != Api::Hip ? ""
                                  : onDevice      ? saved.architecture
                                                  : ElfFile(saved.codeObject).target().processor;
        Bytes code =
            loadCode(settings.codeFile, {api, options.architecture.value_or(usual), options.compilerWords});
        if (options.runs) replayed.recordedCodeSeconds = runOnce(saved).seconds;
        for (OpenClUnit& unit : saved.units) {
            for (const std::string& word : options.compilerWords) unit.options += ' ' + word;
        }
        settings.code = std::move(code);
        replayed.result = runOnce(saved);
    } catch (const Error& error) {
        replayed.result = {.message = error.what()};
    }
}

}  // namespace

int replay(const ReplayCommandOptions& options) {
    if (options.collectives) return replayCollectivesCommand(options);
    if (!options.moreFiles.empty() || options.library || options.rendezvous || options.timeout)
        throw Error("Several files, --library, --rendezvous and --timeout go only with --collectives.");
    const ReplayOptions settings = replayOptions(options);
    const ChosenLaunch chosen = openLaunch(options);
    Replayed replayed{chosen.number, chosen.trace->kernel(chosen.trace->launch(chosen.number).kernel).name};
    if (const Properties& facts = chosen.trace->info().properties; facts.contains(property::kExtractedLaunch))
        replayed.origin = facts.at(property::kExtractedLaunch);

    // Some runtimes answer a kernel's fault by ending the process, so a child carries on, and this one waits.
    const pid_t child = options.on == "device" ? ::fork() : 0;
    if (child < 0)
        throw Error(fmt::format("No process could be started for the replay: {}.", describeErrno(errno)));
    if (child == 0) {
        if (options.on == "device") ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        run(chosen, options, settings, replayed);
        return report(replayed, options.json);
    }
    int ending = 0;
    while (::waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (WIFEXITED(ending)) return WEXITSTATUS(ending);
    replayed.result = {.verdict = Verdict::Faulted,
                       .message = fmt::format("The kernel or its runtime ended the replay with signal {}.",
                                              WTERMSIG(ending)),
                       .matches = false};
    return report(replayed, options.json);
}

}  // namespace lanescope::cli
