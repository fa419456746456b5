#include "core/import/csv/spreadsheet_number.h"

#include "core/base/decimal.h"
#include "core/base/strings.h"

namespace lanescope::import {
namespace {

/// Whether `mark` stands between groups of three digits, or of two before the last, as in India.
bool groupsDigits(std::string_view text, char mark) {
    const std::string_view first = takeUpTo(text, mark);
    if (first.empty() || first.size() > 3 || first[0] == '0') return false;
    for (; text.size() > 3; text.remove_prefix(text.find(mark) + 1)) {
        if (text.find(mark) != 2 && text.find(mark) != 3) return false;
    }
    return text.size() == 3 && text.find(mark) == std::string_view::npos;
}

/// Makes every kind of space and apostrophe a plain space.
std::string withPlainSpaces(std::string_view text) {
    std::string result(text);
    for (const std::string_view space :
         {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99", "\xa0", "'"}) {
        for (std::size_t at = 0; (at = result.find(space, at)) != std::string::npos;)
            result.replace(at, space.size(), " ");
    }
    return result;
}

}  // namespace

std::optional<std::string> plainNumber(std::string_view text, bool prefersComma, bool isWhole) {
    constexpr std::size_t kLongest = 100;
    if (text.size() > kLongest) return std::nullopt;
    // These are how people keep a spreadsheet from rounding a number.
    if (text.starts_with("=\"")) text = trimmed(text.substr(1), "\"");
    const std::string spaced = withPlainSpaces(text);
    text = trimmed(spaced);
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    const std::string_view exponent = text.substr(std::min(text.find_first_of("eE"), text.size()));
    text.remove_suffix(exponent.size());
    if (text.empty() || text.find_first_not_of("0123456789., ") != std::string_view::npos)
        return std::nullopt;

    std::size_t point = text.find_last_of(".,");
    if (point != std::string_view::npos && exponent.empty() && groupsDigits(text, text[point])) {
        const bool isRepeated = text.find(text[point]) != point;
        const bool isUsualPoint = (text[point] == ',') == prefersComma;
        if (isRepeated || !isUsualPoint || (isWhole && !text.ends_with("000")))
            point = std::string_view::npos;
    }
    std::string whole(text.substr(0, point));
    if (const std::size_t mark = whole.find_first_of("., "); mark != std::string::npos) {
        if (!groupsDigits(whole, whole[mark])) return std::nullopt;
        std::erase(whole, char{whole[mark]});
    }
    if (point != std::string_view::npos) whole.append(".").append(text.substr(point + 1));
    whole.insert(0, negative ? "-" : "").append(exponent);
    return parseReal(whole) ? std::optional(whole) : std::nullopt;
}

bool hasAllDigits(std::string_view plain) {
    const std::size_t exponent = plain.find_first_of("eE");
    if (exponent == std::string_view::npos) return true;
    const auto fractionDigits = std::ssize(textAfter(plain.substr(0, exponent), "."));
    return fractionDigits >= parseScaled(plain.substr(exponent + 1), 0).value_or(0);
}

}  // namespace lanescope::import
