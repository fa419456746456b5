#pragma once

// Small steps of taking text apart.

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>

namespace lanescope {

inline constexpr std::string_view kBlanks = " \t\r\n";

constexpr std::string_view trimmed(std::string_view text, std::string_view what = kBlanks) {
    text.remove_prefix(std::min(text.find_first_not_of(what), text.size()));
    return text.substr(0, text.find_last_not_of(what) + 1);
}

constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

constexpr bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, text) != choices.end();
}

constexpr bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// Removes and returns what stands before the first `separator`, or all if there is none. That goes too.
constexpr std::string_view takeUpTo(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

/// Empty if `marker` is not there.
constexpr std::string_view textAfter(std::string_view text, std::string_view marker) {
    const std::size_t found = text.find(marker);
    return found == std::string_view::npos ? std::string_view() : text.substr(found + marker.size());
}

constexpr char toLower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

/// It can be searched without making a string.
template <typename Item>
using TextMap = std::unordered_map<std::string, Item, TextHash, std::equal_to<>>;

/// The item for `key`, which `make` gives the first time.
template <typename Item, typename Make>
Item& findOrMake(TextMap<Item>& map, std::string_view key, Make make) {
    const auto found = map.find(key);
    return found != map.end() ? found->second : map.emplace(key, make()).first->second;
}

}  // namespace lanescope
