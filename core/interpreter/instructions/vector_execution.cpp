// The handlers that run a vector ALU kernel: a fast one for plain instructions, and general ones.

#include <cfenv>

#include "core/interpreter/instructions/vector_modifiers.h"

namespace lanescope::interpreter {
namespace {

using isa::Part;

using Sources = std::array<const Row*, 3>;

const Row* fetch(Executor& executor, const Arg& arg, Buffer& buffer) {
    if (arg.kind == Arg::Kind::Vector) return executor.rows(arg);
    if (!arg) return nullptr;
    const u64 value = executor.scalar(arg);
    broadcast(buffer[0], static_cast<u32>(value));
    if (arg.words == 2) broadcast(buffer[1], static_cast<u32>(value >> 32));
    return buffer.data();
}

LaneMask runKernel(Executor& executor, const Op& op, Row* result, const Sources& sources) {
    const bool swap = op.vector.swapSources;
    return op.kernel(result, sources[swap ? 1 : 0], sources[swap ? 0 : 1], sources[2],
                     executor.scalar(op.flagsIn));
}

void writeResult(Executor& executor, const Op& op, const Row* result, LaneMask lanes) {
    for (unsigned word = 0; word < op.result.words; ++word)
        copyLanes(executor.rows(op.result)[word], result[word], lanes);
}

void writeFlags(Executor& executor, const Op& op, LaneMask flags, LaneMask lanes) {
    if (!op.flagsOut) return;
    const LaneMask written = (op.vector.invertFlags ? ~flags : flags) & lanes;
    executor.setScalar(op.flagsOut, written);
    if (op.vector.writesExec) executor.setExec(written);
}

/// Runs the kernel in the wave's rounding mode, and applies the output modifiers.
LaneMask compute(Executor& executor, const Op& op, Row* result, const Sources& sources) {
    const u32 modeRegister = executor.wave().mode;
    const u32 rounding =
        op.vector.heedsRounding ? modeRegister >> (op.result.type == Type::Float32 ? 0 : 2) & 3 : 0;
    if (rounding != 0) {
        if (op.result.type == Type::Float16) executor.unsupported("directed rounding of 16-bit floats");
        std::fesetround(rounding == 1 ? FE_UPWARD : rounding == 2 ? FE_DOWNWARD : FE_TOWARDZERO);
    }
    const LaneMask flags = runKernel(executor, op, result, sources);
    if (rounding != 0) std::fesetround(FE_TONEAREST);
    if (isFloat(op.result.type)) finishFloats(modeRegister, op, result);
    return flags;
}

void executeGeneral(Executor& executor, const Op& op) {
    LaneMask lanes = executor.exec();
    std::array<Buffer, 3> buffers;
    Sources sources{};
    for (unsigned i = 0; i < sources.size() && op.sources[i]; ++i) {
        const Row* rows = fetch(executor, op.sources[i], buffers[i]);
        if (i == 0 && op.permutation) {
            lanes = permute(*op.permutation, rows, op.sources[0].words, buffers[0], lanes);
            rows = buffers[0].data();
        }
        if (rearrangesPairs(op.vector)) rows = rearrangePair(op.vector, i, rows, buffers[i]);
        sources[i] = modify(executor, op, op.sources[i], rows, buffers[i]);
    }
    Buffer result;
    const LaneMask flags = compute(executor, op, result.data(), sources);
    if (op.result.part != Part::Dword)
        placePart(result[0], *executor.rows(op.result), op.result.part, op.vector.unusedBits);
    writeResult(executor, op, result.data(), lanes);
    writeFlags(executor, op, flags, lanes);
}

void executePacked(Executor& executor, const Op& op) {
    const bool narrow = op.result.words == 1;
    std::array<Buffer, 3> fetched;
    Sources whole{};
    for (unsigned i = 0; i < whole.size(); ++i) whole[i] = fetch(executor, op.sources[i], fetched[i]);

    Buffer result;
    for (unsigned half = 0; half < 2; ++half) {
        const u32 select = half == 0 ? op.vector.selectLow : op.vector.selectHigh;
        const u32 negate = half == 0 ? op.vector.negateLow : op.vector.negateHigh;
        std::array<Buffer, 3> buffers;
        Sources sources{};
        for (unsigned i = 0; i < sources.size() && op.sources[i]; ++i) {
            const bool high = (select >> i & 1) != 0;
            const Arg arg{.type = op.sources[i].type,
                          .part = narrow && high ? Part::Word1 : Part::Dword,
                          .negate = (negate >> i & 1) != 0};
            sources[i] = modify(executor, op, arg, whole[i] + (!narrow && high ? 1 : 0), buffers[i]);
        }
        compute(executor, op, &result[half], sources);
    }
    if (narrow) fillRow(result[0], [&](std::size_t lane) { return result[0][lane] | result[1][lane] << 16; });
    writeResult(executor, op, result.data(), executor.exec());
}

[[gnu::noinline]] void executeInOtherMode(Executor& executor, const Op& op) {
    static const Handler general = fastest<executeGeneral>();
    general(executor, op);
}

bool inHostMode(Executor& executor, const Op& op) {
    return ((executor.wave().mode ^ mode::kHostFloats) & op.vector.modeBits) == 0;
}

/// For an instruction without modifiers or, with `ChangesSigns`, with none but neg and abs.
template <unsigned SourceCount, bool ChangesSigns>
void executePlain(Executor& executor, const Op& op) {
    if (!inHostMode(executor, op)) return executeInOtherMode(executor, op);
    std::array<Buffer, SourceCount> buffers;
    Sources sources{};
#pragma GCC unroll 3
    for (unsigned i = 0; i < SourceCount; ++i) {
        const Arg& arg = op.sources[i];
        sources[i] = fetch(executor, arg, buffers[i]);
        if (ChangesSigns && (arg.negate || arg.absolute))
            sources[i] = changeSign(arg, sources[i], buffers[i]);
    }
    const LaneMask lanes = executor.exec();
    Buffer masked;
    const bool direct = lanes == executor.wave().allLanes;
    const LaneMask flags =
        runKernel(executor, op, direct ? executor.rows(op.result) : masked.data(), sources);
    if (!direct) writeResult(executor, op, masked.data(), lanes);
    writeFlags(executor, op, flags, lanes);
}

[[gnu::noinline]] void executePackedInOtherMode(Executor& executor, const Op& op) {
    static const Handler general = fastest<executePacked>();
    general(executor, op);
}

/// For pairs of 32-bit floats that are not clamped.
void executePlainPairs(Executor& executor, const Op& op) {
    if (!inHostMode(executor, op)) return executePackedInOtherMode(executor, op);
    std::array<Buffer, 3> fetched;
    std::array<Buffer, 3> negated;
    std::array<Sources, 2> halves{};
    for (unsigned i = 0; i < fetched.size() && op.sources[i]; ++i) {
        const Row* rows = fetch(executor, op.sources[i], fetched[i]);
        const auto choose = [&](unsigned half, u32 select, u32 negate) {
            halves[half][i] = rows + (select >> i & 1);
            if ((negate >> i & 1) == 0) return;
            transform(negated[i][half], *halves[half][i], [](u32 word) { return word ^ 0x8000'0000; });
            halves[half][i] = &negated[i][half];
        };
        choose(0, op.vector.selectLow, op.vector.negateLow);
        choose(1, op.vector.selectHigh, op.vector.negateHigh);
    }
    Buffer result;
    for (unsigned half = 0; half < 2; ++half) runKernel(executor, op, &result[half], halves[half]);
    writeResult(executor, op, result.data(), executor.exec());
}

void executeCopy(Executor& executor, const Op& op) {
    const Arg& source = op.sources[0];
    Row& result = *executor.rows(op.result);
    if (source.kind == Arg::Kind::Vector) return copyLanes(result, *executor.rows(source), executor.exec());
    Row value;
    broadcast(value, static_cast<u32>(executor.scalar(source)));
    copyLanes(result, value, executor.exec());
}

template <bool ChangesSigns>
Handler choosePlainHandler(const Op& op) {
    if (op.sources[2]) return fastest<executePlain<3, ChangesSigns>>();
    return op.sources[1] ? fastest<executePlain<2, ChangesSigns>>()
                         : fastest<executePlain<1, ChangesSigns>>();
}

}  // namespace

Handler chooseVectorHandler(const Op& op, unsigned traits) {
    const bool changesOutput = op.vector.clamp || op.vector.outputScale != 0 || op.result.modified();
    if ((traits & kPacked) != 0)
        return op.result.words == 2 && !changesOutput ? fastest<executePlainPairs>()
                                                      : fastest<executePacked>();
    const auto takesPart = [](const Arg& arg) { return arg.part != Part::Dword || arg.widenHalf; };
    if (changesOutput || op.permutation || rearrangesPairs(op.vector) ||
        std::ranges::any_of(op.sources, takesPart))
        return fastest<executeGeneral>();
    if (std::ranges::any_of(op.sources, &Arg::modified)) return choosePlainHandler<true>(op);
    return (traits & kCopies) != 0 ? fastest<executeCopy>() : choosePlainHandler<false>(op);
}

}  // namespace lanescope::interpreter
