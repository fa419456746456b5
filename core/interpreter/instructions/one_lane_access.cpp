#include "core/interpreter/instructions/one_lane_access.h"

#include <fmt/core.h>

namespace lanescope::interpreter {
namespace {

using Kind = Transfer::Kind;

Words wordsOfLane(const Row* rows, unsigned words, unsigned lane) {
    Words value{};
    for (unsigned word = 0; word < words; ++word) value[word] = rows[word][lane];
    return value;
}

u64 operandOfLane(const Row* rows, unsigned words, unsigned lane) {
    return rows == nullptr ? 0 : joinWords(rows[0][lane], words == 2 ? rows[1][lane] : 0);
}

/// The usual size is copied in line.
void copyBytes(void* to, const void* from, std::size_t size) {
    if (size == 4) {
        std::memcpy(to, from, 4);
    } else {
        std::memcpy(to, from, size);
    }
}

}  // namespace

std::string describeAccess(Kind kind, unsigned bytes) {
    const char* action = kind == Kind::Load ? "load from" : kind == Kind::Store ? "store to" : "atomic at";
    return fmt::format("{} {}-byte {}", bytes == 8 ? "An" : "A", bytes, action);
}

void reportAccess(Executor& executor, const LaneAccess& access, MemoryAccess::Space space, u64 base,
                  const Row& offsets) {
    executor.report({.space = space,
                     .kind = access.transfer.kind,
                     .lanes = access.lanes,
                     .base = base,
                     .offsets = &offsets,
                     .size = access.transfer.bytes,
                     .data = access.data,
                     .firstWord = access.firstWord});
}

u64 applyAtomic(const LaneAccess& access, unsigned lane, u64 old) {
    const unsigned words = access.transfer.words();
    for (unsigned word = 0; word < words; ++word)
        access.loaded[word][lane] = static_cast<u32>(old >> 32 * word);
    return access.transfer.update(old, operandOfLane(access.data, words, lane),
                                  operandOfLane(access.second, words, lane));
}

void accessBytes(const LaneAccess& access, unsigned lane, std::byte* memory) {
    const Transfer& transfer = access.transfer;
    if (transfer.kind == Kind::Store) {
        copyBytes(memory, wordsOfLane(access.data, transfer.words(), lane).data(), transfer.bytes);
        return;
    }
    Words old{};
    copyBytes(old.data(), memory, transfer.bytes);
    if (transfer.kind == Kind::Atomic) {
        const u64 fresh = applyAtomic(access, lane, joinWords(old[0], old[1]));
        copyBytes(memory, &fresh, transfer.bytes);
    } else {
        for (unsigned word = 0; word < transfer.words(); ++word) access.loaded[word][lane] = old[word];
    }
}

void requireAligned(Executor& executor, const LaneAccess& access, unsigned lane, u64 address) {
    if (access.transfer.kind != Kind::Atomic || address % access.transfer.bytes == 0) return;
    executor.fault(FaultKind::MisalignedAtomic,
                   fmt::format("{} {:#x} is not aligned to its size.",
                               describeAccess(Kind::Atomic, access.transfer.bytes), address),
                   lane, address);
}

}  // namespace lanescope::interpreter
