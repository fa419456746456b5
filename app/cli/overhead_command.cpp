#include <fmt/core.h>

#include <cmath>

#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "app/cli/record_options.h"
#include "app/cli/run_program.h"
#include "capture/launcher/program_path.h"
#include "capture/overhead/comparison.h"
#include "core/base/text.h"
#include "core/base/text_table.h"

namespace lanescope::cli {
namespace {

/// The places of our own two among the series. Peers follow.
constexpr std::size_t kBare = 0;
constexpr std::size_t kRecorded = 1;

struct Way {
    std::string name;
    std::function<int()> run;
};

Way unrecorded(std::string name, std::vector<std::string> command, const RecordOptions& options) {
    return {std::move(name), [command = std::move(command),
                              guests = Guests{.emulatedArchitecture = options.emulatedArchitecture}] {
                return ProgramRun(command, guests).run().asShellStatus();
            }};
}

/// The prefix is for the shell to read, and the program's words are not.
Way peerOf(const std::string& text, const RecordOptions& options) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
        throw Error(
            fmt::format("'{}' is not a peer; write a name, '=' and the words to put before the program, "
                        "such as --peer 'nsys=nsys profile'.",
                        text));
    }
    std::vector<std::string> command{"/bin/sh", "-c", text.substr(equals + 1) + " \"$@\"", "sh"};
    command.insert(command.end(), options.command.begin(), options.command.end());
    return unrecorded(text.substr(0, equals), std::move(command), options);
}

std::string formatTime(double nanoseconds) {
    if (std::abs(nanoseconds) < 1000) return fmt::format("{:.1f} ns", nanoseconds);
    return (nanoseconds < 0 ? "-" : "") + formatDuration(std::llround(std::abs(nanoseconds)));
}

std::string renderTimes(const Comparison& comparison) {
    using enum TextTable::Align;
    TextTable table({{"Run"},
                     {comparison.reportedByProgram ? "One operation" : "Whole command", Right},
                     {"Added", Right},
                     {"Ratio", Right},
                     {"Range", Right},
                     {"Peak memory", Right}});
    for (const ComparedSeries& series : comparison.series) {
        const bool isBare = &series == &comparison.series[kBare];
        table.addRow({series.name, formatTime(series.ns), isBare ? "" : formatTime(series.addedNs),
                      isBare ? "" : fmt::format("{:.2f}", series.ratio),
                      isBare ? "" : fmt::format("{:.2f} to {:.2f}", series.lowestRatio, series.highestRatio),
                      formatBytes(series.typical.programBytes)});
    }
    return table.render();
}

std::string renderRecorder(const Comparison& comparison, double clockRead) {
    const ComparedSeries& ours = comparison.series[kRecorded];
    const RunFigures& run = ours.typical;
    TextTable facts = TextTable::ofFacts();
    if (comparison.reportedByProgram) {
        facts.addRow({"Adds", fmt::format("{:.1f} times one clock_gettime, which takes {}",
                                          ours.addedNs / clockRead, formatTime(clockRead))});
    }
    for (const ComparedSeries& peer : std::span(comparison.series).subspan(kRecorded + 1)) {
        if (peer.addedNs <= 0) continue;
        facts.addRow(
            {"Adds", fmt::format("{:.2f} times what {} adds", ours.addedNs / peer.addedNs, peer.name)});
    }
    std::string capture =
        fmt::format("{} for {}", formatBytes(run.fileBytes), formatCount(run.events, "event"));
    if (run.events > 0) {
        capture += fmt::format(", {:.1f} B each",
                               static_cast<double>(run.fileBytes) / static_cast<double>(run.events));
    }
    facts.addRow({"Capture", fmt::format("{}; {} lost, {} untimed", capture, formatCount(run.lost),
                                         formatCount(run.untimed))});
    facts.addRow({"Collector", fmt::format("{} of processor time, {} at its peak",
                                           formatTime(run.launcherCpuNs), formatBytes(run.launcherBytes))});
    return facts.render();
}

Json toJson(const Comparison& comparison, unsigned rounds, double clockRead) {
    Json runs = Json::array();
    for (const ComparedSeries& series : comparison.series) {
        runs.push_back({{"name", series.name},
                        {"ns", series.ns},
                        {"added_ns", series.addedNs},
                        {"ratio", series.ratio},
                        {"lowest_ratio", series.lowestRatio},
                        {"highest_ratio", series.highestRatio},
                        {"peak_bytes", series.typical.programBytes}});
    }
    const RunFigures& ours = comparison.series[kRecorded].typical;
    return {
        {"measure", comparison.reportedByProgram ? "operation" : "command"},
        {"rounds", rounds},
        {"clock_read_ns", clockRead},
        {"runs", runs},
        {"capture",
         {{"bytes", ours.fileBytes},
          {"events", ours.events},
          {"lost", ours.lost},
          {"untimed", ours.untimed}}},
        {"collector", {{"cpu_ns", std::llround(ours.launcherCpuNs)}, {"peak_bytes", ours.launcherBytes}}}};
}

}  // namespace

int overhead(const OverheadOptions& options) {
    if (options.rounds == 0) throw Error("--runs needs a number from 1 up.");
    findProgram(options.record.command.at(0), Environment::ofThisProcess().get("PATH"));
    const HeldSignals signals;
    const TemporaryFolder scratch("lanescope-overhead");
    const std::filesystem::path capture = scratch.path() / "run.lsc";
    CollectorOptions recording = collectorOptions(options.record);
    recording.output = capture;
    std::vector<Way> ways{unrecorded("bare", options.record.command, options.record),
                          {"lanescope", [&] { return record(recording); }}};
    for (const std::string& peer : options.peers) ways.push_back(peerOf(peer, options.record));

    std::vector<Series> all;
    all.reserve(ways.size());
    for (const Way& way : ways) all.push_back({way.name});
    // A shared machine's speed drifts, so the clock too is timed in every round.
    std::vector<double> clockReads;
    // Round 0 fills the caches of compiled kernels and is not counted. Each round starts with another way.
    for (unsigned round = 0; round <= options.rounds; ++round) {
        for (std::size_t turn = 0; turn < ways.size(); ++turn) {
            const std::size_t i = (round + turn) % ways.size();
            try {
                const RunFigures run = measureRun(ways[i].run, scratch.path(), capture, signals);
                if (round == 0) continue;
                all[i].runs.push_back(run);
                clockReads.push_back(clockReadNs());
            } catch (const RunFailed& failure) {
                say(fmt::format("The {} run ended with status {}, so nothing is compared.{}{}", ways[i].name,
                                failure.status, *failure.what() ? " It said: " : "", failure.what()));
                return status::kFoundError;
            }
        }
    }

    const Comparison comparison = compare(all);
    const double clockRead = median(clockReads);
    if (options.json) {
        printJson(toJson(comparison, options.rounds, clockRead));
    } else {
        print(fmt::format("Medians of {}\n\n{}\n{}", formatCount(options.rounds, "round"),
                          renderTimes(comparison), renderRecorder(comparison, clockRead)));
    }
    return status::kFine;
}

}  // namespace lanescope::cli
