#include "core/expression/parser.h"

#include <fmt/core.h>

#include "core/base/decimal.h"
#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/debuginfo/known_types.h"
#include "core/expression/arithmetic.h"

namespace lanescope::expression {
namespace {

using Kind = Node::Kind;

/// These keep the recursion of parsing and evaluating within any thread's stack.
constexpr int kDeepestNesting = 200;
constexpr int kMostNodes = 1000;

/// With their precedence. A spelling stands before those that it starts with.
constexpr std::pair<std::string_view, int> kOperators[] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6},
    {"<<", 8}, {">>", 8}, {"<=", 7}, {">=", 7}, {"<", 7}, {">", 7},  {"@", 9},
    {"+", 10}, {"-", 10}, {"*", 11}, {"/", 11}, {"%", 11}};

bool isWordLetter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

Value integerLiteral(std::string_view word) {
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
    if (!isLong && !isUnsigned && *number >> 31 == 0) return valueOf(basicType("int"), *number);
    if (!isLong && (isUnsigned || base != 10) && *number >> 32 == 0)
        return valueOf(basicType("unsigned int"), *number);
    return valueOf(basicType(isUnsigned || *number >> 63 != 0 ? "unsigned long" : "long"), *number);
}

Value numberLiteral(std::string_view word) {
    if (word.find_first_of("xX") != std::string_view::npos ||
        word.find_first_of(".eE") == std::string_view::npos)
        return integerLiteral(word);
    const bool isSingle = word.ends_with('f') || word.ends_with('F');
    const std::optional<double> real = parseReal(word.substr(0, word.size() - (isSingle ? 1 : 0)));
    if (!real) throw Error(fmt::format("Invalid number \"{}\".", word));
    return realValue(basicType(isSingle ? "float" : "double"), *real);
}

class Parser {
public:
    Parser(std::string_view text, const Environment& environment)
        : m_rest(trimmed(text)), m_environment(environment) {}

    Node whole() {
        Node node = choice();
        if (m_rest.starts_with('=')) throw Error("A replayed launch cannot be changed.");
        if (!m_rest.empty()) throwSyntaxError();
        return node;
    }

private:
    template <class... Operands>
    Node make(Kind kind, std::string_view text, Operands... operands) {
        if (++m_nodes > kMostNodes) throw Error("The expression is too long.");
        Node node{kind, std::string(text)};
        (node.operands.push_back(std::move(operands)), ...);
        return node;
    }

    void enter() {
        if (++m_nesting > kDeepestNesting) throw Error("The expression is nested too deeply.");
    }

    Node choice() {
        Node condition = binary(1);
        if (!accept("?")) return condition;
        enter();
        Node first = enclosed(":");
        Node second = choice();
        --m_nesting;
        return make(Kind::Choice, {}, std::move(condition), std::move(first), std::move(second));
    }

    Node binary(int lowestPrecedence) {
        for (Node left = unary();;) {
            const auto* next = std::ranges::find_if(
                kOperators, [&](const auto& it) { return m_rest.starts_with(it.first); });
            if (next == std::end(kOperators) || next->second < lowestPrecedence) return left;
            accept(next->first);
            Node right = binary(next->second + 1);
            left = make(Kind::Binary, next->first, std::move(left), std::move(right));
        }
    }

    Node unary() {
        enter();
        Node node;
        const std::string_view sign = m_rest.substr(0, 1);
        if (isOneOf(sign, {"-", "+", "~", "!", "*", "&"}) && accept(sign)) {
            node = make(Kind::Unary, sign, unary());
        } else if (acceptWord("sizeof")) {
            const TypePtr type = typeInBrackets();
            node = type ? Node{.value = valueOf(basicType("unsigned long"), type->size)}
                        : make(Kind::Unary, "sizeof", unary());
        } else if (TypePtr type = typeInBrackets()) {
            node = make(Kind::Cast, {}, unary());
            node.value.type = std::move(type);
        } else {
            node = postfix();
        }
        --m_nesting;
        return node;
    }

    /// Takes "(unsigned int *)" and the like. Null, with nothing taken, for anything else.
    TypePtr typeInBrackets() {
        const std::string_view start = m_rest;
        if (!accept("(")) return nullptr;
        std::string name;
        for (std::string_view word; !(word = takeName()).empty();) {
            if (!isOneOf(word, {"const", "volatile", "struct", "class", "enum", "union", "signed"}))
                name += (name.empty() ? "" : " ") + std::string(word);
        }
        if (name == "unsigned") name += " int";
        TypePtr type = name == "void" ? debuginfo::makeType(Type::Kind::Opaque, name, 0) : basicType(name);
        if (!type && !name.empty() && !name.starts_with('$') && !m_environment.find(name))
            type = m_environment.findType(name);
        for (int depth = 0; type && accept("*"); ++depth) {
            if (depth == kDeepestNesting) throw Error("The type is nested too deeply.");
            type = pointerTo(type);
        }
        if (type && accept(")")) return type;
        m_rest = start;
        return nullptr;
    }

    Node postfix() {
        for (Node node = primary();;) {
            if (accept("[")) {
                Node index = enclosed("]");
                node = make(Kind::Binary, "[", std::move(node), std::move(index));
            } else if (accept(".") || accept("->")) {
                const std::string_view member = takeName();
                if (member.empty()) throwSyntaxError();
                node = make(Kind::Member, member, std::move(node));
            } else {
                return node;
            }
        }
    }

    Node primary() {
        if (accept("(")) return enclosed(")");
        if (m_rest.size() >= 3 && m_rest[0] == '\'' && m_rest[2] == '\'')
            return {.value = valueOf(basicType("char"), take(3)[1])};
        if (!m_rest.empty() && (isDigit(m_rest[0]) || m_rest[0] == '.'))
            return {.value = numberLiteral(takeNumber())};
        const std::string_view name = takeName();
        if (name.empty()) throwSyntaxError();
        if (name == "true" || name == "false")
            return {.value = valueOf(basicType("bool"), name == "true" ? 1 : 0)};
        if (accept("#")) return inAddressSpace(name);
        return accept("(") ? make(Kind::Call, name, enclosed(")")) : make(Kind::Name, name);
    }

    Node inAddressSpace(std::string_view space) {
        if (!isOneOf(space, {"global", "generic", "local", "private_lane"}))
            throw Error(fmt::format("Address space {} not recognized.", space));
        const std::uint64_t window = space == "local"          ? kLocalWindow
                                     : space == "private_lane" ? kPrivateWindow
                                                               : 0;
        return make(Kind::Binary, "+",
                    Node{.value = valueOf(debuginfo::makePointer("void*", nullptr), window)}, unary());
    }

    Node enclosed(std::string_view closing) {
        Node node = choice();
        if (!accept(closing)) throwSyntaxError();
        return node;
    }

    std::string_view take(std::size_t length) {
        const std::string_view taken = m_rest.substr(0, length);
        m_rest = trimmed(m_rest.substr(taken.size()));
        return taken;
    }

    std::string_view takeName() {
        std::size_t end = 0;
        while (end < m_rest.size() && (isWordLetter(m_rest[end]) || m_rest.substr(end).starts_with("::")))
            end += m_rest[end] == ':' ? 2 : 1;
        return take(end);
    }

    std::string_view takeNumber() {
        const bool isHex = m_rest.starts_with("0x") || m_rest.starts_with("0X");
        std::size_t end = 1;
        const auto isExponentSign = [&] {
            return !isHex && contains("+-", m_rest.substr(end, 1)) && toLower(m_rest[end - 1]) == 'e';
        };
        while (end < m_rest.size() && (isWordLetter(m_rest[end]) || m_rest[end] == '.' || isExponentSign()))
            ++end;
        return take(end);
    }

    bool accept(std::string_view token) { return m_rest.starts_with(token) && !take(token.size()).empty(); }

    bool acceptWord(std::string_view word) {
        return (m_rest.size() <= word.size() || !isWordLetter(m_rest[word.size()])) && accept(word);
    }

    [[noreturn]] void throwSyntaxError() const {
        throw Error(fmt::format("A syntax error in expression, near `{}'.", m_rest));
    }

    std::string_view m_rest;
    const Environment& m_environment;
    int m_nesting = 0;
    int m_nodes = 0;
};

}  // namespace

Node parse(std::string_view text, const Environment& environment) {
    return Parser(text, environment).whole();
}

}  // namespace lanescope::expression
