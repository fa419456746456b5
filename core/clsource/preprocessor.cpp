#include "core/clsource/preprocessor.h"

#include <algorithm>

#include "core/clsource/constant_expression.h"

namespace lanescope::clsource {
namespace {

constexpr int kMaxIncludeDepth = 64;

bool startsDirective(const Token& token) {
    return token.startsLine && token == "#";
}

/// Takes a directive, or all the text up to the next one.
TokenView takePiece(TokenView& rest) {
    const bool isDirective = startsDirective(rest.front());
    const auto end = std::find_if(rest.begin() + 1, rest.end(), [&](const Token& token) {
        return isDirective ? token.startsLine : startsDirective(token);
    });
    const TokenView piece(rest.begin(), end);
    rest = rest.subspan(piece.size());
    return piece;
}

/// The macro of "ifndef X" or "if !defined(X)". Empty for any other condition.
std::string_view testedForAbsence(TokenView directive) {
    if (directive[0] == "ifndef") return directive[1].text;
    if (directive.size() < 4 || directive[1] != "!" || directive[2] != "defined") return {};
    if (directive.size() == 4) return directive[3].text;
    return directive.size() == 6 && directive[3] == "(" ? directive[4].text : std::string_view();
}

/// Headers guard themselves with names like the compiler's own. A guard is defined at once, as nothing or 1.
bool definesGuard(TokenView text, std::string_view name) {
    if (text.empty() || !startsDirective(text.front())) return false;
    const TokenView line = takePiece(text);
    return line.size() >= 3 && line[1] == "define" && line[2] == name &&
           (line.size() == 3 || (line.size() == 4 && line[3] == "1"));
}

}  // namespace

Preprocessor::Preprocessor(const BuildOptions& options, FindHeader findHeader)
    : m_findHeader(std::move(findHeader)) {
    m_macros.define(Tokens{{"__OPENCL_VERSION__"}, {kUnknownText}}, 0);
    if (options.isCpp) m_macros.define(Tokens{{"__cplusplus"}, {kUnknownText}}, 0);
    for (const std::string& definition : options.definitions)
        m_macros.define(m_tokenizer.split(definition), 0);
}

Tokens Preprocessor::run(const SourceFile& program) {
    Tokens output;
    read(program, &output, 0);
    return output;
}

void Preprocessor::read(const SourceFile& file, Tokens* output, int depth) {
    if (depth > kMaxIncludeDepth || file.text.size() > m_textLeft) {
        m_isWhole = false;
        return;
    }
    m_textLeft -= file.text.size();
    const std::uint32_t outerBranch = m_branch;
    const Tokens tokens = m_tokenizer.split(file.text);
    std::vector<Condition> open;
    for (TokenView rest = tokens; !rest.empty();) {
        const TokenView piece = takePiece(rest);
        const bool isRead = open.empty() || open.back().isRead;
        if (!startsDirective(piece.front())) {
            if (!isRead || output == nullptr) continue;
            const std::size_t first = output->size();
            m_macros.expand(piece, *output);
            for (Token& token : std::span(*output).subspan(first)) token.branch = m_branch;
            continue;
        }
        const TokenView directive = piece.subspan(1);
        if (directive.empty() || followCondition(directive, rest, open) || !isRead || directive.size() < 2)
            continue;
        const TokenView operand = directive.subspan(1);
        if (directive[0] == "define") {
            m_macros.define(operand, m_branch);
        } else if (directive[0] == "undef") {
            m_macros.undefine(operand[0].text, m_branch);
        } else if (directive[0] == "include") {
            include(operand, file, output, depth);
        } else if (directive[0] == "pragma" && operand[0] == "once") {
            m_once.insert(file.path);
        } else if (directive[0] == "pragma" && output != nullptr) {
            // The compiler may act on it.
            output->push_back({.text = m_tokenizer.keep("#pragma " + spell(operand)), .branch = m_branch});
        }
    }
    m_branch = outerBranch;
}

bool Preprocessor::followCondition(TokenView directive, TokenView following, std::vector<Condition>& open) {
    const Token& word = directive[0];
    if (word == "if" || word == "ifdef" || word == "ifndef") {
        open.push_back({.isSettled = !open.empty() && !open.back().isRead, .outerBranch = m_branch});
    } else if (word != "elif" && word != "else" && word != "endif") {
        return false;
    }
    if (open.empty()) return true;
    Condition& condition = open.back();
    m_branch = condition.outerBranch;
    if (word == "endif") {
        open.pop_back();
        return true;
    }
    const std::optional<bool> holds = condition.isSettled ? false : test(directive, following);
    condition.isRead = holds != false;
    condition.isSettled = condition.isSettled || holds == true;
    condition.isUndecided = condition.isUndecided || !holds;
    if (condition.isUndecided) m_branch = ++m_lastBranch;
    return true;
}

std::optional<bool> Preprocessor::test(TokenView directive, TokenView following) {
    if (directive[0] == "else") return true;
    if (directive.size() < 2) return false;
    if (directive[0] == "ifdef") return m_macros.isDefined(directive[1].text, m_branch);
    if (const std::string_view name = testedForAbsence(directive); !name.empty()) {
        if (const auto defined = m_macros.isDefined(name, m_branch)) return !*defined;
        return definesGuard(following, name) ? std::optional(true) : std::nullopt;
    }

    Tokens decided;
    for (std::size_t at = 1; at < directive.size(); ++at) {
        const bool asks = directive[at] == "defined" && at + 1 < directive.size();
        const bool inBrackets = asks && directive[at + 1] == "(" && at + 3 < directive.size();
        if (asks) at += inBrackets ? 2 : 1;
        const Token& token = directive[at];
        const auto defined = token.isName() ? m_macros.isDefined(token.text, m_branch) : false;
        decided.push_back({!defined ? kUnknownText : !asks ? token.text : *defined ? "1" : "0"});
        if (inBrackets) ++at;
    }
    Tokens expanded;
    m_macros.expand(decided, expanded);
    const Constant value = evaluate(expanded, [&](std::string_view name) {
        return m_macros.isDefined(name, m_branch) ? Constant(name == "true") : std::nullopt;
    });
    return value ? std::optional(*value != 0) : std::nullopt;
}

void Preprocessor::include(TokenView operand, const SourceFile& from, Tokens* output, int depth) {
    Tokens expanded;
    if (operand[0].isName()) {
        m_macros.expand(operand, expanded);
        operand = expanded;
    }
    const std::string spelling = spell(operand);
    const bool quoted = spelling.starts_with('"');
    const std::size_t end = spelling.find(quoted ? '"' : '>', 1);
    const bool isNamed = (quoted || spelling.starts_with('<')) && end != std::string::npos;
    const SourceFile* header =
        isNamed ? m_findHeader({spelling.substr(1, end - 1), quoted, from.path}) : nullptr;
    if (header == nullptr && m_branch == 0) m_isWhole = false;
    if (header == nullptr || m_once.contains(header->path)) return;
    // Under an undecided condition its guard is undecided too, and would not end a circle of includes.
    const bool isShielded = m_branch != 0 && m_once.insert(header->path).second;
    read(*header, output, depth + 1);
    if (isShielded) m_once.erase(header->path);
}

}  // namespace lanescope::clsource
