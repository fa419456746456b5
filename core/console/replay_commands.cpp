// The commands that ROCgdb does not have, since only a replay can answer them.

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/text_table.h"
#include "core/console/commands.h"
#include "core/console/stop_report.h"
#include "core/console/words.h"
#include "core/lanes/launch_study.h"

namespace lanescope::console {
namespace {

ReplayControl& replayOf(Context& context) {
    ReplayControl* control = context.session.replayControl();
    if (control == nullptr)
        throw Error("Only a saved launch can answer that: record the program with --dump.");
    return *control;
}

}  // namespace

void gotoStepCommand(std::string_view arguments, Context& context) {
    if (arguments.empty()) throw Error("Argument required (a step of the wave; $_step is the present one).");
    const std::int64_t step = context.number(arguments);
    if (step < 0) throw Error("negative value");
    depart(context);
    const Stop stop = replayOf(context).goToStep(static_cast<std::uint64_t>(step), context.stop);
    context.result.output += stop.output;
    reportStop(stop, context);
}

void whoWroteCommand(std::string_view arguments, Context& context) {
    ReplayControl& replay = replayOf(context);
    if (arguments.empty()) throw Error("Argument required (an element of global memory, such as out[17]).");
    const LaneReading element = context.session.evaluate(arguments, context.focus(), {});
    if (!element.address) throw Error("Attempt to take address of value not located in memory.");
    if (element.isLocal) throw Error("That is not in global memory: \"watch\" it, and \"reverse-continue\".");
    depart(context);
    reportStop(replay.runToLastWrite(*element.address, element.size, context.stop), context);
}

void infoAccessesCommand(std::string_view arguments, Context& context) {
    expectNoArguments("info accesses", arguments);
    const LaunchProfile profile = replayOf(context).study()->profile(kUsualProfileLength, context.stop);
    using Align = TextTable::Align;
    TextTable table({{"Where"},
                     {"Access"},
                     {"Requests", Align::Right},
                     {"Cost", Align::Right},
                     {"Ideal", Align::Right},
                     {"Verdict"}});
    for (const AccessSummary& it : profile.accesses)
        table.addRow({it.where(), std::string(it.kind()), formatCount(it.requests), formatCount(it.cost),
                      formatCount(it.idealCost), it.verdict()});
    context.result.output +=
        profile.accesses.empty() ? "No lane reaches global memory or the LDS.\n" : table.render();
    context.say(profile.caption());
}

}  // namespace lanescope::console
