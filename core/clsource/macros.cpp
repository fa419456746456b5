#include "core/clsource/macros.h"

#include <algorithm>
#include <array>

namespace lanescope::clsource {
namespace {

constexpr int kMaxDepth = 64;
constexpr std::string_view kVariadic = "__VA_ARGS__";

/// The names that OpenCL C and its compilers keep for themselves.
bool mayBePredefined(std::string_view name) {
    // Headers that are shared with other languages test for these.
    constexpr auto kOfOtherCompilers = std::to_array<std::string_view>(
        {"__cplusplus", "__CUDACC__", "__HIPCC__", "__HIP__", "__METAL_VERSION__"});
    if (std::ranges::find(kOfOtherCompilers, name) != kOfOtherCompilers.end()) return false;
    constexpr auto kPrefixes = std::to_array<std::string_view>(
        {"_", "cl_", "CL_", "CLK_", "FP_", "FLT_", "DBL_", "HALF_", "M_", "POCL_", "NV_"});
    return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

/// The last of `count` takes all that remain.
std::vector<TokenView> splitArguments(TokenView list, std::size_t count) {
    std::vector<TokenView> arguments;
    std::size_t start = 0;
    for (std::size_t at = 0; at < list.size() && arguments.size() + 1 < count; ++at) {
        if (list[at] == "(") {
            at = closingBracket(list, at);
        } else if (list[at] == ",") {
            arguments.push_back(list.subspan(start, at - start));
            start = at + 1;
        }
    }
    arguments.push_back(list.subspan(start));
    arguments.resize(count);
    return arguments;
}

}  // namespace

void Macros::define(TokenView line, std::uint32_t branch) {
    if (line.empty() || !line[0].isName()) return;
    Macro macro{.branch = branch};
    TokenView body = line.subspan(1);
    if (!body.empty() && body[0] == "(" && !body[0].followsSpace) {
        const std::size_t close = closingBracket(body, 0);
        if (close == body.size()) return;
        macro.parameters.emplace();
        for (std::size_t at = 1; at < close; ++at) {
            if (body[at].isName()) macro.parameters->push_back(body[at].text);
            if (body[at] == "..." && !body[at - 1].isName()) macro.parameters->push_back(kVariadic);
        }
        body = body.subspan(close + 1);
    }
    macro.body.assign(body.begin(), body.end());

    const auto earlier = m_macros.find(line[0].text);
    if (branch != 0 && earlier != m_macros.end() && spell(earlier->second.body) != spell(macro.body))
        macro.body = {{kUnknownText}};
    m_macros[line[0].text] = std::move(macro);
}

void Macros::undefine(std::string_view name, std::uint32_t branch) {
    const auto found = m_macros.find(name);
    if (found == m_macros.end()) return;
    if (branch == 0 || branch == found->second.branch) {
        m_macros.erase(found);
    } else {
        found->second.branch = UINT32_MAX;
    }
}

std::optional<bool> Macros::isDefined(std::string_view name, std::uint32_t branch) const {
    const auto found = m_macros.find(name);
    if (found == m_macros.end()) return mayBePredefined(name) ? std::nullopt : std::optional(false);
    return found->second.branch == 0 || found->second.branch == branch ? std::optional(true) : std::nullopt;
}

bool Macros::spend(std::size_t work) {
    m_workLeft -= std::min(work, m_workLeft);
    return m_workLeft > 0;
}

void Macros::expand(TokenView tokens, Tokens& into, int depth) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const Token& name = tokens[at];
        const auto found = name.isName() ? m_macros.find(name.text) : m_macros.end();
        const bool isCall = at + 1 < tokens.size() && tokens[at + 1] == "(";
        if (found == m_macros.end() || found->second.isExpanding || (found->second.parameters && !isCall)) {
            into.push_back(name);
            continue;
        }
        Macro& macro = found->second;
        const std::size_t first = into.size();
        TokenView arguments;
        if (macro.parameters) {
            const std::size_t close = closingBracket(tokens, at + 1);
            arguments = tokens.subspan(at + 2, close - at - 2);
            at = close;
        }
        if (depth < kMaxDepth && spend(1 + macro.body.size() + arguments.size())) {
            const Tokens replacement = substitute(macro, arguments, depth);
            macro.isExpanding = true;
            expand(replacement, into, depth + 1);
            macro.isExpanding = false;
        } else {
            into.push_back({kUnknownText});
        }
        if (into.size() > first) into[first].followsSpace = name.followsSpace;
        for (std::size_t i = first; i < into.size(); ++i) into[i].branch = name.branch;
    }
}

Tokens Macros::substitute(const Macro& macro, TokenView argumentList, int depth) {
    const auto parameters =
        macro.parameters ? std::span(*macro.parameters) : std::span<const std::string_view>();
    const std::vector<TokenView> arguments = splitArguments(argumentList, parameters.size());
    const auto argumentAt = [&](std::size_t at) -> const TokenView* {
        if (at >= macro.body.size() || !spend(parameters.size())) return nullptr;
        const auto found = std::ranges::find(parameters, macro.body[at].text);
        return found == parameters.end() ? nullptr : &arguments[found - parameters.begin()];
    };

    Tokens result;
    // Where the left side of a ## starts. That may be an empty argument.
    std::size_t left = 0;
    for (std::size_t at = 0; at < macro.body.size(); ++at) {
        const Token& token = macro.body[at];
        if (token == "##") continue;
        const bool pastesLeft = at > 0 && macro.body[at - 1] == "##";
        const bool pastesRight = at + 1 < macro.body.size() && macro.body[at + 1] == "##";
        const std::size_t first = result.size();
        if (const TokenView* quoted = token == "#" ? argumentAt(at + 1) : nullptr) {
            result.push_back({m_tokenizer.keep('"' + spell(*quoted) + '"')});
            spend(result.back().text.size());
            ++at;
        } else if (const TokenView* argument = argumentAt(at); argument == nullptr) {
            result.push_back(token);
        } else if (pastesLeft || pastesRight) {
            result.insert(result.end(), argument->begin(), argument->end());
        } else {
            expand(*argument, result, depth + 1);
        }
        if (!spend(result.size() - first)) return {{kUnknownText}};
        if (result.size() > first) result[first].followsSpace = token.followsSpace;
        if (!pastesLeft) left = first;
        if (pastesLeft && left < first && first < result.size() && result[first - 1] != ",") {
            Token& joined = result[first - 1];
            joined.text = m_tokenizer.keep(std::string(joined.text).append(result[first].text));
            spend(joined.text.size());
            result.erase(result.begin() + static_cast<std::ptrdiff_t>(first));
        }
    }
    return result;
}

}  // namespace lanescope::clsource
