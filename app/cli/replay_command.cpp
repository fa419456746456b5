#include <fmt/core.h>

#include <ranges>

#include "app/cli/captures.h"
#include "app/cli/commands.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "capture/launcher/preload.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/replay/replay.h"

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

Json toJson(const ChosenLaunch& chosen, const std::string& kernel, const ReplayResult& result) {
    Json differences = Json::array();
    for (const RegionDifference& region : result.differences) {
        Json words = Json::array();
        for (const RegionDifference::Word& word : region.firstWords) {
            words.push_back(
                {{"offset", word.offset}, {"recorded", word.recorded}, {"replayed", word.replayed}});
        }
        differences.push_back(
            {{"name", region.name}, {"differing_bytes", region.differingBytes}, {"first_words", words}});
    }
    return {{"launch", chosen.number},
            {"kernel", orNull(kernel)},
            {"matches", orNull(result.matches)},
            {"seconds", orNull(result.seconds)},
            {"verdict", toText(result.verdict)},
            {"message", result.message},
            {"depends_on_order", orNull(result.dependsOnOrder)},
            {"differences", differences},
            {"output", result.output}};
}

std::string describeDifferences(const std::vector<RegionDifference>& differences) {
    constexpr auto kRight = TextTable::Align::Right;
    std::string text;
    for (const RegionDifference& region : differences) {
        text += fmt::format("\n{} of {} in {}:\n", formatCount(region.differingBytes),
                            formatCount(region.allocation.size, "byte"), printable(region.name));
        TextTable table({{"Offset", kRight}, {"Recorded"}, {"Replayed"}});
        for (const RegionDifference::Word& word : region.firstWords) {
            table.addRow({std::to_string(word.offset), fmt::format("{:#010x}", word.recorded),
                          fmt::format("{:#010x}", word.replayed)});
        }
        text += table.render();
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

std::string describe(const ChosenLaunch& chosen, const std::string& kernel, const ReplayResult& result) {
    TextTable table = TextTable::ofFacts();
    table.addRow({"Launch", std::to_string(chosen.number)});
    table.addRow({"Kernel", kernel});
    if (result.seconds)
        table.addRow({"Time", formatDuration(static_cast<Time>(*result.seconds * 1e9)) + " (emulated)"});
    if (result.dependsOnOrder) table.addRow({"Depends on order", *result.dependsOnOrder ? "yes" : "no"});
    table.addRow({"Result", result.message});
    return table.render() + describeDifferences(result.differences) + describeOutput(result.output);
}

ReplayOptions replayOptions(const ReplayCommandOptions& options) {
    if (options.on != "emulator") {
        throw Error(fmt::format("A launch cannot be replayed on '{}'; use --on emulator.", options.on));
    }
    if (options.architecture) requireEmulated(*options.architecture);
    ReplayOptions result{.checkOrder = options.checkOrder};
    if (options.codeFile) {
        result.code = readFile(*options.codeFile);
        if (result.code.empty())
            throw Error(fmt::format("'{}' is empty; name a code object.", *options.codeFile));
    }
    return result;
}

}  // namespace

int replay(const ReplayCommandOptions& options) {
    const ReplayOptions settings = replayOptions(options);
    const ChosenLaunch chosen = openLaunch(options);
    const std::string& kernel = chosen.trace->kernel(chosen.trace->launch(chosen.number).kernel).name;
    const ReplayResult result = lanescope::replay(chosen.trace, chosen.number, settings);

    if (options.json) printJson(toJson(chosen, kernel, result));
    if (result.verdict == Verdict::Refused) throw Error(result.message);
    if (!options.json) print(describe(chosen, kernel, result));
    return result.verdict == Verdict::Matches ? status::kFine : status::kFoundError;
}

}  // namespace lanescope::cli
