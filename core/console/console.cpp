#include "core/console/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/console/background_run.h"
#include "core/console/command_table.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/stop_report.h"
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

/// Pauses it, and reports its stop if it has come to one.
void catchUpWithBackground(Context& context) {
    if (!context.background) return;
    context.background->pause();
    std::unique_ptr<BackgroundRun> run = std::move(context.background);
    Stop stop = run->takeStop();
    context.result.output += stop.output;
    if (stop.reason != Stop::Reason::Interrupted && !passesOver(stop, context))
        return reportStop(stop, context);
    context.background = std::move(run);
}

ConsoleResult runReported(Context& context, const std::stop_token& stop, std::string_view line) {
    context.result = {};
    context.stop = stop;
    const auto attempt = [&](const auto& work) {
        const auto fail = [&](std::string_view message) {
            context.complain(printable(message));
            context.result.success = false;
        };
        try {
            work();
        } catch (const Error& error) {
            fail(error.what());
        } catch (const Cancelled&) {
            fail("Quit");
        }
    };
    attempt([&] { catchUpWithBackground(context); });
    attempt([&] { runCommandLine(line, context); });
    if (context.background) context.background->resume();
    context.result.output = printableLines(context.result.output);
    context.result.error = printableLines(context.result.error);
    return std::move(context.result);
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
    if (shape.isLive) {
        context.say(shape.waveCount == 0 ? "The program has not started: set a breakpoint, and \"run\"."
                                         : "Type \"help\" for the commands.");
    } else {
        context.say(fmt::format("Grid {}, work-group {}: {} of {} lanes. Type \"help\" for the commands.",
                                formatDim3(shape.grid), formatDim3(shape.block),
                                formatCount(shape.waveCount, "wave"), shape.waveSize));
    }
    if (shape.isRecompiled)
        context.say(fmt::format("Recompiled from its source for {}: this is not the code that was recorded.",
                                shape.architecture));
    if (!shape.hasLines)
        context.say("The kernel has no line information: compile it with -g to see its source.");
    if (const WaveInfo wave = context.selectedWave(); wave.state != WaveState::Ended) {
        context.say(fmt::format("[Current thread is {}]", selectionText(context)));
        sayFrame(levelText(0), context);
    }
    return printableLines(context.result.output);
}

ConsoleResult Console::execute(std::string_view line, const std::stop_token& stop) {
    const std::string repeated = std::exchange(m_context->repeatedLine, {});
    return runReported(*m_context, stop, trimmed(line).empty() ? repeated : trimmed(line));
}

bool Console::isRunning() const {
    return m_context->background != nullptr;
}

std::optional<ConsoleResult> Console::poll() {
    if (!isRunning() || !m_context->background->hasStopped()) return std::nullopt;
    return runReported(*m_context, {}, {});
}

std::vector<std::string> Console::complete(std::string_view line) const {
    const std::string_view typed = line.substr(line.find_last_of(kBlanks) + 1);
    std::vector<std::string> words;
    if (isRunning()) m_context->background->pause();
    try {
        words = wordsAfter(trimmed(line.substr(0, line.size() - typed.size())), *m_context);
    } catch (const Error&) {
        words.clear();
    }
    if (isRunning()) m_context->background->resume();
    std::erase_if(words, [&](const std::string& word) { return !word.starts_with(typed); });
    for (std::string& word : words) word = printable(word);
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    return words;
}

}  // namespace lanescope
