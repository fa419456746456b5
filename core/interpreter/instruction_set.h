#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "core/interpreter/binder.h"

namespace lanescope::interpreter {

/// The meaning of every implemented instruction, by mnemonic. The files under instructions/ fill it.
class InstructionSet {
public:
    /// Takes an instruction's operands and modifiers, and chooses its handler.
    using Definition = std::function<void(Binder&)>;

    static const InstructionSet& instance();

    void define(std::string_view mnemonic, Definition definition);
    /// An instruction whose operands and modifiers, if it has any, do not matter.
    void defineBare(std::string_view mnemonic, Handler handler);
    /// One whose only operand goes into Op::immediate.
    void defineWithImmediate(std::string_view mnemonic, Handler handler);

    bool knows(const std::string& mnemonic) const { return m_definitions.contains(mnemonic); }

    /// Throws Refusal.
    Op bind(const isa::Instruction& instruction, isa::Target target) const;

private:
    InstructionSet();

    std::unordered_map<std::string, Definition> m_definitions;
};

void defineScalarAlu(InstructionSet& set);
void defineControl(InstructionSet& set);
void defineHardwareRegisters(InstructionSet& set);
void defineVectorAlu(InstructionSet& set);
void defineMatrices(InstructionSet& set);
void defineWaveMatrices(InstructionSet& set);
void defineCrossLane(InstructionSet& set);
void defineScalarMemory(InstructionSet& set);
void defineVectorMemory(InstructionSet& set);
void defineDataShare(InstructionSet& set);

}  // namespace lanescope::interpreter
