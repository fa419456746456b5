// Instructions that move values between lanes and registers without computing anything.

#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"

namespace lanescope::interpreter {
namespace {

unsigned selectedLane(Executor& executor, const Arg& arg) {
    return executor.scalar(arg) & (executor.wave().size - 1);
}

void readFirstLane(Executor& executor, const Op& op) {
    executor.setScalar(op.result, (*executor.rows(op.sources[0]))[firstLane(executor.exec())]);
}

// These two ignore exec.
void readLane(Executor& executor, const Op& op) {
    executor.setScalar(op.result, (*executor.rows(op.sources[0]))[selectedLane(executor, op.sources[1])]);
}

void writeLane(Executor& executor, const Op& op) {
    (*executor.rows(op.result))[selectedLane(executor, op.sources[1])] =
        static_cast<u32>(executor.scalar(op.sources[0]));
}

void swapRegisters(Executor& executor, const Op& op) {
    const Row old = *executor.rows(op.result);
    copyLanes(*executor.rows(op.result), *executor.rows(op.sources[0]), executor.exec());
    copyLanes(*executor.rows(op.sources[0]), old, executor.exec());
}

/// Each half of the result comes from a source of its own.
void movePair(Executor& executor, const Op& op) {
    std::array<Row, 2> halves;
    for (unsigned i = 0; i < 2; ++i) {
        const Arg& source = op.sources[i];
        const unsigned word = op.vector.selectLow >> i & 1;
        if (source.kind == Arg::Kind::Vector) {
            copyLanes(halves[i], executor.rows(source)[word], kAllLanes);
        } else {
            broadcast(halves[i], static_cast<u32>(executor.scalar(source) >> 32 * word));
        }
    }
    for (unsigned i = 0; i < 2; ++i) copyLanes(executor.rows(op.result)[i], halves[i], executor.exec());
}

void bindMovePair(Binder& binder) {
    Op& op = binder.op;
    op.result = binder.vectors(2);
    for (unsigned i = 0; i < 2; ++i)
        op.sources[i] = binder.source(binder.nextIsRegister() ? Type::Unsigned64 : Type::Int32);
    op.vector.present = true;
    op.vector.selectLow = static_cast<u8>(binder.modifier("op_sel").value_or(0));
    binder.modifier("op_sel_hi");
    op.handler = fastest<movePair>();
}

/// Gives each active lane the value of lane `source(lane)`, or 0 if that is inactive.
template <class Source>
void pull(Executor& executor, const Op& op, const Row& data, Source source) {
    const LaneMask exec = executor.exec();
    Row offered{};
    copyLanes(offered, data, exec);
    Row result;
    fillRow(result, [&](std::size_t lane) { return offered[source(static_cast<u32>(lane)) % kMaxLanes]; });
    copyLanes(*executor.rows(op.result), result, exec);
}

/// Op::secondImmediate holds the bits of a lane's number that an address gives: RDNA stays within 32 lanes.
u32 addressedLane(const Op& op, u32 lane, u32 address) {
    const auto reach = static_cast<u32>(op.secondImmediate);
    return (lane & ~reach) | ((address + op.immediate) / 4 & reach);
}

void permuteBackward(Executor& executor, const Op& op) {
    const Row& addresses = *executor.rows(op.sources[0]);
    pull(executor, op, *executor.rows(op.sources[1]),
         [&](u32 lane) { return addressedLane(op, lane, addresses[lane]); });
}

/// Where lanes collide, the highest wins.
void permuteForward(Executor& executor, const Op& op) {
    const Row& addresses = *executor.rows(op.sources[0]);
    const Row& data = *executor.rows(op.sources[1]);
    Row result{};
    forEachLane(executor.exec(),
                [&](unsigned lane) { result[addressedLane(op, lane, addresses[lane])] = data[lane]; });
    copyLanes(*executor.rows(op.result), result, executor.exec());
}

u32 swizzleSource(u32 pattern, u32 lane) {
    const u32 mask = pattern & 31;
    const u32 half = lane & 32;
    if (pattern >= 0xE000) return half | (reverseBits(lane) >> 27 >> std::popcount(mask)) | (lane & mask);
    if (pattern >= 0xC000) {
        const u32 distance = pattern >> 5 & 31;
        const u32 rotated = (pattern & 0x400) != 0 ? lane - distance : lane + distance;
        return half | (lane & mask) | (rotated & ~mask & 31);
    }
    if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> (lane % 4 * 2) & 3);
    return half | (((lane & mask) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31));
}

void swizzle(Executor& executor, const Op& op) {
    pull(executor, op, *executor.rows(op.sources[0]),
         [&](u32 lane) { return swizzleSource(op.immediate, lane); });
}

/// Each lane names one of its own row of 16 or, with 16 in Op::immediate, of the neighbouring row. The bits
/// of op_sel allow inactive sources, and give 0 in their place.
void permuteInRows(Executor& executor, const Op& op) {
    const u64 choices = joinWords(static_cast<u32>(executor.scalar(op.sources[1])),
                                  static_cast<u32>(executor.scalar(op.sources[2])));
    const LaneMask offering = (op.vector.selectLow & 1) != 0 ? kAllLanes : executor.exec();
    const Row data = *executor.rows(op.sources[0]);
    Row& result = *executor.rows(op.result);
    forEachLane(executor.exec(), [&](unsigned lane) {
        const unsigned source = ((lane & ~15U) ^ op.immediate) | (choices >> lane % 16 * 4 & 15);
        const bool isOffered = (offering >> source & 1) != 0;
        if (isOffered || (op.vector.selectLow & 2) != 0) result[lane] = isOffered ? data[source] : 0;
    });
}

void swapHalvesOfWave(Executor& executor, const Op& op) {
    if (executor.wave().size != kMaxLanes) return;
    Row swapped;
    fillRow(swapped, [&](std::size_t lane) { return (*executor.rows(op.sources[0]))[lane ^ 32]; });
    copyLanes(*executor.rows(op.result), swapped, executor.exec());
}

void definePermutation(InstructionSet& set, std::string_view mnemonic, Handler handler, unsigned sources) {
    set.define(mnemonic, [=](Binder& binder) {
        binder.op.result = binder.vectors(1);
        for (unsigned i = 0; i < sources; ++i) binder.op.sources[i] = binder.vectors(1);
        binder.op.immediate = static_cast<u16>(binder.modifier("offset").value_or(0));
        binder.op.secondImmediate = binder.target().isRdna() ? 31 : 63;
        binder.op.handler = handler;
    });
}

}  // namespace

void defineCrossLane(InstructionSet& set) {
    set.define("v_readfirstlane_b32", [](Binder& binder) {
        binder.op.result = binder.scalars(1);
        binder.op.sources[0] = binder.vectors(1);
        binder.op.vector.present = true;
        binder.op.handler = readFirstLane;
    });
    set.define("v_readlane_b32", [](Binder& binder) {
        binder.op.result = binder.scalars(1);
        binder.op.sources = {binder.vectors(1), binder.scalarSource(Type::Int32)};
        binder.op.handler = readLane;
    });
    set.define("v_writelane_b32", [](Binder& binder) {
        binder.op.result = binder.vectors(1);
        binder.op.sources = {binder.scalarSource(Type::Int32), binder.scalarSource(Type::Int32)};
        binder.op.handler = writeLane;
    });
    for (const i32 across : {0, 16}) {
        set.define(across == 0 ? "v_permlane16_b32" : "v_permlanex16_b32", [across](Binder& binder) {
            Op& op = binder.op;
            op.result = binder.vectors(1);
            op.sources = {binder.vectors(1), binder.scalarSource(Type::Int32),
                          binder.scalarSource(Type::Int32)};
            op.vector.selectLow = static_cast<u8>(binder.modifier("op_sel").value_or(0));
            op.immediate = across;
            op.handler = permuteInRows;
        });
    }
    definePermutation(set, "v_permlane64_b32", swapHalvesOfWave, 1);
    set.define("v_pk_mov_b32", bindMovePair);
    definePermutation(set, "v_swap_b32", fastest<swapRegisters>(), 1);
    definePermutation(set, "ds_bpermute_b32", fastest<permuteBackward>(), 2);
    definePermutation(set, "ds_permute_b32", permuteForward, 2);
    definePermutation(set, "ds_swizzle_b32", fastest<swizzle>(), 1);
}

}  // namespace lanescope::interpreter
