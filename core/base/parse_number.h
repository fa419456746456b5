#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace lanescope {

/// Absent unless all of `text` is a number that fits.
template <std::unsigned_integral Number = std::uint64_t>
std::optional<Number> parseNumber(std::string_view text, int base = 10) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return number;
}

}  // namespace lanescope
