#include <fmt/core.h>

#include "core/base/text_table.h"
#include "core/console/command_table.h"
#include "core/console/context.h"

namespace lanescope::console {
namespace {

std::string usageOf(const Command& command) {
    return fmt::format("{}{}{}", command.name, command.arguments.empty() ? "" : " ", command.arguments);
}

/// A line for each command that runs and whose name starts with `prefix`.
void saySummaries(std::string_view prefix, Context& context) {
    TextTable table = TextTable::ofFacts();
    for (const Command& command : allCommands()) {
        if (!command.name.starts_with(prefix) || !command.doesSomething()) continue;
        // The settings would crowd the main list.
        if (prefix.empty() && command.name.starts_with("set ")) continue;
        table.addRow({usageOf(command), std::string(command.help.substr(0, command.help.find('\n')))});
    }
    context.result.output += table.render();
}

}  // namespace

void helpCommand(std::string_view arguments, Context& context) {
    if (arguments.empty()) {
        saySummaries("", context);
        context.say(
            "\n\"help COMMAND\" says more, and \"help set\" lists the settings. Commands can be "
            "abbreviated.");
        context.say("An empty line repeats the last motion, list or x.");
        return;
    }
    const Command& command = takeCommand(arguments);
    if (!command.doesSomething()) {
        saySummaries(fmt::format("{} ", command.name), context);
        return;
    }
    context.say("Usage: " + usageOf(command));
    if (!command.aliases.empty()) context.say(fmt::format("Also spelled: {}", command.aliases));
    context.say(command.help);
}

}  // namespace lanescope::console
