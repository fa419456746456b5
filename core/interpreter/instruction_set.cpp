#include "core/interpreter/instruction_set.h"

namespace lanescope::interpreter {

InstructionSet::InstructionSet() {
    defineScalarAlu(*this);
    defineControl(*this);
    defineVectorAlu(*this);
    defineMatrices(*this);
    defineCrossLane(*this);
    defineScalarMemory(*this);
    defineVectorMemory(*this);
    defineDataShare(*this);
}

const InstructionSet& InstructionSet::instance() {
    // Never destroyed: kernels may still be running while a program exits.
    static const auto* const set = new InstructionSet;
    return *set;
}

void InstructionSet::define(std::string_view mnemonic, Definition definition) {
    m_definitions.emplace(mnemonic, std::move(definition));
}

void InstructionSet::defineBare(std::string_view mnemonic, Handler handler) {
    define(mnemonic, [handler](Binder& binder) {
        binder.ignoreOperands();
        binder.op.handler = handler;
    });
}

Op InstructionSet::bind(const isa::Instruction& instruction, unsigned waveSize) const {
    const auto definition = m_definitions.find(instruction.mnemonic);
    if (definition == m_definitions.end() || !instruction.valid) throw Refusal("this form");
    Binder binder(instruction, waveSize);
    definition->second(binder);
    return binder.finish();
}

}  // namespace lanescope::interpreter
