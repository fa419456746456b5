#include "core/console/words.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parse_number.h"

namespace lanescope::console {
namespace {

bool isLetterOrDigit(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

std::string_view take(std::string_view& text, std::size_t length) {
    const std::string_view taken = text.substr(0, length);
    text = trimmed(text.substr(taken.size()));
    return taken;
}

IdRange parseRange(std::string_view word, std::string_view what) {
    if (word.starts_with('-')) throw Error("negative value");
    const std::size_t dash = word.find('-');
    const auto first = parseNumber(word.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parseNumber(word.substr(dash + 1));
    if (!first || !last) throw Error(fmt::format("Invalid {}: {}", what, word));
    if (*last < *first) throw Error("inverted range");
    return {*first, *last};
}

}  // namespace

std::string_view takeQuoted(std::string_view& text) {
    const std::size_t end = text.find_first_of("'\"") == 0 ? text.find(text[0], 1) : std::string_view::npos;
    return end == std::string_view::npos ? takeWord(text) : take(text, end + 1).substr(1, end - 1);
}

std::string_view takeWord(std::string_view& text) {
    text = trimmed(text);
    return take(text, text.find_first_of(kBlanks));
}

std::string_view takeName(std::string_view& text, std::string_view extra) {
    const auto inName = [&](char c) { return isLetterOrDigit(c) || extra.find(c) != std::string_view::npos; };
    return take(text, std::ranges::find_if_not(text, inName) - text.begin());
}

std::vector<IdRange> parseIds(std::string_view text, std::string_view what) {
    std::vector<IdRange> given;
    for (text = trimmed(text); !text.empty();) given.push_back(parseRange(takeWord(text), what));
    std::ranges::sort(given, {}, &IdRange::first);

    std::vector<IdRange> merged;
    for (const IdRange& range : given) {
        if (merged.empty() || range.first > merged.back().last) merged.push_back(range);
        merged.back().last = std::max(merged.back().last, range.last);
    }
    return merged;
}

bool selects(const std::vector<IdRange>& ids, std::uint64_t id) {
    return ids.empty() || std::ranges::any_of(ids, [&](const IdRange& range) {
               return range.first <= id && id <= range.last;
           });
}

void expectNoArguments(std::string_view command, std::string_view arguments) {
    if (!arguments.empty())
        throw Error(fmt::format("The \"{}\" command does not take any arguments.", command));
}

}  // namespace lanescope::console
