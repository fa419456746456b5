#include <fmt/core.h>

#include <array>
#include <limits>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/console/commands.h"
#include "core/console/context.h"
#include "core/console/expression.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

constexpr std::string_view kAllRegisters = "all";
/// In the order of Register::Kind.
constexpr std::array<std::string_view, 3> kRegisterGroups{"system", "scalar", "vector"};

/// Takes "/x" off `arguments`, and returns its letter.
char takeFormat(std::string_view& arguments) {
    char format = kNaturalFormat;
    if (!arguments.starts_with('/')) return format;
    arguments.remove_prefix(1);
    for (const char letter : takeName(arguments, "")) {
        if (letter >= '0' && letter <= '9') throw Error("An item count is meaningless in \"print\" command.");
        if (std::string_view("bhwg").find(letter) != std::string_view::npos) {
            throw Error("Size letters are meaningless in \"print\" command.");
        }
        if (kFormatLetters.find(letter) == std::string_view::npos) {
            throw Error(fmt::format("Undefined output format \"{}\".", letter));
        }
        format = letter;
    }
    return format;
}

void sayRegister(const Register& shown, Context& context) {
    const Value value = registerValue(shown);
    const auto in = [&](char format) {
        return formatValue(value, {format, context.printOptions.repeats}, context.session);
    };
    if (value.isVector()) {
        context.say(fmt::format("{:14} {}", shown.name, in('x')));
    } else {
        const char natural = value.type == ValueType::CodeAddress ? 'a' : kNaturalFormat;
        context.say(fmt::format("{:14} {:19} {}", shown.name, in('x'), in(natural)));
    }
}

bool isNamed(const Register& candidate, std::string_view name) {
    return name == candidate.name || name == kAllRegisters ||
           name == kRegisterGroups.at(static_cast<std::size_t>(candidate.kind));
}

}  // namespace

void printCommand(std::string_view arguments, Context& context) {
    const PrintOptions options{takeFormat(arguments), context.printOptions.repeats};
    Value value = evaluate(arguments.empty() ? "$" : arguments, context);
    const std::string text = formatValue(value, options, context.session);
    context.history.push_back(std::move(value));
    context.say(fmt::format("${} = {}", context.history.size(), text));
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
    const auto repeats = arguments == "unlimited" ? 0 : parseNumber(arguments);
    if (!repeats) throw Error("Argument required (integer to set it to, or \"unlimited\").");
    context.printOptions.repeats = *repeats == 0 ? std::numeric_limits<std::uint64_t>::max() : *repeats;
}

std::vector<std::string> registerAndGroupNames(const Context& context) {
    std::vector<std::string> names(kRegisterGroups.begin(), kRegisterGroups.end());
    names.emplace_back(kAllRegisters);
    for (const Register& each : context.session.registers(context.session.selectedThread())) {
        names.push_back(each.name);
    }
    return names;
}

}  // namespace lanescope::console
