#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

constexpr std::uint32_t kMostFrames = 10'000;

std::vector<LaneFrame> allFrames(const Context& context) {
    std::vector<LaneFrame> frames =
        context.session.frames(context.focus().thread, context.focus().lane, kMostFrames);
    if (frames.empty()) throw Error("No stack.");
    return frames;
}

void showFrame(std::int64_t level, Context& context) {
    context.session.selectFrame(static_cast<std::uint32_t>(level));
    sayFrame(levelText(context.focus().frame), context);
}

void climb(std::int64_t distance, Context& context) {
    const std::int64_t from = context.focus().frame;
    const std::int64_t to = std::clamp<std::int64_t>(
        from + std::clamp<std::int64_t>(distance, -std::int64_t{kMostFrames}, kMostFrames), 0,
        std::ssize(allFrames(context)) - 1);
    if (to == from && distance > 0) throw Error("Initial frame selected; you can't go up.");
    if (to == from && distance < 0) throw Error("Bottom (innermost) frame selected; you can't go down.");
    showFrame(to, context);
}

/// Returns whether there were any.
bool sayVariables(LaneFocus focus, bool parameters, std::string_view indent, Context& context) {
    bool any = false;
    for (const LaneVariable& variable : context.session.variables(focus, context.printOptions)) {
        if (variable.isParameter != parameters) continue;
        context.say(fmt::format("{}{} = {}", indent, nameOf(variable), variable.value.text));
        any = true;
    }
    return any;
}

void infoVariables(bool parameters, Context& context) {
    if (sayVariables(context.focus(), parameters, "", context)) return;
    context.say(!context.session.shape().hasLines ? "No symbol table info available."
                : parameters                      ? "No arguments."
                                                  : "No locals.");
}

}  // namespace

void backtraceCommand(std::string_view arguments, Context& context) {
    const bool isFull = arguments.starts_with("full") || arguments.starts_with("-full");
    if (isFull) takeWord(arguments);
    const std::vector<LaneFrame> frames = allFrames(context);
    const std::int64_t size = std::ssize(frames);
    const std::int64_t count = arguments.empty() ? size : std::clamp(context.number(arguments), -size, size);
    LaneFocus focus = context.focus();
    for (focus.frame = count < 0 ? size + count : 0; focus.frame < (count < 0 ? size : count);
         ++focus.frame) {
        context.say(levelText(focus.frame) + frameText(frames[focus.frame]));
        if (isFull && !sayVariables(focus, false, "        ", context)) context.say("No locals.");
    }
    if (count >= 0 && count < size) context.say("(More stack frames follow...)");
}

void frameCommand(std::string_view arguments, Context& context) {
    const std::int64_t count = std::ssize(allFrames(context));
    if (arguments.starts_with("level ")) takeWord(arguments);
    const std::int64_t level = arguments.empty() ? context.focus().frame : context.number(arguments);
    if (level < 0 || level >= count) throw Error(fmt::format("No frame at level {}.", arguments));
    showFrame(level, context);
}

void upCommand(std::string_view arguments, Context& context) {
    climb(arguments.empty() ? 1 : context.number(arguments), context);
    context.repeatedLine = "up";
}

void downCommand(std::string_view arguments, Context& context) {
    climb(arguments.empty() ? -1 : -std::max<std::int64_t>(context.number(arguments), -INT64_MAX), context);
    context.repeatedLine = "down";
}

void infoLocalsCommand(std::string_view arguments, Context& context) {
    expectNoArguments("info locals", arguments);
    infoVariables(false, context);
}

void infoArgsCommand(std::string_view arguments, Context& context) {
    expectNoArguments("info args", arguments);
    infoVariables(true, context);
}

}  // namespace lanescope::console
