#include "core/interpreter/instructions/lane_memory.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

void extendSign(const Transfer& transfer, Row& row) {
    if (!transfer.signExtend) return;
    const u32 spare = 32 - 8 * transfer.bytes;
    fillRow(row, [&](std::size_t lane) { return static_cast<i32>(row[lane] << spare) >> spare; });
}

void writeLoaded(Executor& executor, const Op& op, const LaneAccess& access) {
    const Transfer& transfer = op.transfer;
    Row* result = executor.rows(op.result);
    Row& first = *access.loaded;
    extendSign(transfer, first);
    if (transfer.half != Transfer::Half::Whole) {
        const u32 shift = transfer.half == Transfer::Half::High ? 16 : 0;
        fillRow(first, [&](std::size_t lane) {
            return (first[lane] & 0xFFFF) << shift | ((*result)[lane] & ~(0xFFFFU << shift));
        });
    }
    for (unsigned word = 0; word < op.result.words; ++word)
        copyLanes(result[word], access.loaded[word], access.lanes);
}

void writeLoadedToLds(Executor& executor, const Op& op, const LaneAccess& access) {
    extendSign(op.transfer, *access.loaded);
    Row offsets;
    fillRow(offsets, [start = (executor.wave().m0() & 0xFFFF) + op.immediate](std::size_t lane) {
        return start + 4 * static_cast<u32>(lane);
    });
    accessShared(executor, {.transfer = {Kind::Store}, .lanes = access.lanes, .data = access.loaded},
                 offsets);
}

}  // namespace

LaneAccess beginAccess(Executor& executor, const Op& op, LoadedRows& buffer) {
    LaneAccess access{.transfer = op.transfer, .lanes = executor.exec(), .loaded = buffer.data()};
    if (op.transfer.polls) executor.poll();
    if (op.transfer.kind == Kind::Load) return access;
    access.data = executor.rows(op.sources[1]);
    if (op.sources[1].words > op.transfer.words()) access.second = access.data + op.transfer.words();
    if (op.transfer.half == Transfer::Half::High) {
        fillRow(buffer.back(), [&](std::size_t lane) { return (*access.data)[lane] >> 16; });
        access.data = &buffer.back();
    }
    return access;
}

void finishAccess(Executor& executor, const Op& op, const LaneAccess& access) {
    if (op.result) {
        callFastest<writeLoaded>(executor, op, access);
    } else if (op.transfer.intoLds) {
        writeLoadedToLds(executor, op, access);
    }
}

}  // namespace lanescope::interpreter
