#pragma once

#include <optional>
#include <unordered_map>

#include "core/clsource/tokens.h"

namespace lanescope::clsource {

/// Stands for a macro whose text depends on the device. No source can spell it.
inline constexpr std::string_view kUnknownText = "<unknown>";

class Macros {
public:
    explicit Macros(Tokenizer& tokenizer) : m_tokenizer(tokenizer) {}

    /// `line` follows "#define". `branch` is as in Token.
    void define(TokenView line, std::uint32_t branch);
    void undefine(std::string_view name, std::uint32_t branch);
    /// Absent if only the device's compiler knows.
    std::optional<bool> isDefined(std::string_view name, std::uint32_t branch) const;

    /// Appends the tokens with their macros replaced. Past a limit on its work, macros give kUnknownText.
    void expand(TokenView tokens, Tokens& into) { expand(tokens, into, 0); }

private:
    struct Macro {
        /// Absent unless it takes arguments.
        std::optional<std::vector<std::string_view>> parameters;
        Tokens body;
        std::uint32_t branch = 0;
        bool isExpanding = false;
    };

    void expand(TokenView tokens, Tokens& into, int depth);
    Tokens substitute(const Macro& macro, TokenView argumentList, int depth);
    bool spend(std::size_t work);

    Tokenizer& m_tokenizer;
    std::unordered_map<std::string_view, Macro> m_macros;
    std::size_t m_workLeft = 4'000'000;
};

}  // namespace lanescope::clsource
