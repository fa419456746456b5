#include "core/live/mi_values.h"

#include <fmt/core.h>

#include <charconv>

#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope::live {
namespace {

std::optional<SourceLocation> locationIn(const MiValue& record) {
    if (record["line"].number() == 0) return std::nullopt;
    return SourceLocation{record[record["fullname"].isEmpty() ? "file" : "fullname"].text,
                          static_cast<std::uint32_t>(record["line"].number())};
}

/// From "0-3 7".
std::uint64_t maskIn(std::string_view ranges) {
    std::uint64_t mask = 0;
    while (!ranges.empty()) {
        const std::vector<std::uint64_t> ends = numbersIn(takeUpTo(ranges, ' '));
        for (std::uint64_t lane = ends.empty() ? 64 : ends.front(); lane < 64 && lane <= ends.back(); ++lane)
            mask |= std::uint64_t{1} << lane;
    }
    return mask;
}

std::string signalIn(const MiValue& record) {
    return record["signal-name"].text + ", " + record["signal-meaning"].text;
}

Stop watchStopIn(const MiValue& record) {
    const MiValue& value = record["value"];
    Stop stop{
        .reason = Stop::Reason::Watchpoint,
        .breakpoint = static_cast<std::uint32_t>(record["wpnum"].number()),
        .watch = {value["old"].text, value["new"].text + value["value"].text, !record["wpnum"].isEmpty()}};
    for (const char* kind : {"wpt", "hw-rwpt", "hw-awpt"}) {
        if (!record[kind].isEmpty())
            stop.breakpoint = static_cast<std::uint32_t>(record[kind]["number"].number());
    }
    return stop;
}

}  // namespace

CodePlace placeIn(const MiValue& record) {
    const std::string& function = record["func"].text;
    return {.pc = record["addr"].number(),
            .function = function == "??" ? "" : function,
            .location = locationIn(record)};
}

LaneReading readingOf(const std::string& text) {
    LaneReading reading{.text = text, .isKnown = !text.starts_with('<'), .isScalar = !text.starts_with('{')};
    // A number may have a type before it, and a symbol or a character after it.
    const std::size_t cast = text.starts_with('(') ? text.find(") 0x") : std::string::npos;
    std::string_view rest = std::string_view(text).substr(cast == std::string::npos ? 0 : cast + 2);
    const std::string_view word = takeUpTo(rest, ' ');
    const auto parses = [&](auto& number) {
        const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
        return error == std::errc{} && end == word.end();
    };
    std::int64_t integer = word == "true" ? 1 : 0;
    double real = 0;
    if (const auto bits = word.starts_with("0x") ? parseNumber(word.substr(2), 16) : parseNumber(word)) {
        reading.integer = static_cast<std::int64_t>(*bits);
        reading.number = static_cast<double>(*bits);
    } else if (word == "true" || word == "false" || parses(integer)) {
        reading.integer = integer;
        reading.number = static_cast<double>(integer);
    } else if (parses(real)) {
        reading.number = real;
    }
    return reading;
}

std::vector<LaneVariable> variablesIn(const MiValue& list) {
    std::vector<LaneVariable> variables;
    variables.reserve(list.items.size());
    for (const MiValue& it : list.items)
        variables.push_back(
            {it["name"].text, list.name == "args" || !it["arg"].isEmpty(), readingOf(it["value"].text)});
    return variables;
}

Breakpoint breakpointIn(const MiValue& record) {
    using Kind = Breakpoint::Kind;
    const std::string& type = record["type"].text;
    Breakpoint breakpoint{
        .number = static_cast<std::uint32_t>(record["number"].number()),
        .request = record[record["original-location"].isEmpty() ? "what" : "original-location"].text,
        .hits = record["times"].number(),
        .kind = !contains(type, "watchpoint") ? Kind::Code
                : type.starts_with("read")    ? Kind::Read
                : type.starts_with("acc")     ? Kind::Access
                                              : Kind::Write,
        .condition = record["cond"].text,
        .thread = record["thread"].number(),
        .isEnabled = record["enabled"].text != "n"};
    if (record["addr"].number() != 0) breakpoint.places.push_back(placeIn(record));
    for (const MiValue& location : record["locations"].items) breakpoint.places.push_back(placeIn(location));
    return breakpoint;
}

Stop stopIn(const MiValue& record) {
    const std::string& reason = record["reason"].text;
    if (reason == "breakpoint-hit")
        return {.reason = Stop::Reason::Breakpoint,
                .breakpoint = static_cast<std::uint32_t>(record["bkptno"].number()),
                .hitLanes = maskIn(record["hit-lanes"].text)};
    if (contains(reason, "watchpoint")) return watchStopIn(record);
    if (reason == "no-history") return {.reason = Stop::Reason::NoHistory};
    if (reason == "exited-signalled")
        return {.reason = Stop::Reason::LaunchEnded,
                .message = fmt::format("Program terminated with signal {}.", signalIn(record))};
    if (reason.starts_with("exited")) {
        const std::uint64_t status = parseNumber(record["exit-code"].text, 8).value_or(0);
        return {.reason = Stop::Reason::LaunchEnded,
                .message = status == 0 ? "[The program exited normally]"
                                       : fmt::format("[The program exited with code {}]", status)};
    }
    if (reason == "signal-received" && isOneOf(record["signal-name"].text, {"SIGINT", "0"}))
        return {.reason = Stop::Reason::Interrupted};
    if (reason == "signal-received") return {.reason = Stop::Reason::Fault, .signal = signalIn(record)};
    if (record["return-value"].isEmpty()) return {};
    return {.returned = record["gdb-result-var"].text + " = " + record["return-value"].text};
}

std::vector<CodeLine> codeIn(const MiValue& list) {
    std::vector<CodeLine> lines;
    const auto add = [&](const MiValue& it, const std::optional<SourceLocation>& location) {
        lines.push_back({{.pc = it["address"].number(),
                          .function = it["func-name"].text,
                          .location = location,
                          .symbol = it["func-name"].text,
                          .offset = it["offset"].number()},
                         it["inst"].text});
    };
    for (const MiValue& item : list.items) {
        if (!item["address"].isEmpty()) add(item, std::nullopt);
        for (const MiValue& instruction : item["line_asm_insn"].items) add(instruction, locationIn(item));
    }
    return lines;
}

std::vector<std::uint64_t> numbersIn(std::string_view text) {
    constexpr std::string_view kDigits = "0123456789";
    std::vector<std::uint64_t> numbers;
    for (std::size_t first = text.find_first_of(kDigits); first != std::string_view::npos;) {
        const std::size_t end = text.find_first_not_of(kDigits, first);
        numbers.push_back(parseNumber(text.substr(first, end - first)).value_or(0));
        first = text.find_first_of(kDigits, end);
    }
    return numbers;
}

Dim3 dim3In(std::string_view text, std::uint32_t rest) {
    std::vector<std::uint64_t> numbers = numbersIn(text);
    numbers.resize(3, rest);
    return {static_cast<std::uint32_t>(numbers[0]), static_cast<std::uint32_t>(numbers[1]),
            static_cast<std::uint32_t>(numbers[2])};
}

}  // namespace lanescope::live
