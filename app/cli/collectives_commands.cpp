// The commands for a job's collectives: collectives, and replay --collectives.

#include <fmt/format.h>

#include "app/cli/captures.h"
#include "app/cli/collectives_json.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/long_work.h"
#include "app/cli/time_option.h"
#include "capture/collectives/collective_replay.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/collectives/replay_plan.h"
#include "core/collectives/wording.h"
#include "core/report/collectives.h"
#include "core/report/report.h"

namespace lanescope::cli {
namespace {

using namespace lanescope::collectives;

constexpr std::uint64_t kUsualRows = 10;

ReplaySettings settingsOf(const ReplayCommandOptions& options) {
    const bool isOfLaunch = options.launch || options.architecture || options.waveSize || options.codeFile ||
                            options.checkOrder || options.comparing.tolerance ||
                            options.comparing.absoluteTolerance;
    if (isOfLaunch)
        throw Error("--collectives replays a whole job, and takes no flag that is about one launch.");
    if (options.on.value_or("device") != "device")
        throw Error(
            "Collectives are replayed on a device; for the emulated one, put 'lanescope emulate --' before "
            "the command.");
    if (options.runs == 0U) throw Error("--repeat needs at least one run.");
    ReplaySettings settings{.place = placeInJob(),
                            .library = options.library,
                            .device = options.device,
                            .rendezvous = options.rendezvous.value_or("."),
                            .runs = options.runs.value_or(1)};
    if (const auto patience = parseTime(options.timeout, "--timeout")) settings.patience = *patience;
    settings.giveUp = [](const std::string& sentence) {
        say(sentence);
        std::_Exit(status::kRefused);
    };
    return settings;
}

/// The rates of a replayed operation, in bytes a second.
struct Bandwidth {
    double algorithm = 0;
    double bus = 0;
};

std::optional<Bandwidth> bandwidthOf(const Job& job, const ReplayTimes& times, std::uint32_t index) {
    const Operation& operation = job.operations[index];
    if (times.ownSeconds[index] <= 0) return std::nullopt;
    const double rate = static_cast<double>(bytesOf(job, operation)) / times.ownSeconds[index];
    return Bandwidth{rate, rate * busFactor(job.call(job.leadOf(operation)).kind,
                                            job.communicators[operation.communicator].size)};
}

void printReplayJson(const JobReport& report, const ReplayTimes& times,
                     const std::vector<std::uint32_t>& replayed) {
    Json calls = Json::array();
    for (const std::uint32_t index : replayed) {
        const std::optional<Bandwidth> bandwidth = bandwidthOf(report.job, times, index);
        const OperationTime& recorded = report.study.operations[index];
        Json& call = calls.emplace_back(operationJson(report.job, index));
        call["seconds"] = times.seconds[index];
        call["algbw"] = bandwidth ? Json(bandwidth->algorithm) : Json();
        call["busbw"] = bandwidth ? Json(bandwidth->bus) : Json();
        call["recorded_seconds"] =
            recorded.hasKernels() ? Json(static_cast<double>(recorded.transfer()) / 1e9) : Json();
    }
    printJson({{"matches", nullptr},
               {"seconds", times.totalSeconds},
               {"ranks", report.job.size},
               {"library", times.library},
               {"left_out", report.job.operations.size() - replayed.size()},
               {"calls", calls}});
}

void printReplayTable(const JobReport& report, const ReplayTimes& times,
                      const std::vector<std::uint32_t>& replayed) {
    constexpr auto kRight = TextTable::Align::Right;
    const Job& job = report.job;
    const auto timeOf = [](double seconds) { return formatDuration(static_cast<Time>(seconds * 1e9)); };
    TextTable table({{"Operation", kRight},
                     {"Comm", kRight},
                     {"Size", kRight},
                     {"Time", kRight},
                     {"Algorithm", kRight},
                     {"Bus", kRight},
                     {"Recorded", kRight},
                     {"Call"}});
    for (const std::uint32_t index : replayed) {
        const Operation& operation = job.operations[index];
        const std::optional<Bandwidth> bandwidth = bandwidthOf(job, times, index);
        const OperationTime& recorded = report.study.operations[index];
        table.addRow(
            {std::to_string(index), std::to_string(operation.communicator),
             formatBytes(bytesOf(job, operation)), timeOf(times.seconds[index]),
             bandwidth ? formatRate(bandwidth->algorithm) : "-", bandwidth ? formatRate(bandwidth->bus) : "-",
             recorded.hasKernels() ? formatDuration(recorded.transfer()) : "-", describe(job, operation)});
    }
    print(table.render());
    print(fmt::format("\nReplayed {} on {} with {}, in {}.\n", formatCount(replayed.size(), "operation"),
                      formatCount(job.size, "rank"), times.library, timeOf(times.totalSeconds)));
    if (const std::size_t leftOut = job.operations.size() - replayed.size())
        print(fmt::format("Left out: {} that not all ranks recorded.\n", formatCount(leftOut, "operation")));
}

}  // namespace

int collectivesCommand(const AnalyzeOptions& options) {
    const TimeWindow window = parseWindow(options.range);
    const auto trace = openCaptures(options.files);
    const JobReport job =
        examineJob(*trace, window.within(trace->span()), LongWork("Matching the ranks").progress());
    if (options.json) {
        printWholeJobJson(*trace, job);
        return status::kFine;
    }
    const std::vector<report::Section> sections = report::collectiveSections(*trace, job);
    if (sections.empty()) print("The trace holds no call to NCCL or RCCL.\n");
    for (const report::Section& section : sections)
        print((&section == sections.data() ? "" : "\n") +
              report::toText(section, trace->span().begin, options.rows.value_or(kUsualRows)));
    return status::kFine;
}

int replayCollectivesCommand(const ReplayCommandOptions& options) {
    const ReplaySettings settings = settingsOf(options);
    std::vector<std::string> files{options.file};
    files.insert(files.end(), options.moreFiles.begin(), options.moreFiles.end());
    const auto trace = openCaptures(files);
    const JobReport report = examineJob(*trace, {}, {});
    const std::optional<ReplayTimes> times = replayCollectives(*trace, report, settings);
    if (!times) return status::kFine;

    std::vector<std::uint32_t> replayed;
    for (std::uint32_t index = 0; index < report.job.operations.size(); ++index) {
        if (isReplayed(report.job, report.job.operations[index])) replayed.push_back(index);
    }
    if (const std::size_t unmatched = report.job.callCount - report.job.calls.size())
        say(fmt::format("{} left out, since the files do not say enough of them.",
                        formatCount(unmatched, "call is", "calls are")));
    options.json ? printReplayJson(report, *times, replayed) : printReplayTable(report, *times, replayed);
    return status::kFine;
}

}  // namespace lanescope::cli
