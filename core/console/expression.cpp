#include "core/console/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/console/context.h"
#include "core/console/words.h"

namespace lanescope::console {
namespace {

/// Keeps the parser's recursion within any thread's stack.
constexpr int kDeepestNesting = 200;

struct ConvenienceVariable {
    std::string_view name;
    std::uint32_t (*read)(const Context&);
};

constexpr std::array<ConvenienceVariable, 2> kConvenienceVariables{{
    {"_lane", [](const Context& context) { return context.session.selectedLane(); }},
    {"_lane_count", [](const Context& context) { return context.selectedWave().usedLanes; }},
}};

struct Operands {
    /// Of the result; comparisons aside.
    ValueType type;
    std::uint64_t left;
    std::uint64_t right;

    bool less(std::uint64_t a, std::uint64_t b) const {
        return isSigned(type) ? static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) : a < b;
    }

    std::uint64_t quotient() const {
        if (right == 0) throw Error("Division by zero");
        if (!isSigned(type)) return left / right;
        // The host traps when the most negative number is divided by -1.
        if (static_cast<std::int64_t>(right) == -1) return -left;
        return static_cast<std::int64_t>(left) / static_cast<std::int64_t>(right);
    }

    std::uint64_t shiftCount() const {
        if (right >= bitsOf(type)) {
            throw Error(fmt::format("A {}-bit value cannot be shifted by {}.", bitsOf(type),
                                    static_cast<std::int64_t>(right)));
        }
        return right;
    }

    std::uint64_t shiftedRight() const {
        return isSigned(type) ? static_cast<std::int64_t>(left) >> shiftCount() : left >> shiftCount();
    }
};

struct BinaryOperator {
    enum Kind { Arithmetic, Shift, Comparison };

    std::string_view spelling;
    int precedence;
    Kind kind;
    std::uint64_t (*apply)(Operands);
};

/// A spelling stands before those that it starts with.
constexpr std::array<BinaryOperator, 16> kBinaryOperators{{
    {"*", 8, BinaryOperator::Arithmetic, [](Operands o) { return o.left * o.right; }},
    {"/", 8, BinaryOperator::Arithmetic, [](Operands o) { return o.quotient(); }},
    {"%", 8, BinaryOperator::Arithmetic, [](Operands o) { return o.left - o.quotient() * o.right; }},
    {"+", 7, BinaryOperator::Arithmetic, [](Operands o) { return o.left + o.right; }},
    {"-", 7, BinaryOperator::Arithmetic, [](Operands o) { return o.left - o.right; }},
    {"<<", 6, BinaryOperator::Shift, [](Operands o) { return o.left << o.shiftCount(); }},
    {">>", 6, BinaryOperator::Shift, [](Operands o) { return o.shiftedRight(); }},
    {"<=", 5, BinaryOperator::Comparison,
     [](Operands o) -> std::uint64_t { return !o.less(o.right, o.left); }},
    {">=", 5, BinaryOperator::Comparison,
     [](Operands o) -> std::uint64_t { return !o.less(o.left, o.right); }},
    {"<", 5, BinaryOperator::Comparison, [](Operands o) -> std::uint64_t { return o.less(o.left, o.right); }},
    {">", 5, BinaryOperator::Comparison, [](Operands o) -> std::uint64_t { return o.less(o.right, o.left); }},
    {"==", 4, BinaryOperator::Comparison, [](Operands o) -> std::uint64_t { return o.left == o.right; }},
    {"!=", 4, BinaryOperator::Comparison, [](Operands o) -> std::uint64_t { return o.left != o.right; }},
    {"&", 3, BinaryOperator::Arithmetic, [](Operands o) { return o.left & o.right; }},
    {"^", 2, BinaryOperator::Arithmetic, [](Operands o) { return o.left ^ o.right; }},
    {"|", 1, BinaryOperator::Arithmetic, [](Operands o) { return o.left | o.right; }},
}};

const BinaryOperator* operatorAt(std::string_view text) {
    for (const BinaryOperator& candidate : kBinaryOperators) {
        if (text.starts_with(candidate.spelling)) return &candidate;
    }
    return nullptr;
}

Value combine(const BinaryOperator& operation, const Value& left, const Value& right) {
    const bool shift = operation.kind == BinaryOperator::Shift;
    ValueType type = shift ? left.type : std::max(left.type, right.type);
    // An address stays one only when it is moved by a number.
    const bool moved = (operation.spelling == "+" || operation.spelling == "-") && left.type != right.type;
    if (type == ValueType::CodeAddress && !moved) type = ValueType::Int64;

    Value result{operation.kind == BinaryOperator::Comparison ? ValueType::Int32 : type, {}};
    const auto element = [](const Value& value, std::size_t i) {
        return value.elements[i % value.elements.size()];
    };
    for (std::size_t i = 0; i < std::max(left.elements.size(), right.elements.size()); ++i) {
        const Operands operands{type, convert(element(left, i), type),
                                shift ? element(right, i) : convert(element(right, i), type)};
        result.elements.push_back(convert(operation.apply(operands), result.type));
    }
    return result;
}

Value numberLiteral(std::string_view word) {
    std::string_view digits = word.substr(0, word.find_last_not_of("uUlL") + 1);
    const std::string_view suffix = word.substr(digits.size());
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.starts_with("0x") || digits.starts_with("0X")) base = 16;
    if (digits.starts_with("0b") || digits.starts_with("0B")) base = 2;
    if (base == 16 || base == 2) digits.remove_prefix(2);
    const auto number = parseNumber(digits, base);
    if (!number) throw Error(fmt::format("Invalid number \"{}\".", word));

    // As in C, it has the first type that holds it.
    const bool isUnsigned = suffix.find_first_of("uU") != std::string_view::npos;
    const bool isLong = suffix.find_first_of("lL") != std::string_view::npos;
    if (!isLong && !isUnsigned && *number >> 31 == 0) return scalarValue(*number, ValueType::Int32);
    if (!isLong && (isUnsigned || base != 10) && *number >> 32 == 0)
        return scalarValue(*number, ValueType::UInt32);
    return scalarValue(*number, isUnsigned || *number >> 63 != 0 ? ValueType::UInt64 : ValueType::Int64);
}

/// $, $$, $N and $$N. `name` lacks the first dollar sign.
std::optional<Value> historyValue(std::string_view name, const std::vector<Value>& history) {
    const bool fromEnd = name.starts_with('$');
    const std::string_view digits = name.substr(fromEnd ? 1 : 0);
    const auto number = digits.empty() ? std::optional<std::uint64_t>(fromEnd) : parseNumber(digits);
    if (!number) return std::nullopt;
    if (!fromEnd && *number > 0) {
        if (*number > history.size()) throw Error(fmt::format("History has not yet reached ${}.", *number));
        return history[*number - 1];
    }
    if (history.empty()) throw Error("History is empty.");
    if (*number >= history.size()) throw Error(fmt::format("History does not go back to $${}.", *number));
    return history[history.size() - 1 - *number];
}

Value dollarValue(std::string_view name, const Context& context) {
    if (auto value = historyValue(name, context.history)) return *std::move(value);
    for (const ConvenienceVariable& variable : kConvenienceVariables) {
        if (variable.name == name) return scalarValue(variable.read(context), ValueType::Int32);
    }
    const std::vector<Register> registers = context.session.registers(context.session.selectedThread());
    if (registers.empty()) throw Error("No registers.");
    const auto found = std::ranges::find(registers, name, &Register::name);
    if (found == registers.end()) {
        throw Error(fmt::format("This wave has no register or convenience variable \"${}\".", name));
    }
    return registerValue(*found);
}

class Parser {
public:
    Parser(std::string_view text, const Context& context) : m_rest(trim(text)), m_context(context) {}

    Value whole() {
        Value value = binary(1);
        if (m_rest.starts_with('=')) throw Error("A replayed launch cannot be changed.");
        if (!m_rest.empty()) throwSyntaxError();
        return value;
    }

private:
    Value binary(int lowestPrecedence) {
        Value left = unary();
        while (const BinaryOperator* operation = operatorAt(m_rest)) {
            if (operation->precedence < lowestPrecedence) break;
            accept(operation->spelling);
            left = combine(*operation, left, binary(operation->precedence + 1));
        }
        return left;
    }

    Value unary() {
        if (++m_nesting > kDeepestNesting) throw Error("The expression is nested too deeply.");
        const auto applyWith = [&](std::int64_t number, std::string_view spelling) {
            return combine(*operatorAt(spelling), scalarValue(number, ValueType::Int32), unary());
        };
        Value value;
        if (accept("-")) {
            value = applyWith(0, "-");
        } else if (accept("+")) {
            value = applyWith(0, "+");
        } else if (accept("~")) {
            value = applyWith(-1, "^");
        } else if (accept("!")) {
            value = applyWith(0, "==");
        } else {
            value = subscripted();
        }
        --m_nesting;
        return value;
    }

    Value subscripted() {
        Value value = primary();
        while (accept("[")) {
            const Value index = enclosed("]");
            if (!value.isVector()) throw Error("Only a vector register can be subscripted.");
            if (index.isVector() || index.elements[0] >= value.elements.size()) {
                throw Error("no such vector element");
            }
            value = scalarValue(value.elements[index.elements[0]], value.type);
        }
        return value;
    }

    Value primary() {
        if (accept("(")) return enclosed(")");
        if (m_rest.starts_with('*')) throw Error("Memory cannot be read yet; \"print\" shows registers.");
        const std::string_view word = takeName(m_rest, "_$.");
        if (word.empty()) throwSyntaxError();
        if (word.starts_with('$')) return dollarValue(word.substr(1), m_context);
        if (word[0] >= '0' && word[0] <= '9') return numberLiteral(word);
        throw Error(fmt::format(
            "Variables such as \"{}\" cannot be read yet; \"print\" shows registers, such as $v0[$_lane].",
            word));
    }

    Value enclosed(std::string_view closing) {
        Value value = binary(1);
        if (!accept(closing)) throwSyntaxError();
        return value;
    }

    bool accept(std::string_view token) {
        if (!m_rest.starts_with(token)) return false;
        m_rest = trim(m_rest.substr(token.size()));
        return true;
    }

    [[noreturn]] void throwSyntaxError() const {
        throw Error(fmt::format("A syntax error in expression, near `{}'.", m_rest));
    }

    std::string_view m_rest;
    const Context& m_context;
    int m_nesting = 0;
};

}  // namespace

Value evaluate(std::string_view expression, const Context& context) {
    return Parser(expression, context).whole();
}

std::int64_t evaluateNumber(std::string_view expression, const Context& context) {
    const Value value = evaluate(expression, context);
    if (value.isVector())
        throw Error("One number is needed here, not a vector: pick a lane, as in $v0[$_lane].");
    return static_cast<std::int64_t>(value.elements[0]);
}

std::vector<std::string> variableNames(const Context& context) {
    std::vector<std::string> names;
    for (const Register& each : context.session.registers(context.session.selectedThread())) {
        names.push_back('$' + each.name);
    }
    for (const ConvenienceVariable& variable : kConvenienceVariables) {
        names.push_back(fmt::format("${}", variable.name));
    }
    return names;
}

}  // namespace lanescope::console
