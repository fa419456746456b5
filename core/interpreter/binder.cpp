#include "core/interpreter/binder.h"

#include <fmt/core.h>

#include "core/interpreter/address_map.h"

namespace lanescope::interpreter {
namespace {

using OperandKind = isa::Operand::Kind;

u64 integerConstant(const isa::Operand& operand, Type type) {
    const i64 value = operand.value;
    if (wordsOf(type) == 1) return static_cast<u32>(value);
    if (!operand.literal || static_cast<u64>(value) >> 32 != 0) return value;
    if (type == Type::Float64) return static_cast<u64>(value) << 32;
    return type == Type::Signed64 ? static_cast<i32>(value) : value;
}

u64 realConstant(i64 bits, Type type) {
    auto value = std::bit_cast<double>(bits);
    if (wordsOf(type) == 2) {
        // The one constant that is not a power of two is printed with too few digits.
        constexpr u64 kInverseOfTwoPi = 0x3FC4'5F30'6DC9'C882;
        return value > 0.15 && value < 0.16 ? kInverseOfTwoPi : bits;
    }
    const auto single = static_cast<float>(value);
    return type == Type::Float16 || type == Type::Float16Pair ? floatToHalf(single) : bitsOf(single);
}

std::optional<u64> apertureConstant(isa::Special special) {
    switch (special) {
    case isa::Special::SharedBase: return kSharedAperture;
    case isa::Special::SharedLimit: return kSharedAperture + kWindowSize - 1;
    case isa::Special::PrivateBase: return kPrivateAperture;
    case isa::Special::PrivateLimit: return kPrivateAperture + kWindowSize - 1;
    default: return std::nullopt;
    }
}

bool hasModifiers(const isa::Operand& operand) {
    return operand.negate || operand.absolute || operand.signExtend;
}

}  // namespace

Binder::Binder(const isa::Instruction& instruction, isa::Target target)
    : m_instruction(instruction), m_target(target) {
    op.size = instruction.size;
}

const isa::Operand& Binder::next() {
    if (operandsLeft() == 0) throw Refusal("this form");
    return m_instruction.operands[m_next++];
}

void Binder::refuseOperand() const {
    throw Refusal(fmt::format("operand {}", m_next));
}

Arg Binder::registers(const isa::Operand& operand, unsigned words) {
    if (operand.count != words) refuseOperand();
    const bool vector = operand.kind == OperandKind::Vector;
    if (vector) {
        u16& end = operand.index < isa::kFirstAgpr ? op.vgprEnd : op.agprEnd;
        end = std::max<u16>(end, operand.index + words);
    }
    return {.kind = vector ? Arg::Kind::Vector : Arg::Kind::Scalar,
            .words = operand.count,
            .part = operand.highHalf ? isa::Part::Word1 : isa::Part::Dword,
            .index = operand.index};
}

Arg Binder::source(Type type) {
    const isa::Operand& operand = next();
    Arg arg{.kind = Arg::Kind::Constant, .words = static_cast<u8>(wordsOf(type))};
    switch (operand.kind) {
    case OperandKind::Off: refuseOperand();
    case OperandKind::Null: break;
    case OperandKind::Scalar:
    case OperandKind::Vector: arg = registers(operand, wordsOf(type)); break;
    case OperandKind::Integer: arg.constant = integerConstant(operand, type); break;
    case OperandKind::Real: arg.constant = realConstant(operand.value, type); break;
    case OperandKind::Special:
        if (const auto aperture = apertureConstant(static_cast<isa::Special>(operand.index))) {
            arg.constant = arg.words == 2 ? *aperture : static_cast<u32>(*aperture);
        } else {
            arg.kind = Arg::Kind::Condition;
            arg.index = operand.index;
            op.vgprEnd = Op::kAlwaysAdjust;
        }
        break;
    }
    arg.type = type;
    arg.negate = operand.negate;
    arg.absolute = operand.absolute;
    arg.signExtend = operand.signExtend;
    return arg;
}

Arg Binder::scalarSource(Type type) {
    const Arg arg = source(type);
    if (arg.kind == Arg::Kind::Vector || arg.modified() || arg.signExtend) refuseOperand();
    return arg;
}

Arg Binder::plainRegisters(OperandKind kind, unsigned words) {
    const isa::Operand& operand = next();
    if (operand.kind == OperandKind::Null && kind == OperandKind::Scalar && words <= 2)
        return {.kind = Arg::Kind::Scalar, .words = static_cast<u8>(words), .index = isa::kDiscarded};
    if (operand.kind != kind || hasModifiers(operand)) refuseOperand();
    return registers(operand, words);
}

Arg Binder::vectors(unsigned words) {
    return plainRegisters(OperandKind::Vector, words);
}

Arg Binder::scalars(unsigned words) {
    return plainRegisters(OperandKind::Scalar, words);
}

i64 Binder::integer() {
    const isa::Operand& operand = next();
    if ((operand.kind != OperandKind::Integer && operand.kind != OperandKind::Null) || hasModifiers(operand))
        refuseOperand();
    return operand.value;
}

bool Binder::off() {
    if (operandsLeft() == 0 || m_instruction.operands[m_next].kind != OperandKind::Off) return false;
    ++m_next;
    return true;
}

bool Binder::lastIsOff() const {
    return !m_instruction.operands.empty() && m_instruction.operands.back().kind == OperandKind::Off;
}

std::optional<i64> Binder::modifier(std::string_view name) {
    for (std::size_t i = 0; i < m_instruction.modifiers.size(); ++i) {
        if (m_instruction.modifiers[i].name != name) continue;
        m_takenModifiers |= u64{1} << i;
        return m_instruction.modifiers[i].value;
    }
    return std::nullopt;
}

Op Binder::finish() {
    for (std::size_t i = 0; i < m_instruction.modifiers.size(); ++i) {
        if ((m_takenModifiers >> i & 1) == 0)
            throw Refusal("the modifier " + m_instruction.modifiers[i].name);
    }
    if (operandsLeft() != 0) throw Refusal("this form");
    return std::move(op);
}

}  // namespace lanescope::interpreter
