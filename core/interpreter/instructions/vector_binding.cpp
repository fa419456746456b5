// Takes the operands and modifiers of vector ALU instructions, in all their encodings.

#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {
namespace {

using isa::Part;

bool hasBit(i64 bits, unsigned position) {
    return (bits >> position & 1) != 0;
}

u8 modeBitsOf(Type type) {
    if (type == Type::Float32) return mode::kRounding32 | mode::kDenormals32;
    return isFloat(type) ? mode::kRounding16And64 | mode::kDenormals16And64 : 0;
}

class VectorBinder {
public:
    VectorBinder(Binder& binder, const VectorDefinition& definition)
        : m_binder(binder), m_op(binder.op), m_definition(definition), m_signature(definition.signature) {}

    void bind() {
        bindOperands();
        bindHalves();
        if (!has(kPacked)) bindSubWords();
        bindOutputModifiers();
        if (!has(kPacked)) m_op.permutation = bindPermutation(m_binder);

        VectorOptions& options = m_op.vector;
        options.present = true;
        options.swapSources = has(kSwapsSources);
        options.invertFlags = has(kInvertsFlags);
        options.writesExec = has(kWritesExec);
        options.heedsRounding = has(kHeedsRounding);
        options.keepsDenormalInputs = has(kKeepsDenormalInputs);
        options.relativeSource = has(kRelativeSource) && m_op.sources[0].kind == Arg::Kind::Vector;
        options.relativeResult = has(kRelativeResult);
        if (options.relativeSource || options.relativeResult) m_op.vgprEnd = Op::kAlwaysAdjust;
        options.modeBits = modeBitsOf(m_signature.result);
        for (const Type type : m_signature.sources) options.modeBits |= modeBitsOf(type);
        m_op.handler = chooseVectorHandler(m_op, m_definition.traits);
    }

private:
    bool has(VectorTrait trait) const { return (m_definition.traits & trait) != 0; }
    bool packsRegisterPairs() const { return has(kPacked) && !is16Bit(m_signature.result); }

    Arg maskAt(u16 index) const {
        return {.kind = Arg::Kind::Scalar,
                .words = static_cast<u8>(wordsOf(m_binder.maskType())),
                .index = index};
    }

    void bindOperands() {
        if (m_signature.result != Type::None) {
            m_op.result = m_binder.vectors(packsRegisterPairs() ? 2 : wordsOf(m_signature.result));
            m_op.result.type = m_signature.result;
        }
        if (has(kWritesExec) && m_binder.target().isRdna()) {
            m_op.flagsOut = maskAt(isa::kExec);
        } else if (m_signature.writesFlag) {
            m_op.flagsOut = m_binder.scalars(wordsOf(m_binder.maskType()));
        }

        const unsigned written = m_signature.sourceCount() - (has(kAccumulates) ? 1 : 0);
        const i64 halves = has(kMixesPrecision) ? m_binder.modifier("op_sel_hi").value_or(0) : 0;
        for (unsigned i = 0; i < written; ++i)
            m_op.sources[i] = bindSource(m_signature.sources[i], hasBit(halves, i));
        if (has(kAccumulates)) m_op.sources[written] = m_op.result;

        if (has(kImplicitVcc)) {
            m_op.flagsIn = maskAt(isa::kVcc);
        } else if (m_signature.readsFlag) {
            m_op.flagsIn = m_binder.scalarSource(m_binder.maskType());
        }
    }

    Arg bindSource(Type type, bool fromHalf) {
        // A constant has one word, even where registers come in pairs.
        const bool pair = packsRegisterPairs() && m_binder.nextIsRegister();
        Arg arg = m_binder.source(fromHalf ? Type::Float16 : pair ? Type::Unsigned64 : type);
        if (packsRegisterPairs()) arg.words = 2;
        arg.type = type;
        arg.widenHalf = fromHalf;
        return arg;
    }

    /// op_sel and its kin.
    void bindHalves() {
        VectorOptions& options = m_op.vector;
        const i64 select = m_binder.modifier("op_sel").value_or(0);
        if (has(kPacked) || has(kPairedSources)) {
            options.selectLow = static_cast<u8>(select);
            options.selectHigh = static_cast<u8>(m_binder.modifier("op_sel_hi").value_or(0b111));
            if (!isFloat(m_signature.result)) return;
            options.negateLow = static_cast<u8>(m_binder.modifier("neg_lo").value_or(0));
            options.negateHigh = static_cast<u8>(m_binder.modifier("neg_hi").value_or(0));
            return;
        }

        if (has(kWritesByte)) {
            m_op.result.part = static_cast<Part>(select >> 2 & 3);
            options.unusedBits = isa::UnusedBits::Preserve;
            return;
        }

        const unsigned count = m_signature.sourceCount();
        for (unsigned i = 0; i < count; ++i) {
            Arg& source = m_op.sources[i];
            if (!hasBit(select, i) || (has(kMixesPrecision) && !source.widenHalf)) continue;
            if (!is16Bit(source.type) && !source.widenHalf) throw Refusal("op_sel on a 32-bit source");
            source.part = Part::Word1;
        }
        const bool high = has(kWritesHighHalf) || m_op.result.part == Part::Word1 || hasBit(select, count);
        if (high && !is16Bit(m_signature.result)) throw Refusal("op_sel on the 32-bit result");
        if (high || has(kKeepsOtherHalf) || (is16Bit(m_signature.result) && m_binder.target().isRdna())) {
            m_op.result.part = high ? Part::Word1 : Part::Word0;
            options.unusedBits = isa::UnusedBits::Preserve;
        }
    }

    /// SDWA.
    void bindSubWords() {
        const auto take = [&](const char* name, Arg& arg) {
            const auto part = m_binder.modifier(name);
            if (!part) return;
            if (arg.words != 1 || *part > static_cast<i64>(Part::Dword))
                throw Refusal(std::string("the modifier ") + name);
            arg.part = static_cast<Part>(*part);
        };
        take("src0_sel", m_op.sources[0]);
        take("src1_sel", m_op.sources[1]);
        take("dst_sel", m_op.result);
        if (const auto unused = m_binder.modifier("dst_unused"))
            m_op.vector.unusedBits = static_cast<isa::UnusedBits>(*unused);
    }

    void bindOutputModifiers() {
        m_op.kernel = m_definition.kernel;
        if (isFloat(m_signature.result)) {
            m_op.vector.clamp = m_binder.flag("clamp");
            if (const auto factor = m_binder.modifier("mul"))
                m_op.vector.outputScale = static_cast<i8>(*factor / 2);
            if (m_binder.modifier("div")) m_op.vector.outputScale = -1;
        } else if (m_definition.saturatingKernel != nullptr && m_binder.flag("clamp")) {
            m_op.kernel = m_definition.saturatingKernel;
        }
    }

    Binder& m_binder;
    Op& m_op;
    const VectorDefinition& m_definition;
    const Signature& m_signature;
};

}  // namespace

VectorDefinition& VectorTable::add(std::string_view mnemonic, const VectorDefinition& definition) {
    return m_definitions.emplace(mnemonic, definition).first->second;
}

VectorDefinition& VectorTable::derive(std::string_view mnemonic, std::string_view original, unsigned traits) {
    VectorDefinition definition = m_definitions.at(std::string(original));
    definition.traits |= traits;
    return add(mnemonic, definition);
}

void defineVectorAlu(InstructionSet& set) {
    VectorTable table;
    defineVectorIntegers(table);
    defineVectorFloats(table);
    defineVectorConversions(table);
    defineVectorComparisons(table);
    for (const auto& [mnemonic, definition] : table.definitions()) {
        set.define(mnemonic, [copy = definition](Binder& binder) { VectorBinder(binder, copy).bind(); });
    }
}

}  // namespace lanescope::interpreter
