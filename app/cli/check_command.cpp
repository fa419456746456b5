#include <fmt/core.h>

#include "app/cli/captures.h"
#include "app/cli/exit_status.h"
#include "app/cli/json_output.h"
#include "app/cli/long_work.h"
#include "app/cli/record_options.h"
#include "app/cli/time_option.h"
#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/checks/check.h"

namespace lanescope::cli {
namespace {

using namespace checks;

Kind parseKind(std::string_view name) {
    if (const std::optional<Kind> kind = kindNamed(name)) return *kind;
    std::string names;
    for (std::size_t i = 0; i < kKindCount; ++i)
        names += fmt::format("{}{}", i > 0 ? ", " : "", toText(static_cast<Kind>(i)));
    throw Error(fmt::format("'{}' is not a kind of finding; choose from {}.", name, names));
}

CheckOptions checkOptions(const CheckCommandOptions& options) {
    CheckOptions result{.interprets = !options.isQuick, .types = options.types};
    if (!options.kinds.empty()) result.kinds.reset();
    for (std::string_view list : options.kinds) {
        do {
            result.kinds.set(toNumber(parseKind(takeUpTo(list, ','))));
        } while (!list.empty());
    }
    if (options.launches) {
        const LaunchRange range = parseLaunchRange(*options.launches);
        result.firstLaunch = range.first;
        result.lastLaunch = range.last;
    }
    if (const auto limit = parseTime(options.timeLimit, "--time-limit")) result.timeLimit = *limit;
    return result;
}

Json toJson(Dim3 place) {
    return {place.x, place.y, place.z};
}

Json toJson(const Trace& trace, const Finding& finding) {
    const auto& [collective, element, lane, location, other] =
        std::tie(finding.collective, finding.element, finding.lane, finding.location, finding.otherLocation);
    const auto call = finding.call ? trace.event(*finding.call) : std::nullopt;
    return {{"kind", toText(finding.kind)},
            {"severity", finding.isNote ? "note" : "error"},
            {"message", fullMessage(finding)},
            {"launch", orNull(finding.launch)},
            {"kernel", orNull(finding.kernel)},
            {"rank", collective ? Json(collective->rank) : Json()},
            {"communicator", collective ? Json(collective->communicator) : Json()},
            {"operation", collective ? orNull(collective->operation) : Json()},
            {"call", call ? Json(trace.text(call->name)) : Json()},
            {"file", location ? Json(location->file) : Json()},
            {"line", location ? Json(location->line) : Json()},
            {"other_file", other ? Json(other->file) : Json()},
            {"other_line", other ? Json(other->line) : Json()},
            {"buffer", element ? Json(element->buffer) : Json()},
            {"index", element ? Json(element->index) : Json()},
            {"work_group", lane ? toJson(lane->group) : Json()},
            {"work_item", lane ? toJson(lane->workItem) : Json()},
            {"thread", lane ? Json(lane->thread) : Json()},
            {"lane", lane ? Json(lane->lane) : Json()},
            {"instruction", orNull(finding.instruction)},
            {"repeats", finding.repeats}};
}

std::string describe(const Trace& trace, const CheckResult& result) {
    std::string text;
    for (const Finding& finding : result.findings)
        text += fmt::format("{} ({}): {}\n", finding.isNote ? "Note" : "Error", toText(finding.kind),
                            printable(fullMessage(finding)));
    if (!result.unchecked.empty()) text += text.empty() ? "Not checked:\n" : "\nNot checked:\n";
    for (const std::string& sentence : result.unchecked) text += "  " + printable(sentence) + '\n';
    return text + (text.empty() ? "" : "\n") + summaryOf(result, trace) + '\n';
}

}  // namespace

int check(const CheckCommandOptions& options) {
    const CheckOptions settings = checkOptions(options);
    const auto trace = openCaptures(options.files);
    const CheckResult result = checkCapture(trace, settings, LongWork("Checking").progress());
    if (options.json) {
        Json findings = Json::array();
        for (const Finding& finding : result.findings) findings.push_back(toJson(*trace, finding));
        printJson({{"findings", findings},
                   {"errors", result.errorCount()},
                   {"unchecked", result.unchecked},
                   {"launches", trace->launchCount()},
                   {"scanned", result.scanned},
                   {"interpreted", result.interpreted}});
    } else {
        print(describe(*trace, result));
    }
    return result.errorCount() > 0 ? status::kFoundError : status::kFine;
}

}  // namespace lanescope::cli
