#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/frames.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

constexpr std::string_view kAllRegisters = "all";
/// In the order of Register::Kind.
constexpr std::array<std::string_view, 3> kRegisterGroups{"system", "scalar", "vector"};
constexpr std::string_view kSizeLetters = "bhwg";
constexpr std::uint64_t kMostExamined = 1 << 20;

/// Takes "/x" off `arguments`, and returns the options with that letter.
PrintOptions takeFormat(std::string_view& arguments, const Context& context) {
    PrintOptions options = context.printOptions;
    if (!arguments.starts_with('/')) return options;
    arguments.remove_prefix(1);
    for (const char letter : takeName(arguments, "")) {
        if (letter >= '0' && letter <= '9') throw Error("An item count is meaningless in \"print\" command.");
        if (kSizeLetters.find(letter) != std::string_view::npos)
            throw Error("Size letters are meaningless in \"print\" command.");
        if (kFormatLetters.find(letter) == std::string_view::npos)
            throw Error(fmt::format("Undefined output format \"{}\".", letter));
        options.format = letter;
    }
    return options;
}

/// Takes "/4fw" off `arguments`. What it leaves out stays as it was.
Examination takeExamination(std::string_view& arguments, Examination how) {
    if (!arguments.empty()) how.count = 1;
    if (!arguments.starts_with('/')) return how;
    arguments.remove_prefix(1);
    const std::string_view letters = takeName(arguments, "");
    const std::size_t digits = std::min(letters.find_first_not_of("0123456789"), letters.size());
    if (digits > 0) how.count = parseNumber(letters.substr(0, digits)).value_or(UINT64_MAX);
    if (how.count > kMostExamined) throw Error(fmt::format("\"x\" shows at most {} items.", kMostExamined));
    std::optional<unsigned> unit;
    for (const char letter : letters.substr(digits)) {
        if (const std::size_t size = kSizeLetters.find(letter); size != std::string_view::npos)
            unit = 1U << size;
        else if (letter == 's' || letter == 'i' || kFormatLetters.find(letter) != std::string_view::npos)
            how.format = letter;
        else
            throw Error(fmt::format("Undefined output format \"{}\".", letter));
    }
    how.unit = unit.value_or(how.format == 'a'                    ? 8
                             : how.format == 'c'                  ? 1
                             : how.format == 'f' && how.unit == 1 ? 4
                                                                  : how.unit);
    return how;
}

void examineInstructions(std::string_view start, std::uint64_t count, Context& context) {
    const auto address = static_cast<std::uint64_t>(context.number(start.empty() ? "$pc" : start));
    const WaveInfo wave = context.selectedWave();
    for (const DisassemblyLine& line : context.session.disassemble(address)) {
        if (line.address < address) continue;
        if (count-- == 0)
            return void(context.repeatedLine =
                            fmt::format("x/{}i {:#x}", context.examination.count, line.address));
        context.say(fmt::format("{} {:#x} {}:\t{}", line.address == wave.place.pc ? "=>" : "  ", line.address,
                                symbolText(context.session.placeAt(line.address)), line.text));
    }
}

/// While waves run, only constants and the selection's own variables mean anything.
bool readsTheWave(std::string_view expression) {
    while (!expression.empty()) {
        const std::string_view name = takeName(expression, "$_");
        if (name.empty() && expression.find_first_of("*[") == 0) return true;
        if (name.empty())
            expression.remove_prefix(std::min<std::size_t>(expression.size(), 1));
        else if (name.find_first_of("0123456789") != 0 &&
                 !isOneOf(name, {"$_lane", "$_lane_count", "$_thread", "$_gthread", "$_wave_id"}))
            return true;
    }
    return false;
}

void sayRegister(const Register& shown, Context& context) {
    const auto in = [&](char format) {
        return context.session
            .evaluate('$' + shown.name, context.focus(), {format, context.printOptions.repeats})
            .text;
    };
    context.say(shown.kind == Register::Kind::Vector
                    ? fmt::format("{:14} {}", shown.name, in('x'))
                    : fmt::format("{:14} {:19} {}", shown.name, in('x'), in(kNaturalFormat)));
}

bool isNamed(const Register& candidate, std::string_view name) {
    return name == candidate.name || name == kAllRegisters ||
           name == kRegisterGroups.at(static_cast<std::size_t>(candidate.kind));
}

/// One whose names are not in scope is left out, as in GDB.
void sayDisplay(std::uint64_t number, std::string_view arguments, bool isNew, Context& context) {
    const std::string title = fmt::format("{}: {}", number, arguments);
    try {
        const PrintOptions options = takeFormat(arguments, context);
        context.say(fmt::format("{} = {}", title,
                                context.session.evaluate(arguments, context.focus(), options).text));
    } catch (const Error& error) {
        if (isNew) throw;
        if (!contains(error.what(), "No symbol"))
            context.say(fmt::format("{} = <error: {}>", title, error.what()));
    }
}

std::uint64_t parseLimit(std::string_view arguments) {
    const auto limit = arguments == "unlimited" ? 0 : parseNumber(arguments);
    if (!limit) throw Error("Argument required (integer to set it to, or \"unlimited\").");
    return *limit == 0 ? std::numeric_limits<std::uint64_t>::max() : *limit;
}

}  // namespace

void printCommand(std::string_view arguments, Context& context) {
    const PrintOptions options = takeFormat(arguments, context);
    if (context.background && readsTheWave(arguments)) throw Error("Selected thread is running.");
    const LaneReading reading =
        context.session.print(arguments.empty() ? "$" : arguments, context.focus(), options);
    context.say(reading.text + (reading.isFromEntry ? "  (from the parameters as they were passed)" : ""));
}

void whatisCommand(std::string_view arguments, Context& context) {
    const std::string type =
        context.session.evaluate(arguments.empty() ? "$" : arguments, context.focus(), {}).type;
    context.say("type = " + (type.empty() ? "<not known>" : type));
}

void examineCommand(std::string_view arguments, Context& context) {
    context.examination = takeExamination(arguments, context.examination);
    if (context.examination.format == 'i')
        return examineInstructions(arguments, context.examination.count, context);
    context.session.examine(arguments, context.focus(), context.examination, context.result.output);
    context.repeatedLine = "x";
}

void displayCommand(std::string_view arguments, Context& context) {
    if (arguments.empty()) {
        for (const auto& [number, text] : context.displays) sayDisplay(number, text, false, context);
        return;
    }
    sayDisplay(context.lastDisplay + 1, arguments, true, context);
    context.displays.emplace(++context.lastDisplay, arguments);
}

void undisplayCommand(std::string_view arguments, Context& context) {
    const std::vector<IdRange> ids = parseIds(arguments, "display number");
    if (std::erase_if(context.displays, [&](const auto& it) { return selects(ids, it.first); }) == 0 &&
        !ids.empty())
        throw Error(fmt::format("No display number {}.", ids[0].first));
}

void infoRegistersCommand(std::string_view arguments, Context& context) {
    const std::vector<Register> registers = context.session.registers(context.session.selectedThread());
    if (registers.empty()) throw Error("The program has no registers now.");
    if (arguments.empty()) arguments = kAllRegisters;
    while (!arguments.empty()) {
        std::string_view name = takeWord(arguments);
        if (name.starts_with('$')) name.remove_prefix(1);
        bool any = false;
        for (const Register& candidate : registers) {
            if (!isNamed(candidate, name)) continue;
            sayRegister(candidate, context);
            any = true;
        }
        if (!any) throw Error(fmt::format("Invalid register `{}'", name));
    }
}

void setPrintRepeatsCommand(std::string_view arguments, Context& context) {
    context.printOptions.repeats = parseLimit(arguments);
}

void setPrintElementsCommand(std::string_view arguments, Context& context) {
    context.printOptions.elements = parseLimit(arguments);
}

std::vector<std::string> registerAndGroupNames(const Context& context) {
    std::vector<std::string> names(kRegisterGroups.begin(), kRegisterGroups.end());
    names.emplace_back(kAllRegisters);
    for (const Register& each : context.session.registers(context.session.selectedThread()))
        names.push_back(each.name);
    return names;
}

std::vector<std::string> variableNames(const Context& context) {
    std::vector<std::string> names{"$_lane",    "$_lane_count", "$_step",   "$_thread", "$_wave_id",
                                   "threadIdx", "blockIdx",     "blockDim", "gridDim"};
    if (context.selectedWave().state == WaveState::Ended) return names;
    for (const Register& each : context.session.registers(context.session.selectedThread()))
        names.push_back('$' + each.name);
    for (const LaneVariable& each : context.session.variables(context.focus(), {.elements = 1}))
        names.push_back(each.name);
    return names;
}

}  // namespace lanescope::console
