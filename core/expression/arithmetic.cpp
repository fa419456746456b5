#include "core/expression/arithmetic.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace lanescope::expression {
namespace {

using Kind = Type::Kind;

bool isReal(const Type& type) {
    return type.kind == Kind::Float || type.kind == Kind::BFloat16;
}

/// In the order of C's conversions: of two operands, the later type wins.
const TypePtr& promoted(const Type& one, const Type& other) {
    static const std::array types{basicType("int"),           basicType("unsigned int"), basicType("long"),
                                  basicType("unsigned long"), basicType("float"),        basicType("double")};
    const auto rankOf = [](const Type& type) {
        if (isReal(type)) return type.size == 8 ? 5 : 4;
        if (type.kind == Kind::Pointer) return 3;
        return type.size < 4 ? 0 : (type.size == 4 ? 0 : 2) + (type.kind == Kind::Signed ? 0 : 1);
    };
    return types.at(std::max(rankOf(one), rankOf(other)));
}

template <class Number>
std::optional<bool> compare(std::string_view operation, Number a, Number b) {
    if (operation == "==" || operation == "!=") return (a == b) == (operation == "==");
    if (operation == "<" || operation == ">") return operation == "<" ? a < b : a > b;
    if (operation == "<=" || operation == ">=") return operation == "<=" ? a <= b : a >= b;
    return std::nullopt;
}

Value truthValue(bool truth) {
    static const TypePtr type = basicType("int");
    return valueOf(type, truth ? 1 : 0);
}

Value combineReals(std::string_view operation, const TypePtr& type, double a, double b) {
    if (const auto truth = compare(operation, a, b)) return truthValue(*truth);
    if (!isOneOf(operation, {"+", "-", "*", "/"}))
        throw Error("Integer-only operation on floating point number.");
    return realValue(type, operation == "+"   ? a + b
                           : operation == "-" ? a - b
                           : operation == "*" ? a * b
                                              : a / b);
}

std::uint64_t quotient(std::uint64_t a, std::uint64_t b, bool isSigned) {
    if (b == 0) throw Error("Division by zero");
    if (!isSigned) return a / b;
    // The host traps when the most negative number is divided by -1.
    return static_cast<std::int64_t>(b) == -1 ? -a
                                              : static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b);
}

Value combineIntegers(std::string_view operation, const TypePtr& type, std::uint64_t a, std::uint64_t b) {
    const bool isSigned = type->kind == Kind::Signed;
    const auto signedA = static_cast<std::int64_t>(a);
    if (const auto truth =
            isSigned ? compare(operation, signedA, static_cast<std::int64_t>(b)) : compare(operation, a, b))
        return truthValue(*truth);
    if (operation.size() == 2 && b >= 8 * type->size)
        throw Error(fmt::format("A {}-bit value cannot be shifted by {}.", 8 * type->size,
                                static_cast<std::int64_t>(b)));
    switch (operation[0]) {
    case '+': return valueOf(type, a + b);
    case '-': return valueOf(type, a - b);
    case '*': return valueOf(type, a * b);
    case '/': return valueOf(type, quotient(a, b, isSigned));
    case '%': return valueOf(type, a - quotient(a, b, isSigned) * b);
    case '&': return valueOf(type, a & b);
    case '|': return valueOf(type, a | b);
    case '^': return valueOf(type, a ^ b);
    case '<': return valueOf(type, a << b);
    default: return valueOf(type, isSigned ? static_cast<std::uint64_t>(signedA >> b) : a >> b);
    }
}

Value combineEach(std::string_view operation, const Value& left, const Value& right) {
    const std::uint64_t count = (left.isVector ? left : right).type->count;
    if (right.isVector && right.type->count != count)
        throw Error("Cannot perform operation on vectors with different types");
    Value result{.isVector = true};
    for (std::uint64_t i = 0; i < count; ++i) {
        const auto element = [&](const Value& value) {
            return value.isVector ? partOf(value, value.type->element, i * value.type->element->size) : value;
        };
        const Value one = combine(operation, element(left), element(right));
        result.bytes.insert(result.bytes.end(), one.bytes.begin(), one.bytes.end());
        if (i == 0) result.type = arrayOf(one.type, count);
    }
    return result;
}

}  // namespace

Value realValue(const TypePtr& type, double real) {
    return valueOf(type, type->size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                                         : std::bit_cast<std::uint64_t>(real));
}

Value convert(const Value& scalar, const TypePtr& type) {
    if (!isScalar(*type) || !isScalar(*scalar.type) || (isReal(*type) && type->size < 4))
        throw Error("Invalid cast.");
    if (isReal(*type)) return realValue(type, realOf(scalar));
    return valueOf(type, type->kind == Kind::Bool ? (realOf(scalar) != 0 ? 1 : 0) : integerOf(scalar));
}

Value combine(std::string_view operation, const Value& left, const Value& right) {
    if (left.isVector || right.isVector) return combineEach(operation, left, right);
    if (!isScalar(*left.type) || !isScalar(*right.type))
        throw Error("Argument to arithmetic operation not a number or boolean.");
    const bool isShift = operation == "<<" || operation == ">>";
    const TypePtr& type = promoted(*left.type, *(isShift ? left : right).type);
    if (isReal(*type))
        return combineReals(operation, type, realOf(convert(left, type)), realOf(convert(right, type)));
    return combineIntegers(operation, type, integerOf(convert(left, type)),
                           integerOf(isShift ? right : convert(right, type)));
}

}  // namespace lanescope::expression
