#include "core/interpreter/instruction_set.h"
#include "core/interpreter/dual_issue.h"

namespace lanescope::interpreter {

InstructionSet::InstructionSet() {
    defineScalarAlu(*this);
    defineControl(*this);
    defineHardwareRegisters(*this);
    defineVectorAlu(*this);
    defineMatrices(*this);
    defineWaveMatrices(*this);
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
        binder.ignoreAll();
        binder.op.handler = handler;
    });
}

void InstructionSet::defineWithImmediate(std::string_view mnemonic, Handler handler) {
    define(mnemonic, [handler](Binder& binder) {
        binder.op.handler = handler;
        binder.op.immediate = static_cast<u16>(binder.integer());
    });
}

Op InstructionSet::bind(const isa::Instruction& instruction, isa::Target target) const {
    const auto definition = m_definitions.find(instruction.mnemonic);
    if (definition == m_definitions.end() || !instruction.valid) throw Refusal("this form");
    Binder binder(instruction, target);
    definition->second(binder);
    return instruction.paired.empty() ? binder.finish()
                                      : pairUp(binder.finish(), bind(instruction.paired[0], target));
}

}  // namespace lanescope::interpreter
