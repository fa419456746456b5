// Scalar loads, stores and atomics. The first source is the offset, and the second the data.

#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/atomics.h"
#include "core/interpreter/instructions/buffer_descriptor.h"
#include "core/interpreter/instructions/lane_memory.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

/// Where an access goes, and how many of its bytes are inside its buffer.
struct Target {
    u64 address;
    unsigned bytes;
};

template <bool InBuffer>
Target targetOf(Executor& executor, const Op& op) {
    constexpr u64 kWordAligned = ~u64{3};
    const u64 offset = executor.scalar(op.sources[0]) + op.immediate;
    if (!InBuffer) return {(executor.wave().scalarPair(op.base) + offset) & kWordAligned, op.transfer.bytes};
    const BufferDescriptor buffer(executor.wave(), op.base);
    const u64 size = u64{buffer.records} * std::max(buffer.stride, 1U);
    const u64 inside = size - std::min(size, offset & kWordAligned);
    return {(buffer.base + offset) & kWordAligned,
            static_cast<unsigned>(std::min<u64>(inside & kWordAligned, op.transfer.bytes))};
}

/// Compilers widen scalar loads to a power of two, and so read past the end of arguments and arrays. Hardware
/// does not mind. So a load faults only if its first word holds no valid byte, and other missing bytes are 0.
void loadPartly(Executor& executor, Target target, std::byte* to) {
    bool found = false;
    for (unsigned i = 0; i < target.bytes; ++i) {
        const std::byte* byte = executor.regions().translate(target.address + i, 1, false);
        found |= byte != nullptr;
        if (i == 3 && !found) faultGlobal(executor, Kind::Load, target.address, target.bytes, std::nullopt);
        to[i] = byte != nullptr ? *byte : std::byte{};
    }
}

template <bool InBuffer>
void load(Executor& executor, const Op& op) {
    const Target target = targetOf<InBuffer>(executor, op);
    if (executor.observed()) executor.report({.lanes = 1, .base = target.address, .size = target.bytes});
    if (op.transfer.polls) executor.poll();
    auto* to = reinterpret_cast<std::byte*>(&executor.wave().scalars[op.result.index]);
    if (const std::byte* from = executor.regions().translate(target.address, target.bytes, false)) {
        std::memcpy(to, from, target.bytes);
    } else {
        loadPartly(executor, target, to);
    }
    if (InBuffer) std::memset(to + target.bytes, 0, op.transfer.bytes - target.bytes);
}

/// Stores and atomics are rare, and go the way of a vector access by one lane.
template <bool InBuffer>
void change(Executor& executor, const Op& op) {
    const Target target = targetOf<InBuffer>(executor, op);
    u32* registers = &executor.wave().scalars[op.sources[1].index];
    LoadedRows data{};
    LoadedRows old{};
    for (unsigned word = 0; word < op.sources[1].words; ++word) data[word][0] = registers[word];
    LaneAccess access{.transfer = op.transfer, .lanes = 1, .data = data.data(), .loaded = old.data()};
    if (op.sources[1].words > op.transfer.words()) access.second = &data[op.transfer.words()];
    if (op.transfer.kind == Kind::Store) access.transfer.bytes = static_cast<u8>(target.bytes);
    if (target.bytes != 0 && target.bytes == access.transfer.bytes)
        accessGlobal(executor, access, target.address, Row{});
    if (!op.transfer.polls) return;
    for (unsigned word = 0; word < op.transfer.words(); ++word) registers[word] = old[word][0];
    executor.poll();
}

template <bool InBuffer>
void defineAccess(InstructionSet& set, const std::string& name, const Transfer& transfer,
                  unsigned dataWords) {
    set.define((InBuffer ? "s_buffer_" : "s_") + name, [=](Binder& binder) {
        Op& op = binder.op;
        const bool loads = transfer.kind == Kind::Load;
        op.transfer = transfer;
        op.transfer.polls = binder.flag("glc") && transfer.kind != Kind::Store;
        (loads ? op.result : op.sources[1]) = binder.scalars(dataWords);
        op.base = binder.scalars(InBuffer ? 4 : 2).index;
        if (binder.nextIsRegister()) op.sources[0] = binder.scalars(1);
        op.immediate =
            static_cast<i32>((op.sources[0] ? 0 : binder.integer()) + binder.modifier("offset").value_or(0));
        binder.flag("dlc");
        op.handler = loads ? load<InBuffer> : change<InBuffer>;
    });
}

}  // namespace

void defineScalarMemory(InstructionSet& set) {
    const auto define = [&](const std::string& name, const Transfer& transfer, unsigned dataWords) {
        defineAccess<false>(set, name, transfer, dataWords);
        defineAccess<true>(set, name, transfer, dataWords);
    };
    for (const unsigned words : {1, 2, 4, 8, 16}) {
        const std::string name = words == 1 ? "dword" : "dwordx" + std::to_string(words);
        define("load_" + name, {Kind::Load, static_cast<u8>(4 * words)}, words);
        if (words <= 4) define("store_" + name, {Kind::Store, static_cast<u8>(4 * words)}, words);
    }
    for (const AtomicOperation& atomic : atomicOperations()) {
        if (!atomic.memoryName.empty())
            define("atomic_" + atomic.memoryName, atomic.transfer(false), atomic.operands * atomic.bytes / 4);
    }
}

}  // namespace lanescope::interpreter
