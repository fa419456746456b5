#include "core/base/decimal.h"

#include <algorithm>
#include <charconv>

namespace lanescope {
namespace {

template <typename Number>
std::optional<Number> parseWhole(std::string_view text) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return number;
}

/// Takes the digits as one number, and multiplies it by ten `power` times.
std::optional<std::int64_t> scale(std::string_view mantissa, std::int64_t digitCount, std::int64_t power) {
    constexpr std::int64_t kSafeDigits = 18;
    std::int64_t kept = digitCount + std::min<std::int64_t>(power, 0);
    const bool mayOverflow = kept > kSafeDigits;
    std::int64_t number = 0;
    for (const char letter : mantissa) {
        if (letter == '.') continue;
        if (kept <= 0) {
            if (kept == 0 && letter >= '5' && __builtin_add_overflow(number, 1, &number)) return std::nullopt;
            break;
        }
        --kept;
        if (!mayOverflow) {
            number = number * 10 + (letter - '0');
        } else if (__builtin_mul_overflow(number, 10, &number) ||
                   __builtin_add_overflow(number, letter - '0', &number)) {
            return std::nullopt;
        }
    }
    for (; power > 0 && number != 0; --power) {
        if (__builtin_mul_overflow(number, 10, &number)) return std::nullopt;
    }
    return number;
}

/// Nearly every time in a trace is digits with at most `power` of them after a point. -1 for any other text.
std::int64_t parsePlain(std::string_view text, int power) {
    constexpr std::size_t kSafeDigits = 18;
    const auto digitOf = [](char letter) { return static_cast<unsigned char>(letter - '0'); };
    std::uint64_t number = 0;
    std::size_t at = 0;
    for (; at < text.size() && digitOf(text[at]) < 10; ++at) number = number * 10 + digitOf(text[at]);
    if (at == 0 || power < 0 || at + power > kSafeDigits + 1 || (at < text.size() && text[at] != '.'))
        return -1;
    if (at < text.size()) ++at;
    for (; power > 0; --power) {
        const unsigned digit = at < text.size() ? digitOf(text[at++]) : 0;
        if (digit >= 10) return -1;
        number = number * 10 + digit;
    }
    return at == text.size() && number <= INT64_MAX ? static_cast<std::int64_t>(number) : -1;
}

}  // namespace

std::optional<std::int64_t> parseScaled(std::string_view text, int power) {
    if (const std::int64_t plain = parsePlain(text, power); plain >= 0) return plain;
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    std::size_t length = 0;
    const auto skipDigits = [&] {
        const std::size_t from = length;
        while (length < text.size() && isDigit(text[length])) ++length;
        return static_cast<std::int64_t>(length - from);
    };
    const std::int64_t wholeDigits = skipDigits();
    std::int64_t fractionDigits = 0;
    if (length < text.size() && text[length] == '.') {
        ++length;
        fractionDigits = skipDigits();
    }
    if (wholeDigits + fractionDigits == 0) return std::nullopt;

    std::int64_t exponent = 0;
    if (std::string_view rest = text.substr(length); !rest.empty()) {
        if (rest[0] != 'e' && rest[0] != 'E') return std::nullopt;
        rest.remove_prefix(rest.substr(1).starts_with('+') ? 2 : 1);
        const std::optional<int> stated = parseWhole<int>(rest);
        if (!stated) return std::nullopt;
        exponent = *stated;
    }
    const auto size =
        scale(text.substr(0, length), wholeDigits + fractionDigits, power + exponent - fractionDigits);
    return size && negative ? -*size : size;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
    return parseWhole<std::int64_t>(text);
}

std::optional<double> parseReal(std::string_view text) {
    return parseWhole<double>(text);
}

}  // namespace lanescope
