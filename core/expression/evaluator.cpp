#include <fmt/core.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/expression/arithmetic.h"
#include "core/expression/parser.h"

namespace lanescope::expression {
namespace {

using Kind = Type::Kind;

class Evaluator {
public:
    explicit Evaluator(const Environment& environment) : m_environment(environment) {}

    Value whole(const Node& node) {
        Value value = evaluate(node);
        value.isFromEntry = m_usedEntry;
        return value;
    }

private:
    Value evaluate(const Node& node) {
        switch (node.kind) {
        case Node::Kind::Constant: return node.value;
        case Node::Kind::Name: return named(node.text);
        case Node::Kind::Unary: return unary(node.text, evaluate(node.operands[0]));
        case Node::Kind::Binary: return binary(node);
        case Node::Kind::Choice: return evaluate(node.operands[holds(node.operands[0]) ? 1 : 2]);
        case Node::Kind::Member: return member(evaluate(node.operands[0]), node.text);
        case Node::Kind::Call: return call(node.text, evaluate(node.operands[0]));
        case Node::Kind::Cast: break;
        }
        return convert(operand(evaluate(node.operands[0])), node.value.type);
    }

    bool holds(const Node& node) { return isTrue(evaluate(node), m_environment); }

    /// Loaded, or for an array in memory a pointer to it.
    Value operand(const Value& value) const {
        if (value.type->kind == Kind::Array && value.address)
            return valueOf(pointerTo(value.type->element), *value.address);
        return loaded(value, m_environment);
    }

    Value named(const std::string& name) {
        std::optional<Value> value = m_environment.find(name);
        if (!value) throw Error(fmt::format("No symbol \"{}\" in current context.", name));
        m_usedEntry |= value->isFromEntry;
        return withoutReference(*std::move(value), m_environment);
    }

    Value dereference(const Value& value) const {
        if (value.type->kind == Kind::Array) return partOf(value, value.type->element, 0);
        // As in GDB, a number points at a long.
        const TypePtr target =
            value.type->kind == Kind::Pointer ? m_environment.pointeeOf(*value.type) : basicType("long");
        if (!isScalar(*value.type) || !target || target->size == 0)
            throw Error("Attempt to take contents of a non-pointer value.");
        return {.type = target, .address = integerOf(operand(value))};
    }

    Value unary(const std::string& operation, const Value& value) const {
        if (operation == "sizeof") return valueOf(basicType("unsigned long"), value.type->size);
        if (operation == "*") return dereference(value);
        if (operation == "&") {
            if (!value.address) throw Error("Attempt to take address of value not located in memory.");
            return valueOf(pointerTo(value.type), *value.address);
        }
        const auto with = [&](const char* other, std::int64_t number) {
            return combine(other, operand(value), valueOf(basicType("int"), number));
        };
        if (operation == "!") return with("==", 0);
        return operation == "~" ? with("^", -1) : with("*", operation == "-" ? -1 : 1);
    }

    std::uint64_t strideOf(const Type& pointer) const {
        const TypePtr target = m_environment.pointeeOf(pointer);
        return target ? std::max<std::uint64_t>(target->size, 1) : 1;
    }

    Value arithmetic(std::string_view operation, const Value& left, const Value& right) const {
        const bool leftPoints = left.type->kind == Kind::Pointer;
        const bool rightPoints = right.type->kind == Kind::Pointer;
        if (operation == "+" && rightPoints && !leftPoints) return arithmetic(operation, right, left);
        if (!leftPoints || !isOneOf(operation, {"+", "-"})) return combine(operation, left, right);
        const std::uint64_t stride = strideOf(*left.type);
        if (rightPoints && operation == "+") throw Error("Cannot add two pointers.");
        if (rightPoints)
            return valueOf(basicType("long"),
                           static_cast<std::int64_t>(integerOf(left) - integerOf(right)) /
                               static_cast<std::int64_t>(std::min<std::uint64_t>(stride, INT64_MAX)));
        const std::uint64_t distance = integerOf(right) * stride;
        return valueOf(left.type, operation == "+" ? integerOf(left) + distance : integerOf(left) - distance);
    }

    Value subscript(const Value& array, const Value& index) const {
        if (array.type->kind == Kind::Pointer) return dereference(arithmetic("+", operand(array), index));
        if (array.type->kind != Kind::Array)
            throw Error(fmt::format("cannot subscript something of type `{}'", array.type->name));
        if (index.isVector || (!array.address && integerOf(index) >= array.type->count))
            throw Error("no such vector element");
        return partOf(array, array.type->element, integerOf(index) * array.type->element->size);
    }

    Value binary(const Node& node) {
        const std::string& operation = node.text;
        if (operation == "&&" || operation == "||") {
            const bool first = holds(node.operands[0]);
            return valueOf(basicType("int"),
                           (first == (operation == "&&") ? holds(node.operands[1]) : first) ? 1 : 0);
        }
        const Value left = evaluate(node.operands[0]);
        const Value right = operand(evaluate(node.operands[1]));
        if (operation == "[") return subscript(left, right);
        if (operation != "@") return arithmetic(operation, operand(left), right);
        if (!left.address) throw Error("Only values in memory can be extended with '@'.");
        const auto count = static_cast<std::int64_t>(integerOf(right));
        std::int64_t size = 0;
        if (count < 1 || __builtin_mul_overflow(count, left.type->size, &size))
            throw Error(fmt::format("Invalid number {} of repetitions.", count));
        return {.type = arrayOf(left.type, count), .address = left.address};
    }

    Value member(Value whole, const std::string& name) const {
        if (whole.type->kind == Kind::Pointer) whole = dereference(whole);
        if (whole.type->kind == Kind::Array) {
            // OpenCL's vectors.
            const std::uint64_t index = name.size() == 1 ? std::string_view("xyzw").find(name)
                                        : name[0] == 's'
                                            ? parseNumber(name.substr(1), 16).value_or(UINT64_MAX)
                                            : UINT64_MAX;
            if (index < whole.type->count)
                return partOf(whole, whole.type->element, index * whole.type->element->size);
        } else if (whole.type->kind != Kind::Struct && whole.type->kind != Kind::Union) {
            throw Error("Attempt to extract a component of a value that is not a structure.");
        }
        const std::optional<Value> found = findMember(whole, name, m_environment);
        if (!found) throw Error(fmt::format("There is no member named {}.", name));
        return withoutReference(*found, m_environment);
    }

    Value call(const std::string& name, const Value& given) {
        const Value argument = operand(given);
        if (name == "isnan" || name == "isinf" || name == "isfinite") {
            const double real = realOf(argument);
            return valueOf(basicType("int"), (name == "isnan"   ? std::isnan(real)
                                              : name == "isinf" ? std::isinf(real)
                                                                : std::isfinite(real))
                                                 ? 1
                                                 : 0);
        }
        if (name == "abs" || name == "fabs") return realOf(argument) < 0 ? unary("-", argument) : argument;
        if (!name.starts_with("get_"))
            throw Error(
                "A replayed launch cannot call functions; there are only isnan, isinf, isfinite, abs and "
                "OpenCL's get_global_id and its kin.");
        return subscript(named(name), argument);
    }

    const Environment& m_environment;
    bool m_usedEntry = false;
};

}  // namespace

Value evaluate(const Node& node, const Environment& environment) {
    return Evaluator(environment).whole(node);
}

bool isTrue(const Value& value, const Environment& environment) {
    if (value.isVector)
        throw Error("One number is needed here, not a vector: pick a lane, as in $v0[$_lane].");
    return realOf(loaded(value, environment)) != 0;
}

}  // namespace lanescope::expression
