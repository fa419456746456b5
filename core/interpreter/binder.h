#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/interpreter/op.h"
#include "core/isa/instruction.h"
#include "core/isa/target.h"

namespace lanescope::interpreter {

/// Builds an Op from an instruction, whose operands are taken in order. Each must have the kind and width
/// that the handler relies on, and every operand and modifier must be taken by someone; otherwise this throws
/// Refusal. That is what keeps arbitrary code inside its registers, and a modifier from being silently
/// ignored.
class Binder {
public:
    Binder(const isa::Instruction& instruction, isa::Target target);

    Op op;

    isa::Target target() const { return m_target; }
    std::size_t operandsLeft() const { return m_instruction.operands.size() - m_next; }
    bool nextIsRegister() const { return operandsLeft() != 0 && m_instruction.operands[m_next].count != 0; }

    /// A register or a constant, with any modifiers of its own.
    Arg source(Type type);
    /// The same, but no vector register and no modifiers.
    Arg scalarSource(Type type);
    Arg vectors(unsigned words);
    Arg scalars(unsigned words);
    /// A lane mask: as many scalar registers as the wave needs.
    Type maskType() const { return m_target.waveSize == 64 ? Type::Unsigned64 : Type::Int32; }
    i64 integer();
    /// Takes the next operand if it is "off".
    bool off();
    bool lastIsOff() const;
    void ignoreAll() {
        m_next = m_instruction.operands.size();
        m_takenModifiers = ~u64{0};
    }

    std::optional<i64> modifier(std::string_view name);
    bool flag(std::string_view name) { return modifier(name).value_or(0) != 0; }

    Op finish();

private:
    const isa::Operand& next();
    Arg registers(const isa::Operand& operand, unsigned words);
    Arg plainRegisters(isa::Operand::Kind kind, unsigned words);
    [[noreturn]] void refuseOperand() const;

    const isa::Instruction& m_instruction;
    isa::Target m_target;
    std::size_t m_next = 0;
    u64 m_takenModifiers = 0;
};

}  // namespace lanescope::interpreter
