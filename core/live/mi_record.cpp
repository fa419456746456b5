#include "core/live/mi_record.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parse_number.h"

namespace lanescope::live {
namespace {

constexpr unsigned kDeepest = 64;

bool take(std::string_view& text, char wanted) {
    if (!text.starts_with(wanted)) return false;
    text.remove_prefix(1);
    return true;
}

std::string_view takeUntil(std::string_view& text, std::string_view ends) {
    const std::string_view part = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(part.size());
    return part;
}

char takeEscaped(std::string_view& text) {
    constexpr std::string_view kLetters = "abtnvfre";
    constexpr std::string_view kMeanings = "\a\b\t\n\v\f\r\033";
    const std::size_t digits = std::min({text.find_first_not_of("01234567"), text.size(), std::size_t{3}});
    const std::size_t letter = kLetters.find(text[0]);
    const char result = digits > 0 ? static_cast<char>(parseNumber(text.substr(0, digits), 8).value_or(0))
                        : letter != std::string_view::npos ? kMeanings[letter]
                                                           : text[0];
    text.remove_prefix(std::max<std::size_t>(digits, 1));
    return result;
}

/// After the opening quote.
std::string takeString(std::string_view& text) {
    std::string result(takeUntil(text, "\"\\"));
    while (take(text, '\\') && !text.empty()) {
        result += takeEscaped(text);
        result += takeUntil(text, "\"\\");
    }
    take(text, '"');
    return result;
}

void takeItems(std::string_view& text, MiValue& parent, unsigned depth) {
    do {
        if (text.empty() || text[0] == '}' || text[0] == ']') return;
        MiValue& item = parent.items.emplace_back();
        item.name = takeUntil(text, "=\"{[,]}");
        take(text, '=');
        if (take(text, '"')) {
            item.text = takeString(text);
        } else if (depth < kDeepest && (take(text, '{') || take(text, '['))) {
            takeItems(text, item, depth + 1);
            if (!take(text, '}') && !take(text, ']')) text = {};
        }
    } while (take(text, ','));
}

}  // namespace

const MiValue& MiValue::operator[](std::string_view member) const {
    static const MiValue absent;
    const auto found = std::ranges::find(items, member, &MiValue::name);
    return found != items.end() ? *found : absent;
}

std::uint64_t MiValue::number() const {
    return (text.starts_with("0x") ? parseNumber(std::string_view(text).substr(2), 16) : parseNumber(text))
        .value_or(0);
}

MiRecord parseMiRecord(std::string_view line) {
    const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
    std::string_view rest = line.substr(digits);
    MiRecord record{rest.empty() ? '\0' : rest[0], parseNumber(line.substr(0, digits))};
    if (rest.starts_with("~\"") || rest.starts_with("@\"") || rest.starts_with("&\"")) {
        rest.remove_prefix(2);
        record.value.text = takeString(rest);
    } else if (take(rest, '^') || take(rest, '*') || take(rest, '=')) {
        record.value.text = takeUntil(rest, ",");
        if (take(rest, ',')) takeItems(rest, record.value, 0);
    } else {
        record = {.value = {.text = line.starts_with("(gdb)") ? "" : std::string(line) + '\n'}};
    }
    return record;
}

std::string quoteForMi(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (static_cast<unsigned char>(letter) < ' ' && letter != '\t')
            throw Error("A control character cannot be sent to the debugger.");
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter;
    }
    return quoted + '"';
}

}  // namespace lanescope::live
