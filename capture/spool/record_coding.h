#pragma once

// How records lie in a chunk.
//
// A page that is written for the first time costs the program microseconds, as much as a hundred calls. So
// where it can, a record is stored as its difference from a precedent: the last record that was filed in the
// same slot of the same chunk. There are three forms, each a multiple of 4 bytes long:
//
//     whole       a RecordHeader, then the body
//     repeated    a lead: kRepeated, the slot, and in the upper 24 bits the time since the record before
//     changed     a lead with kChanged too, a bit for each 4 bytes of the body that differ, then those bytes

#include <array>
#include <cstring>

#include "capture/spool/layout.h"

namespace lanescope::spool {

using Slot = std::uint8_t;
inline constexpr Slot kSlotCount = 64;
inline constexpr Slot kNoSlot = 0xff;

/// Slots below 32 go by the record's type. The others are for where one type has many shapes, as calls have.
constexpr Slot slotOf(RecordType type) {
    return static_cast<Slot>(type) % 32;
}

constexpr Slot slotForShape(std::uint32_t shape) {
    return static_cast<Slot>(32 + shape % 32);
}

struct RecordHeader {
    /// Below kRepeated.
    RecordType type;
    Slot slot;
    /// With this header, and without the padding to a multiple of 8.
    std::uint32_t size;
    /// The collector takes a process's records in the order of these times.
    std::int64_t time;
};
static_assert(sizeof(RecordHeader) == 16);

inline constexpr std::uint32_t kRepeated = 0x80;
inline constexpr std::uint32_t kChanged = 0x40;
inline constexpr std::uint64_t kLongestStep = (1U << 24) - 1;

/// Its body is a ThreadLabel, for the records that follow it in its chunk.
inline constexpr auto kThreadChange = static_cast<RecordType>(0x7f);

struct Precedent {
    static constexpr std::size_t kMaxSize = 128;

    /// Never 0, which stands for no precedent.
    static constexpr std::uint32_t shapeOf(RecordType type, std::size_t bodySize) {
        return static_cast<std::uint32_t>(bodySize + 1) << 8 | static_cast<std::uint8_t>(type);
    }
    RecordType type() const { return static_cast<RecordType>(shape & 0xff); }
    std::size_t bodySize() const { return (shape >> 8) - 1; }

    std::uint32_t shape;
    alignas(8) std::array<std::byte, kMaxSize> body;
};

using Precedents = std::array<Precedent, kSlotCount>;

template <class T>
T loadWord(const std::byte* from) {
    T word;
    std::memcpy(&word, from, sizeof word);
    return word;
}

template <class T>
void storeWord(std::byte* to, T word) {
    std::memcpy(to, &word, sizeof word);
}

/// Turns the body that lies after the room for a header at `record` into one of the short forms, in place, and
/// makes it the precedent. Returns the record's end.
[[gnu::always_inline]] inline std::byte* shorten(std::byte* record, std::size_t bodySize, std::uint32_t lead,
                                                 Precedent& precedent) {
    std::byte* next = record + 8;
    std::uint32_t changes = 0;
    for (std::size_t at = 0; at < bodySize; at += 8) {
        const auto word = loadWord<std::uint64_t>(record + sizeof(RecordHeader) + at);
        const std::uint64_t difference = word ^ loadWord<std::uint64_t>(&precedent.body[at]);
        if (difference == 0) continue;
        storeWord(&precedent.body[at], word);
        const std::size_t low = static_cast<std::uint32_t>(difference) != 0 ? 1 : 0;
        const std::size_t high = difference >> 32 != 0 ? 1 : 0;
        storeWord(next, word >> (low != 0 ? 0 : 32));
        next += 4 * (low + high);
        changes |= static_cast<std::uint32_t>(low + 2 * high) << at / 4;
    }
    storeWord(record, changes != 0 ? lead | kChanged : lead);
    storeWord(record + 4, changes);
    return changes != 0 ? next : record + 4;
}

}  // namespace lanescope::spool
