// Accesses to global memory, each checked against the address map.

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/interpreter/instructions/one_lane_access.h"
#include "core/interpreter/instructions/window_copy.h"

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

/// Applies the atomics of lanes that share an address, in one step.
template <class T>
void updateAtomically(const LaneAccess& access, LaneMask lanes, std::byte* memory) {
    const std::atomic_ref cell(*reinterpret_cast<T*>(memory));
    T old = cell.load();
    T fresh = 0;
    do {
        fresh = old;
        forEachLane(lanes, [&](unsigned lane) { fresh = static_cast<T>(applyAtomic(access, lane, fresh)); });
    } while (!cell.compare_exchange_weak(old, fresh));
}

[[gnu::noinline]] void atomicsOnGlobal(Executor& executor, const LaneAccess& access, u64 base,
                                       const Row& offsets) {
    const unsigned bytes = access.transfer.bytes;
    for (LaneMask left = access.lanes; left != 0;) {
        const unsigned lane = firstLane(left);
        LaneMask sharers = 0;
        for (; left != 0 && offsets[firstLane(left)] == offsets[lane]; left &= left - 1)
            sharers |= left & (0 - left);

        const u64 address = base + offsets[lane];
        std::byte* memory = executor.regions().translate(address, bytes, true);
        if (memory == nullptr) faultGlobal(executor, Kind::Atomic, address, bytes, lane);
        requireAligned(executor, access, lane, address);
        requireAligned(executor, access, lane, reinterpret_cast<std::uintptr_t>(memory));
        if (bytes == 4) {
            updateAtomically<u32>(access, sharers, memory);
        } else {
            updateAtomically<u64>(access, sharers, memory);
        }
    }
}

/// An access that no one region holds may still lie in two that touch.
void accessAcrossRegions(Executor& executor, const LaneAccess& access, unsigned lane, u64 address) {
    const Transfer& transfer = access.transfer;
    const bool store = transfer.kind == Kind::Store;
    std::array<std::byte, sizeof(Words)> bytes{};
    for (unsigned i = 0; i < transfer.bytes; ++i) {
        const std::byte* byte = executor.regions().translate(address + i, 1, store);
        if (byte == nullptr) faultGlobal(executor, transfer.kind, address, transfer.bytes, lane);
        bytes[i] = *byte;
    }
    accessBytes(access, lane, bytes.data());
    if (store) executor.dispatch().memory().write(address, std::span(bytes).first(transfer.bytes));
}

[[gnu::noinline]] void globalByLane(Executor& executor, const LaneAccess& access, u64 base,
                                    const Row& offsets) {
    if (executor.observed()) reportAccess(executor, access, MemoryAccess::Space::Global, base, offsets);
    if (access.transfer.kind == Kind::Atomic) return atomicsOnGlobal(executor, access, base, offsets);
    forEachLane(access.lanes, [&](unsigned lane) {
        const u64 address = base + offsets[lane];
        std::byte* memory =
            executor.regions().translate(address, access.transfer.bytes, access.transfer.kind == Kind::Store);
        if (memory == nullptr) return accessAcrossRegions(executor, access, lane, address);
        LaneAccess one = access;
        one.lanes = LaneMask{1} << lane;
        copyWindow(one, {memory, offsets[lane], offsets});
    });
}

void globalByWave(Executor& executor, const LaneAccess& access, u64 base, const Row& offsets) {
    if (access.transfer.kind != Kind::Atomic && !executor.observed()) {
        const Extent extent = extentOf(offsets, access.lanes);
        const bool isStore = access.transfer.kind == Kind::Store;
        const u64 size = extent.size(access.transfer.bytes);
        // A journal would save all that lies between the lanes.
        const bool isTooWide = isStore && size > 1 << 16 && executor.regions().hasJournal();
        std::byte* memory =
            isTooWide ? nullptr : executor.regions().translate(base + extent.lowest, size, isStore);
        if (memory != nullptr) return copyWindow(access, {memory, extent.lowest, offsets});
    }
    globalByLane(executor, access, base, offsets);
}

}  // namespace

void accessGlobal(Executor& executor, const LaneAccess& access, u64 base, const Row& offsets) {
    if (access.lanes != 0) callFastest<globalByWave>(executor, access, base, offsets);
}

void faultGlobal(Executor& executor, Kind kind, u64 address, unsigned bytes, std::optional<unsigned> lane) {
    // Further away, the nearest region is probably not the one that was meant.
    constexpr u64 kNear = 1 << 20;
    const auto region = executor.dispatch().memory().nearest(address);
    FaultKind fault = FaultKind::WildAddress;
    std::string problem =
        address < 4096 ? "goes through a null pointer" : "is outside all memory that the GPU can reach";
    if (region && address >= 4096) {
        const std::string name = fmt::format("{} ({} at {:#x})", printable(region->label),
                                             formatCount(region->size, "byte"), region->address);
        const u64 end = region->address + region->size;
        if (address < region->address) {
            if (region->address - address <= kNear)
                problem =
                    fmt::format("is {} before {}", formatCount(region->address - address, "byte"), name);
        } else if (address < end && kind != Kind::Load && !region->writable) {
            fault = FaultKind::ReadOnlyAddress;
            problem = "would change read-only memory: " + name;
        } else if (address < end) {
            problem = "runs over the end of " + name;
        } else if (address - end <= kNear) {
            problem = fmt::format("is {} past the end of {}",
                                  address == end ? "just" : formatCount(address - end, "byte"), name);
        }
    }
    executor.fault(fault, fmt::format("{} {:#x} {}.", describeAccess(kind, bytes), address, problem), lane,
                   address);
}

}  // namespace lanescope::interpreter
