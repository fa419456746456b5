#include "core/clsource/constant_expression.h"

#include <algorithm>
#include <array>

#include "core/base/parse_number.h"

namespace lanescope::clsource {
namespace {

using Word = std::uint64_t;
using Number = std::int64_t;

struct Operator {
    std::string_view text;
    int precedence;
    Constant (*apply)(Number left, Number right);
};

constexpr bool divides(Number left, Number right) {
    return right != 0 && (right != -1 || left != INT64_MIN);
}

constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, [](Number a, Number b) -> Constant { return a != 0 || b != 0; }},
    {"&&", 2, [](Number a, Number b) -> Constant { return a != 0 && b != 0; }},
    {"|", 3, [](Number a, Number b) -> Constant { return a | b; }},
    {"^", 4, [](Number a, Number b) -> Constant { return a ^ b; }},
    {"&", 5, [](Number a, Number b) -> Constant { return a & b; }},
    {"==", 6, [](Number a, Number b) -> Constant { return a == b; }},
    {"!=", 6, [](Number a, Number b) -> Constant { return a != b; }},
    {"<", 7, [](Number a, Number b) -> Constant { return a < b; }},
    {">", 7, [](Number a, Number b) -> Constant { return a > b; }},
    {"<=", 7, [](Number a, Number b) -> Constant { return a <= b; }},
    {">=", 7, [](Number a, Number b) -> Constant { return a >= b; }},
    {"<<", 8, [](Number a, Number b) { return Word(b) < 64 ? Constant(a << b) : std::nullopt; }},
    {">>", 8, [](Number a, Number b) { return Word(b) < 64 ? Constant(a >> b) : std::nullopt; }},
    {"+", 9, [](Number a, Number b) -> Constant { return Word(a) + Word(b); }},
    {"-", 9, [](Number a, Number b) -> Constant { return Word(a) - Word(b); }},
    {"*", 10, [](Number a, Number b) -> Constant { return Word(a) * Word(b); }},
    {"/", 10, [](Number a, Number b) { return divides(a, b) ? Constant(a / b) : std::nullopt; }},
    {"%", 10, [](Number a, Number b) { return divides(a, b) ? Constant(a % b) : std::nullopt; }},
});

Constant literalValue(std::string_view text) {
    if (text.size() == 3 && text[0] == '\'') return text[1];
    text = text.substr(0, text.find_last_not_of("uUlL") + 1);
    if (text.starts_with("0x") || text.starts_with("0X")) return parseNumber(text.substr(2), 16);
    return parseNumber(text, text.starts_with('0') ? 8 : 10);
}

class Evaluator {
public:
    Evaluator(TokenView tokens, const std::function<Constant(std::string_view)>& valueOf)
        : m_rest(tokens), m_valueOf(valueOf) {}

    Constant whole() {
        const Constant value = conditional(0);
        return m_rest.empty() && !m_malformed ? value : std::nullopt;
    }

private:
    static constexpr int kMaxDepth = 100;

    bool take(std::string_view text) {
        if (m_rest.empty() || m_rest.front() != text) return false;
        m_rest = m_rest.subspan(1);
        return true;
    }

    Constant conditional(int depth) {
        const Constant condition = binary(1, depth);
        if (m_malformed || !take("?")) return condition;
        const Constant whenTrue = conditional(depth + 1);
        if (!take(":")) m_malformed = true;
        const Constant whenFalse = conditional(depth + 1);
        if (!condition) return std::nullopt;
        return *condition != 0 ? whenTrue : whenFalse;
    }

    Constant binary(int lowest, int depth) {
        Constant left = operand(depth);
        while (!m_rest.empty() && !m_malformed) {
            const auto* found = std::ranges::find(kOperators, m_rest.front().text, &Operator::text);
            if (found == kOperators.end() || found->precedence < lowest) break;
            m_rest = m_rest.subspan(1);
            const Constant right = binary(found->precedence + 1, depth + 1);
            if (left && right) {
                left = found->apply(*left, *right);
            } else if (found->text == "&&" && (left == 0 || right == 0)) {
                left = 0;
            } else if (found->text == "||" && (left.value_or(0) != 0 || right.value_or(0) != 0)) {
                left = 1;
            } else {
                left.reset();
            }
        }
        return left;
    }

    Constant operand(int depth) {
        if (m_rest.empty() || depth > kMaxDepth) m_malformed = true;
        if (m_malformed) return std::nullopt;
        const Token token = m_rest.front();
        m_rest = m_rest.subspan(1);
        if (token == "(") {
            const Constant value = conditional(depth + 1);
            if (!take(")")) m_malformed = true;
            return value;
        }
        if (token == "!" || token == "~" || token == "-" || token == "+") {
            const Constant value = operand(depth + 1);
            if (!value || token == "+") return value;
            return token == "!" ? Number{*value == 0} : token == "~" ? ~*value : Number(-Word(*value));
        }
        return token.isName() ? m_valueOf(token.text) : literalValue(token.text);
    }

    TokenView m_rest;
    const std::function<Constant(std::string_view)>& m_valueOf;
    bool m_malformed = false;
};

}  // namespace

Constant evaluate(TokenView expression, const std::function<Constant(std::string_view name)>& valueOf) {
    return Evaluator(expression, valueOf).whole();
}

}  // namespace lanescope::clsource
