#include "core/clsource/tokens.h"

#include <algorithm>
#include <array>

namespace lanescope::clsource {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           static_cast<unsigned char>(c) >= 0x80;
}

std::string joinContinuedLines(std::string_view source) {
    if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
    std::string text;
    text.reserve(source.size());
    for (std::size_t at = 0; at < source.size(); ++at) {
        const std::size_t next = source[at] == '\\' ? source.find_first_not_of(" \t\r", at + 1) : at;
        if (source[at] == '\\' && next != std::string_view::npos && source[next] == '\n') {
            at = next;
        } else {
            text += source[at];
        }
    }
    return text;
}

/// A literal that is not closed ends with its line.
std::size_t literalLength(std::string_view text) {
    std::size_t at = 1;
    for (; at < text.size() && text[at] != '\n'; ++at) {
        if (text[at] == text[0]) return at + 1;
        if (text[at] == '\\') ++at;
    }
    return std::min(at, text.size());
}

std::size_t tokenLength(std::string_view text) {
    if (text[0] == '"' || text[0] == '\'') return literalLength(text);
    if (isWordCharacter(text[0])) {
        const auto ends = [&](char c) { return !isWordCharacter(c) && (c != '.' || !isDigit(text[0])); };
        return static_cast<std::size_t>(std::ranges::find_if(text, ends) - text.begin());
    }
    constexpr auto kOperators =
        std::to_array<std::string_view>({"...", "##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"});
    const auto* found = std::ranges::find_if(kOperators, [&](auto it) { return text.starts_with(it); });
    return found == kOperators.end() ? 1 : found->size();
}

}  // namespace

bool Token::isName() const {
    return !text.empty() && isWordCharacter(text[0]) && !isDigit(text[0]);
}

Tokens Tokenizer::split(std::string_view source) {
    Tokens tokens;
    Token next{.startsLine = true};
    for (std::string_view rest = keep(joinContinuedLines(source)); !rest.empty();) {
        std::size_t length = 1;
        if (rest.starts_with("//")) {
            length = rest.find('\n');
        } else if (rest.starts_with("/*")) {
            length = std::min(rest.find("*/", 2), rest.size()) + 2;
        } else if (static_cast<unsigned char>(rest[0]) > ' ') {
            next.text = rest.substr(0, tokenLength(rest));
            rest.remove_prefix(next.text.size());
            tokens.push_back(next);
            next = {};
            continue;
        }
        next.followsSpace = true;
        next.startsLine = next.startsLine || rest[0] == '\n';
        rest.remove_prefix(std::min(length, rest.size()));
    }
    return tokens;
}

std::string spell(TokenView tokens) {
    std::string text;
    for (const Token& token : tokens) {
        if (token.followsSpace && !text.empty()) text += ' ';
        text += token.text;
    }
    return text;
}

std::size_t closingBracket(TokenView tokens, std::size_t open) {
    const std::string_view opening = tokens[open].text;
    const std::string_view closing = opening == "(" ? ")" : opening == "[" ? "]" : "}";
    std::size_t at = open;
    for (std::size_t depth = 0; at < tokens.size(); ++at) {
        if (tokens[at] == opening) ++depth;
        if (tokens[at] == closing && --depth == 0) break;
    }
    return at;
}

}  // namespace lanescope::clsource
