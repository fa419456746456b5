#pragma once

#include <optional>
#include <string_view>

#include "core/base/strings.h"
#include "core/exchange/json_cursor.h"
#include "core/import/input.h"

namespace lanescope::atp {

/// The lines of a part of an Input's text that are not blank, trimmed.
class Lines {
public:
    Lines(std::string_view text, const Progress& progress) : m_rest(text), m_pass(text, progress) {}

    /// Empty at the end. Throws OverLimit or Cancelled.
    std::string_view next() {
        m_pass.reach(std::to_address(m_rest.begin()));
        return takeLine(m_rest);
    }
    std::string_view rest() const { return m_rest; }

    static std::string_view takeLine(std::string_view& text) {
        std::string_view line;
        while (line.empty() && !text.empty()) {
            const auto end =
                std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; });
            line = trimmed({text.begin(), end});
            text = {end + (end != text.end() ? 1 : 0), text.end()};
        }
        if (line.size() > kMaxTextLength) refuseLongText();
        return line;
    }

private:
    std::string_view m_rest;
    import::Input::Pass m_pass;
};

/// Removes and returns the first word. Empty if there is none.
constexpr std::string_view takeWord(std::string_view& text) {
    text = trimmed(text);
    const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
    text = trimmed(text.substr(word.size()));
    return word;
}

}  // namespace lanescope::atp
