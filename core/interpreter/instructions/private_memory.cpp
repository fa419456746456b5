// Accesses to private memory, which holds the same word of every lane in one row.

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/interpreter/instructions/one_lane_access.h"
#include "core/interpreter/instructions/window_copy.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

/// Makes a lane's private memory exist up to the end of an access.
[[gnu::noinline]] void growScratch(Executor& executor, const LaneAccess& access, unsigned lane, u32 offset) {
    Wave& wave = executor.wave();
    const u64 end = u64{offset} + access.transfer.bytes;
    if (end > wave.privateSize) {
        executor.fault(
            FaultKind::PrivateOverflow,
            fmt::format(
                "{} offset {} is outside the work-item's {} bytes of private memory: a local array was "
                "overrun, or the stack overflowed.",
                describeAccess(access.transfer.kind, access.transfer.bytes), static_cast<i32>(offset),
                formatCount(wave.privateSize)),
            lane, kPrivateAperture + offset);
    }
    Row poison;
    poison.fill(kPoison);
    wave.scratch.resize((end + 3) / 4, poison);
}

Row* scratchAt(Executor& executor, const LaneAccess& access, unsigned lane, u32 offset) {
    std::vector<Row>& scratch = executor.wave().scratch;
    if (u64{offset} + access.transfer.bytes > 4 * scratch.size()) growScratch(executor, access, lane, offset);
    return &scratch[offset / 4];
}

[[gnu::noinline]] void privateByLane(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (executor.observed()) reportAccess(executor, access, MemoryAccess::Space::Private, 0, offsets);
    const Transfer& transfer = access.transfer;
    forEachLane(access.lanes, [&](unsigned lane) {
        Row* rows = scratchAt(executor, access, lane, offsets[lane]);
        const unsigned skipped = offsets[lane] % 4;
        if (transfer.bytes == 4 && skipped == 0 && transfer.kind != Kind::Atomic) {
            if (transfer.kind == Kind::Store) (*rows)[lane] = (*access.data)[lane];
            (*access.loaded)[lane] = (*rows)[lane];
            return;
        }
        const unsigned count = (skipped + transfer.bytes + 3) / 4;
        std::array<u32, 5> words{};
        for (unsigned word = 0; word < count; ++word) words[word] = rows[word][lane];
        accessBytes(access, lane, reinterpret_cast<std::byte*>(words.data()) + skipped);
        for (unsigned word = 0; word < count; ++word) rows[word][lane] = words[word];
    });
}

void privateAtOneOffset(Executor& executor, const LaneAccess& access, u32 offset) {
    const Transfer& transfer = access.transfer;
    const bool aligned = offset % std::min<u32>(transfer.bytes, 4) == 0;
    if (!aligned || transfer.kind == Kind::Atomic || executor.observed()) {
        Row offsets;
        broadcast(offsets, offset);
        return privateByLane(executor, access, offsets);
    }
    Row* rows = scratchAt(executor, access, firstLane(access.lanes), offset);
    const bool store = transfer.kind == Kind::Store;
    if (transfer.bytes < 4) {
        const u32 shift = offset % 4 * 8;
        const u32 mask = lowBits<u32>(8 * transfer.bytes);
        Row value;
        if (store) {
            fillRow(value, [&](std::size_t lane) {
                return ((*rows)[lane] & ~(mask << shift)) | ((*access.data)[lane] & mask) << shift;
            });
        } else {
            fillRow(value, [&](std::size_t lane) { return (*rows)[lane] >> shift & mask; });
        }
        return copyLanes(store ? *rows : *access.loaded, value, access.lanes);
    }
    for (unsigned word = 0; word < transfer.words(); ++word) {
        copyLanes(store ? rows[word] : access.loaded[word], store ? access.data[word] : rows[word],
                  access.lanes);
    }
}

void privateByWave(Executor& executor, const LaneAccess& access, const Row& offsets) {
    const Extent extent = extentOf(offsets, access.lanes);
    if (extent.lowest == extent.highest) return privateAtOneOffset(executor, access, extent.lowest);
    privateByLane(executor, access, offsets);
}

}  // namespace

void accessPrivate(Executor& executor, const LaneAccess& access, const Row& offsets) {
    if (access.lanes != 0) callFastest<privateByWave>(executor, access, offsets);
}

void accessPrivate(Executor& executor, const LaneAccess& access, u32 offset) {
    if (access.lanes != 0) callFastest<privateAtOneOffset>(executor, access, offset);
}

}  // namespace lanescope::interpreter
