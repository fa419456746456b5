#include "capture/collector/marker_names.h"

namespace lanescope::collector {
namespace {

constexpr std::size_t kMaxTexts = 8192;
constexpr std::size_t kMaxTextsAndPatterns = kMaxTexts + 4096;
constexpr std::size_t kMaxLength = 512;

/// Its start, with '#' for each run of digits.
std::string patternOf(std::string_view text) {
    std::string pattern;
    for (const char letter : text.substr(0, kMaxLength)) {
        if (letter < '0' || letter > '9') {
            pattern += letter;
        } else if (!pattern.ends_with('#')) {
            pattern += '#';
        }
    }
    return pattern;
}

}  // namespace

std::optional<StringId> MarkerNames::intern(std::string_view text, std::size_t limit) {
    if (const auto known = m_ids.find(text); known != m_ids.end()) return known->second;
    if (m_ids.size() >= limit || text.size() > kMaxLength) return std::nullopt;
    return m_ids.emplace(text, m_builder->intern(text)).first->second;
}

MarkerNames::Name MarkerNames::nameOf(std::string_view text) {
    if (const auto id = intern(text, kMaxTexts)) return {*id, true};
    const std::string pattern = patternOf(text);
    if (const auto id = intern(pattern, kMaxTextsAndPatterns)) return {*id, pattern == text};
    return {m_builder->intern("(other markers)"), false};
}

}  // namespace lanescope::collector
