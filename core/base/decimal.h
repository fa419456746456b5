#pragma once

// Decimal numbers as text. A double cannot hold a time since 1970 to the nanosecond, so times never pass
// through one.

#include <cstdint>
#include <optional>
#include <string_view>

namespace lanescope {

/// All of `text` times 10 to the `power`, rounded to the nearest whole number: "1.5e3" or "-0.25". Absent if
/// it is no number, or does not fit.
std::optional<std::int64_t> parseScaled(std::string_view text, int power);

/// Absent unless all of `text` is a whole number that fits, with no point or exponent.
std::optional<std::int64_t> parseInteger(std::string_view text);

/// Absent unless all of `text` is a number, "nan" or "inf".
std::optional<double> parseReal(std::string_view text);

constexpr bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

}  // namespace lanescope
