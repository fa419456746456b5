#pragma once

// OpenCL C as the preprocessor sees it. The text may be anything at all.

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanescope::clsource {

struct Token {
    std::string_view text;
    bool startsLine = false;
    bool followsSpace = false;
    /// 0 if the compiler saw it for certain. Otherwise it numbers the branch of an #if that only the device's
    /// compiler can decide.
    std::uint32_t branch = 0;

    bool isName() const;
    bool operator==(std::string_view other) const { return text == other; }
};

using Tokens = std::vector<Token>;
using TokenView = std::span<const Token>;

/// Owns the text that tokens refer to.
class Tokenizer {
public:
    /// Continued lines are joined, and comments left out.
    Tokens split(std::string_view source);
    std::string_view keep(std::string text) { return m_texts.emplace_back(std::move(text)); }

private:
    std::deque<std::string> m_texts;
};

/// The tokens as they were written, with one space where there was any.
std::string spell(TokenView tokens);

/// The position of the bracket that closes the one at `open`, or the size of `tokens` if none does.
std::size_t closingBracket(TokenView tokens, std::size_t open);

}  // namespace lanescope::clsource
