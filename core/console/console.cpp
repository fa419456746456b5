#include "core/console/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/console/command_table.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/words.h"

namespace lanescope {

using namespace console;

namespace {

/// As printable(), but line ends and tabs stay.
std::string printableLines(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of("\n\t"), text.size());
        safe += printable(text.substr(0, end));
        if (end == text.size()) break;
        safe += text[end];
        text.remove_prefix(end + 1);
    }
    return safe;
}

void run(std::string_view line, Context& context) {
    if (line.empty() || line.starts_with('#')) return;
    const Command& command = takeCommand(line);
    if (!command.run) {
        helpCommand(command.name, context);
        throw Error(fmt::format("\"{}\" must be followed by the name of a subcommand.", command.name));
    }
    command.run(line, context);
}

/// Every word that can follow `words`.
std::vector<std::string> wordsAfter(std::string_view words, const Context& context) {
    const Command* command = words.empty() ? nullptr : &takeCommand(words);
    if (command && command->run == helpCommand) return wordsAfter(words, context);

    std::vector<std::string> found;
    if (command && command->complete) found = command->complete(context);
    if (!words.empty()) return found;
    for (const Command* child : subcommands(command ? command->name : "")) {
        if (child->isAvailable()) found.emplace_back(child->lastWord());
    }
    return found;
}

}  // namespace

Console::Console(LaneSession& session) : m_context(std::make_unique<Context>(session)) {}

Console::~Console() = default;

std::string Console::greeting() const {
    Context context(m_context->session);
    const LaunchShape& shape = context.session.shape();
    context.say(printable(shape.kernel));
    context.say(fmt::format("Grid {}, work-group {}: {} of {} lanes. Type \"help\" for the commands.",
                            formatDim3(shape.grid), formatDim3(shape.block),
                            formatCount(shape.waveCount, "wave"), shape.waveSize));
    if (!shape.hasLines)
        context.say("The kernel has no line information: compile it with -g to see its source.");
    if (const WaveInfo wave = context.selectedWave(); wave.state != WaveState::Ended) {
        context.say(fmt::format("[Current thread is {}]", selectionText(context)));
        sayFrame("#0  ", wave.place, context);
    }
    return printableLines(context.result.output);
}

ConsoleResult Console::execute(std::string_view line, const std::stop_token& stop) {
    Context& context = *m_context;
    const std::string repeated = std::exchange(context.repeatedLine, {});
    context.result = {};
    context.stop = stop;
    const auto fail = [&](std::string_view message) {
        context.complain(printable(message));
        context.result.success = false;
    };
    try {
        run(trim(line).empty() ? repeated : trim(line), context);
    } catch (const Error& error) {
        fail(error.what());
    } catch (const Cancelled&) {
        fail("Quit");
    }
    context.result.output = printableLines(context.result.output);
    context.result.error = printableLines(context.result.error);
    return std::move(context.result);
}

std::vector<std::string> Console::complete(std::string_view line) const {
    const std::string_view typed = line.substr(line.find_last_of(kBlanks) + 1);
    std::vector<std::string> words;
    try {
        words = wordsAfter(trim(line.substr(0, line.size() - typed.size())), *m_context);
    } catch (const Error&) {
        return {};
    }
    std::erase_if(words, [&](const std::string& word) { return !word.starts_with(typed); });
    for (std::string& word : words) word = printable(word);
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    return words;
}

}  // namespace lanescope
