// Loads, stores and atomics by flat, global and scratch addresses, and through buffer descriptors.
// The first source is the address, the second the data, and the third a scalar part of the address.

#include <fmt/core.h>

#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/atomics.h"
#include "core/interpreter/instructions/buffer_descriptor.h"
#include "core/interpreter/instructions/lane_memory.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

void addToEach(Row& to, const Row& from, u32 addend) {
    fillRow(to, [&](std::size_t lane) { return from[lane] + addend; });
}

/// Unlike an LDS instruction, a flat one faults beyond the work-group's LDS.
[[gnu::noinline]] void accessSharedByFlat(Executor& executor, const LaneAccess& access, const Row& offsets) {
    const std::size_t size = executor.lds().size();
    forEachLane(access.lanes, [&](unsigned lane) {
        if (u64{offsets[lane]} + access.transfer.bytes <= size) return;
        executor.fault(
            FaultKind::WildAddress,
            fmt::format("An access at offset {} is outside the work-group's {} bytes of shared memory.",
                        static_cast<i32>(offsets[lane]), executor.dispatch().settings().ldsSize),
            lane, kSharedAperture + offsets[lane]);
    });
    accessShared(executor, access, offsets);
}

/// Lanes whose addresses agree in their high words go together. Mostly that is all of them.
template <bool Flat>
void byVectorAddress(Executor& executor, const Op& op) {
    LoadedRows buffer;
    const LaneAccess access = beginAccess(executor, op, buffer);
    const Row* address = executor.rows(op.sources[0]);
    LaneAccess part = access;
    for (LaneMask left = access.lanes; left != 0; left &= ~part.lanes) {
        const u32 high = address[1][firstLane(left)];
        u32 differences = 0;
        for (const u32 word : address[1]) differences |= word ^ high;
        part.lanes = left;
        if (differences != 0)
            part.lanes &= mapLanes(0, [&](std::size_t lane, bool) { return address[1][lane] == high; });
        const u64 base = joinWords(0, high);
        if (Flat && (base == kPrivateAperture || base == kSharedAperture)) {
            Row offsets;
            addToEach(offsets, address[0], op.immediate);
            if (base == kPrivateAperture) {
                accessPrivate(executor, part, offsets);
            } else {
                accessSharedByFlat(executor, part, offsets);
            }
        } else {
            accessGlobal(executor, part, base + op.immediate, address[0]);
        }
    }
    finishAccess(executor, op, access);
}

void byScalarBase(Executor& executor, const Op& op) {
    LoadedRows buffer;
    const LaneAccess access = beginAccess(executor, op, buffer);
    accessGlobal(executor, access, executor.scalar(op.sources[2]) + op.immediate,
                 *executor.rows(op.sources[0]));
    finishAccess(executor, op, access);
}

/// At `offset`, plus the first source if there is one.
void inPrivateMemory(Executor& executor, const Op& op, u32 offset) {
    LoadedRows buffer;
    const LaneAccess access = beginAccess(executor, op, buffer);
    if (op.sources[0]) {
        Row offsets;
        addToEach(offsets, *executor.rows(op.sources[0]), offset);
        accessPrivate(executor, access, offsets);
    } else {
        accessPrivate(executor, access, offset);
    }
    finishAccess(executor, op, access);
}

void inScratch(Executor& executor, const Op& op) {
    if (executor.wave().scalarPair(op.base) != kScratchWindow) {
        executor.unsupported("scratch instructions while flat_scratch is not the wave's own scratch");
    }
    inPrivateMemory(executor, op, static_cast<u32>(executor.scalar(op.sources[2])) + op.immediate);
}

/// Which parts of a buffer address come from vector registers. It is kept in Op::secondImmediate.
enum BufferAddressing : u8 { kHasOffset = 1, kHasIndex = 2 };

/// Each word is checked on its own: beyond the buffer, loads give 0 and stores are dropped.
[[gnu::noinline]] void inGeneralBuffer(Executor& executor, const Op& op, const BufferDescriptor& descriptor,
                                       u64 base) {
    LoadedRows buffer{};
    const LaneAccess access = beginAccess(executor, op, buffer);
    const Row* address = executor.rows(op.sources[0]);
    const bool hasIndex = (op.secondImmediate & kHasIndex) != 0;
    const bool hasOffset = (op.secondImmediate & kHasOffset) != 0;

    LaneAccess piece = access;
    if (op.transfer.kind != Kind::Atomic) piece.transfer.bytes = std::min<u8>(op.transfer.bytes, 4);
    for (unsigned done = 0; done < op.transfer.bytes; done += piece.transfer.bytes) {
        Row offsets{};
        piece.lanes = 0;
        forEachLane(access.lanes, [&](unsigned lane) {
            const u32 index = (hasIndex ? address[0][lane] : 0) + (descriptor.addsLane ? lane : 0);
            const u32 offset = (hasOffset ? address[hasIndex ? 1 : 0][lane] : 0) + op.immediate + done;
            const bool inside = descriptor.holds(executor.dispatch().target(), hasIndex, index,
                                                 u64{offset} + piece.transfer.bytes);
            piece.lanes |= LaneMask{inside} << lane;
            const u32 group = descriptor.swizzled ? descriptor.interleavedRecords : 1;
            offsets[lane] =
                (index / group * descriptor.stride + offset / 4 * 4) * group + index % group * 4 + offset % 4;
        });
        accessGlobal(executor, piece, base, offsets);
        ++piece.loaded;
        ++piece.firstWord;
        if (piece.data != nullptr) ++piece.data;
    }
    finishAccess(executor, op, access);
}

/// An array of bytes, whose lanes each lie wholly inside or outside, is what compilers use. False for all
/// else.
bool inPlainBuffer(Executor& executor, const Op& op, const BufferDescriptor& descriptor, u64 base) {
    if (op.secondImmediate != kHasOffset || descriptor.stride != 0 || descriptor.swizzled ||
        descriptor.records < op.transfer.bytes ||
        (executor.dispatch().target().isRdna() && descriptor.boundsRule != 3))
        return false;
    Row offsets;
    addToEach(offsets, *executor.rows(op.sources[0]), op.immediate);
    const auto lanesUpTo = [&](u32 last) {
        return executor.exec() & mapLanes(0, [&](std::size_t lane, bool) { return offsets[lane] <= last; });
    };
    const LaneMask inside = lanesUpTo(descriptor.records - op.transfer.bytes);
    if (inside != executor.exec() && inside != lanesUpTo(descriptor.records - 1)) return false;
    LoadedRows buffer;
    for (unsigned word = 0; word < op.transfer.words(); ++word) broadcast(buffer[word], 0);
    const LaneAccess access = beginAccess(executor, op, buffer);
    LaneAccess part = access;
    part.lanes = inside;
    accessGlobal(executor, part, base, offsets);
    finishAccess(executor, op, access);
    return true;
}

/// Each lane's address follows from its number.
void byLaneNumber(Executor& executor, const Op& op) {
    LoadedRows buffer;
    const LaneAccess access = beginAccess(executor, op, buffer);
    Row offsets;
    fillRow(offsets, [](std::size_t lane) { return 4 * static_cast<u32>(lane); });
    accessGlobal(executor, access, executor.scalar(op.sources[2]) + op.immediate, offsets);
    finishAccess(executor, op, access);
}

void inBuffer(Executor& executor, const Op& op) {
    const BufferDescriptor descriptor(executor.wave(), op.base);
    const u64 base = descriptor.base + executor.scalar(op.sources[2]);
    if (descriptor.base - kScratchWindow >= kWindowSize) {
        if (!inPlainBuffer(executor, op, descriptor, base)) inGeneralBuffer(executor, op, descriptor, base);
        return;
    }

    // Scalar offsets into scratch count the bytes of all lanes.
    const u32 lanes = executor.wave().size;
    const auto waveOffset = static_cast<u32>(base - kScratchWindow);
    const bool asGiven = descriptor.swizzled && descriptor.addsLane && descriptor.interleavedRecords == lanes;
    if (!asGiven || (op.secondImmediate & kHasIndex) != 0 || (waveOffset & (4 * lanes - 1)) != 0) {
        executor.unsupported("reaching into other lanes' private memory");
    }
    inPrivateMemory(executor, op, (waveOffset >> std::countr_zero(lanes)) + op.immediate);
}

enum class Segment { Flat, Global, Scratch, Buffer, ByLaneNumber };

struct MemoryDefinition {
    Segment segment;
    Transfer transfer;
    unsigned dataWords;
};

void bindFlatOperands(Binder& binder, const MemoryDefinition& definition, bool hasResult) {
    Op& op = binder.op;
    if (hasResult) op.result = binder.vectors(op.transfer.words());
    if (definition.segment == Segment::Scratch) {
        if (!binder.off()) op.sources[0] = binder.vectors(1);
    } else {
        op.sources[0] = binder.vectors(definition.segment == Segment::Global && !binder.lastIsOff() ? 1 : 2);
    }
    if (op.transfer.kind != Kind::Load) op.sources[1] = binder.vectors(definition.dataWords);

    if (definition.segment == Segment::Flat) {
        op.handler = fastest<byVectorAddress<true>>();
    } else if (definition.segment == Segment::Scratch) {
        if (!binder.off()) op.sources[2] = binder.scalars(1);
        op.base = static_cast<u16>(flatScratchOf(binder.target()));
        op.handler = fastest<inScratch>();
    } else if (binder.off()) {
        op.handler = fastest<byVectorAddress<false>>();
    } else {
        op.sources[2] = binder.scalars(2);
        op.handler = byScalarBase;
    }
}

void bindBufferOperands(Binder& binder, const MemoryDefinition& definition, bool hasResult) {
    Op& op = binder.op;
    const Arg data = op.transfer.intoLds ? Arg{} : binder.vectors(definition.dataWords);
    if (op.transfer.kind != Kind::Load) op.sources[1] = data;
    if (hasResult) {
        op.result = data;
        op.result.words = static_cast<u8>(op.transfer.words());
    }
    op.secondImmediate = (binder.flag("offen") ? kHasOffset : 0) | (binder.flag("idxen") ? kHasIndex : 0);
    const unsigned addressWords = std::popcount(static_cast<u32>(op.secondImmediate));
    if (addressWords != 0 || !binder.off()) op.sources[0] = binder.vectors(addressWords);
    op.base = binder.scalars(4).index;
    op.sources[2] = binder.scalarSource(Type::Int32);
    op.handler = fastest<inBuffer>();
}

void bindMemory(Binder& binder, const MemoryDefinition& definition) {
    Op& op = binder.op;
    op.transfer = definition.transfer;
    // glc makes a load see other waves' stores, and an atomic return what it found. gfx942 calls it sc0, and
    // widens a load's scope with sc1. The others are cache hints.
    const bool widensScope = binder.flag("sc1") && op.transfer.kind == Kind::Load;
    const bool coherent = binder.flag("glc") || binder.flag("sc0") || widensScope;
    for (const char* hint : {"slc", "scc", "dlc", "nt"}) binder.flag(hint);
    op.transfer.polls = coherent && op.transfer.kind != Kind::Store;
    op.immediate = static_cast<i32>(binder.modifier("offset").value_or(0));
    if (op.transfer.kind == Kind::Load && op.transfer.bytes <= 4 &&
        op.transfer.half == Transfer::Half::Whole) {
        op.transfer.intoLds = binder.flag("lds");
    }
    const bool hasResult = (op.transfer.kind == Kind::Load || op.transfer.polls) && !op.transfer.intoLds;
    if (definition.segment == Segment::Buffer) {
        bindBufferOperands(binder, definition, hasResult);
    } else if (definition.segment == Segment::ByLaneNumber) {
        (hasResult ? op.result : op.sources[1]) = binder.vectors(1);
        op.sources[2] = binder.scalars(2);
        op.handler = byLaneNumber;
    } else {
        bindFlatOperands(binder, definition, hasResult);
    }
}

void defineInEverySegment(InstructionSet& set, const std::string& name, const Transfer& transfer,
                          unsigned dataWords) {
    for (const auto& [prefix, segment] : {std::pair{"flat_", Segment::Flat},
                                          {"global_", Segment::Global},
                                          {"scratch_", Segment::Scratch},
                                          {"buffer_", Segment::Buffer}}) {
        set.define(prefix + name, [definition = MemoryDefinition{segment, transfer, dataWords}](
                                      Binder& binder) { bindMemory(binder, definition); });
    }
}

}  // namespace

void defineVectorMemory(InstructionSet& set) {
    const auto define = [&](const std::string& name, const Transfer& transfer) {
        defineInEverySegment(set, name, transfer, transfer.words());
    };
    for (const u8 words : {1, 2, 3, 4}) {
        const std::string name = words == 1 ? "dword" : fmt::format("dwordx{}", words);
        define("load_" + name, {Kind::Load, static_cast<u8>(4 * words)});
        define("store_" + name, {Kind::Store, static_cast<u8>(4 * words)});
    }
    for (const auto& [suffix, half] : {std::pair{std::string(), Transfer::Half::Whole},
                                       {"_d16", Transfer::Half::Low},
                                       {"_d16_hi", Transfer::Half::High}}) {
        define("load_ubyte" + suffix, {Kind::Load, 1, false, half});
        define("load_sbyte" + suffix, {Kind::Load, 1, true, half});
        define((half == Transfer::Half::Whole ? "load_ushort" : "load_short") + suffix,
               {Kind::Load, 2, false, half});
        define("store_byte" + suffix, {Kind::Store, 1, false, half});
        define("store_short" + suffix, {Kind::Store, 2, false, half});
    }
    for (const Kind kind : {Kind::Load, Kind::Store}) {
        set.define(kind == Kind::Load ? "global_load_dword_addtid" : "global_store_dword_addtid",
                   [kind](Binder& binder) { bindMemory(binder, {Segment::ByLaneNumber, {kind}, 1}); });
    }
    define("load_sshort", {Kind::Load, 2, true});
    for (const AtomicOperation& atomic : atomicOperations()) {
        if (atomic.memoryName.empty()) continue;
        defineInEverySegment(set, "atomic_" + atomic.memoryName, atomic.transfer(false),
                             atomic.operands * atomic.bytes / 4);
    }
}

}  // namespace lanescope::interpreter
