// LDS instructions, and the grid-wide barriers and semaphores that share their encoding.
// The first source is the address, and the others are data.

#include "core/interpreter/global_wave_sync.h"
#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/atomics.h"
#include "core/interpreter/instructions/lane_memory.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

void accessAt(Executor& executor, const Op& op, const LaneAccess& access, u32 offset) {
    const Row& address = *executor.rows(op.sources[0]);
    Row offsets;
    fillRow(offsets, [&](std::size_t lane) { return address[lane] + offset; });
    accessShared(executor, access, offsets);
}

void atOneAddress(Executor& executor, const Op& op) {
    LoadedRows buffer;
    LaneAccess access = beginAccess(executor, op, buffer);
    if (op.sources[2]) access.second = executor.rows(op.sources[2]);
    accessAt(executor, op, access, op.immediate);
    finishAccess(executor, op, access);
}

void atTwoAddresses(Executor& executor, const Op& op) {
    LoadedRows buffer;
    const LaneAccess first = beginAccess(executor, op, buffer);
    LaneAccess second = first;
    second.data = executor.rows(op.sources[2]);
    second.loaded += op.transfer.words();
    second.firstWord = op.transfer.words();
    accessAt(executor, op, first, op.immediate);
    accessAt(executor, op, second, op.secondImmediate);
    finishAccess(executor, op, first);
}

u32 addressFromM0(Executor& executor, const Op& op) {
    return (executor.wave().m0() & 0xFFFF) + op.immediate;
}

void atLaneNumber(Executor& executor, const Op& op) {
    LoadedRows buffer;
    const LaneAccess access = beginAccess(executor, op, buffer);
    Row offsets;
    fillRow(offsets, [start = addressFromM0(executor, op)](std::size_t lane) {
        return start + 4 * static_cast<u32>(lane);
    });
    accessShared(executor, access, offsets);
    finishAccess(executor, op, access);
}

/// ds_append and ds_consume: one atomic for the wave, by its number of active lanes.
void countLanes(Executor& executor, const Op& op) {
    const LaneMask exec = executor.exec();
    Row offsets;
    Row count;
    Row old{};
    broadcast(offsets, addressFromM0(executor, op));
    broadcast(count, std::popcount(exec));
    accessShared(executor,
                 {.transfer = op.transfer, .lanes = exec & (0 - exec), .data = &count, .loaded = &old},
                 offsets);
    broadcast(old, old[firstLane(exec)]);
    copyLanes(*executor.rows(op.result), old, exec);
}

i32 takeOffset(Binder& binder, const char* name) {
    return static_cast<u16>(binder.modifier(name).value_or(0));
}

bool hasResult(const Transfer& transfer) {
    return transfer.kind == Kind::Load || transfer.polls;
}

void bindOperands(Binder& binder, const Transfer& transfer, unsigned results, unsigned dataOperands) {
    Op& op = binder.op;
    op.transfer = transfer;
    if (hasResult(transfer)) op.result = binder.vectors(results * transfer.words());
    op.sources[0] = binder.vectors(1);
    for (unsigned i = 0; i < dataOperands && transfer.kind != Kind::Load; ++i)
        op.sources[1 + i] = binder.vectors(transfer.words());
}

void defineOneAddress(InstructionSet& set, const std::string& mnemonic, const Transfer& transfer,
                      unsigned dataOperands = 1) {
    set.define(mnemonic, [=](Binder& binder) {
        bindOperands(binder, transfer, 1, dataOperands);
        binder.op.immediate = takeOffset(binder, "offset");
        binder.op.handler = fastest<atOneAddress>();
    });
}

/// The offsets count elements, or in the "st64" form 64 elements.
void defineTwoAddresses(InstructionSet& set, const std::string& name, const std::string& suffix,
                        const Transfer& transfer) {
    for (const i32 elements : {1, 64}) {
        const std::string stem = name + (elements == 1 ? "2" : "2st64");
        set.define(stem + suffix, [=](Binder& binder) {
            bindOperands(binder, transfer, 2, 2);
            binder.op.immediate = takeOffset(binder, "offset0") * elements * transfer.bytes;
            binder.op.secondImmediate = takeOffset(binder, "offset1") * elements * transfer.bytes;
            binder.op.handler = fastest<atTwoAddresses>();
        });
    }
}

void defineWithoutAddress(InstructionSet& set, std::string_view mnemonic, const Transfer& transfer,
                          Handler handler) {
    set.define(mnemonic, [=](Binder& binder) {
        binder.op.transfer = transfer;
        (hasResult(transfer) ? binder.op.result : binder.op.sources[1]) = binder.vectors(1);
        binder.op.immediate = takeOffset(binder, "offset");
        binder.op.handler = handler;
    });
}

void defineLoadsAndStores(InstructionSet& set) {
    for (const u8 bytes : {4, 8, 12, 16}) {
        const std::string suffix = "_b" + std::to_string(8 * bytes);
        defineOneAddress(set, "ds_read" + suffix, {Kind::Load, bytes});
        defineOneAddress(set, "ds_write" + suffix, {Kind::Store, bytes});
        if (bytes > 8) continue;
        defineTwoAddresses(set, "ds_read", suffix, {Kind::Load, bytes});
        defineTwoAddresses(set, "ds_write", suffix, {Kind::Store, bytes});
    }
    for (const auto& [suffix, half] : {std::pair{"", Transfer::Half::Whole},
                                       {"_d16", Transfer::Half::Low},
                                       {"_d16_hi", Transfer::Half::High}}) {
        for (const u8 bytes : {1, 2}) {
            const std::string size = std::to_string(8 * bytes) + suffix;
            defineOneAddress(set, "ds_read_u" + size, {Kind::Load, bytes, false, half});
            defineOneAddress(set, "ds_read_i" + size, {Kind::Load, bytes, true, half});
            defineOneAddress(set, "ds_write_b" + size, {Kind::Store, bytes, false, half});
        }
    }
    defineWithoutAddress(set, "ds_read_addtid_b32", {Kind::Load}, atLaneNumber);
    defineWithoutAddress(set, "ds_write_addtid_b32", {Kind::Store}, atLaneNumber);
}

void defineAtomics(InstructionSet& set) {
    for (const AtomicOperation& atomic : atomicOperations()) {
        if (atomic.ldsName.empty()) continue;
        const std::string name = "ds_" + atomic.ldsName;
        defineOneAddress(set, name + "_" + atomic.ldsType, atomic.transfer(false), atomic.operands);
        defineOneAddress(set, name + "_rtn_" + atomic.ldsType, atomic.transfer(true), atomic.operands);
        if (atomic.ldsName == "wrxchg")
            defineTwoAddresses(set, name, "_rtn_" + atomic.ldsType, atomic.transfer(true));
        if (atomic.memoryName == "add")
            defineWithoutAddress(set, "ds_append", atomic.transfer(true), countLanes);
        if (atomic.memoryName == "sub")
            defineWithoutAddress(set, "ds_consume", atomic.transfer(true), countLanes);
    }
}

/// Does something to a resource, with the first active lane's value, and says whether the wave may go on.
using SyncAction = bool (*)(GlobalWaveSync& sync, unsigned resource, u32 value, Wave& wave);

template <SyncAction Action>
void synchronise(Executor& executor, const Op& op) {
    Wave& wave = executor.wave();
    const unsigned resource = ((wave.m0() >> 16) + op.immediate) % GlobalWaveSync::kResources;
    const u32 value = op.sources[0] ? (*executor.rows(op.sources[0]))[firstLane(wave.exec())] : 1;
    if (Action(executor.dispatch().globalSync(), resource, value, wave)) return;
    executor.jump(wave.pc);
    executor.yield();
}

bool initialise(GlobalWaveSync& sync, unsigned resource, u32 value, Wave& /*wave*/) {
    sync.initialise(resource, value);
    return true;
}

bool signal(GlobalWaveSync& sync, unsigned resource, u32 value, Wave& /*wave*/) {
    sync.signal(resource, value);
    return true;
}

bool releaseAll(GlobalWaveSync& sync, unsigned resource, u32 /*value*/, Wave& /*wave*/) {
    sync.releaseAll(resource);
    return true;
}

bool passBarrier(GlobalWaveSync& sync, unsigned resource, u32 value, Wave& wave) {
    return sync.passBarrier(resource, value, wave);
}

bool passSemaphore(GlobalWaveSync& sync, unsigned resource, u32 /*value*/, Wave& wave) {
    return sync.passSemaphore(resource, wave);
}

template <SyncAction Action>
void bindSync(Binder& binder) {
    if (binder.operandsLeft() != 0) binder.op.sources[0] = binder.vectors(1);
    binder.flag("gds");
    binder.op.immediate = takeOffset(binder, "offset");
    binder.op.handler = synchronise<Action>;
}

}  // namespace

void defineDataShare(InstructionSet& set) {
    defineLoadsAndStores(set);
    defineAtomics(set);
    set.define("ds_gws_init", bindSync<initialise>);
    set.define("ds_gws_barrier", bindSync<passBarrier>);
    set.define("ds_gws_sema_v", bindSync<signal>);
    set.define("ds_gws_sema_br", bindSync<signal>);
    set.define("ds_gws_sema_p", bindSync<passSemaphore>);
    set.define("ds_gws_sema_release_all", bindSync<releaseAll>);
}

}  // namespace lanescope::interpreter
