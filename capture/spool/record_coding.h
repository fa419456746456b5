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

/// Writes one of the short forms from the words of a body, which becomes the precedent. It never writes
/// beyond where the word that it is given would lie in a whole record, so it can shorten one in place.
class Shortener {
public:
    Shortener(std::byte* record, Precedent& precedent)
        : m_record(record), m_next(record + 8), m_body(precedent.body.data()) {}

    [[gnu::always_inline]] void add(std::uint64_t word) {
        const std::uint64_t difference = word ^ loadWord<std::uint64_t>(m_body + 4 * m_half);
        if (difference != 0) {
            storeWord(m_body + 4 * m_half, word);
            if (static_cast<std::uint32_t>(difference) != 0) addHalf(m_half, word);
            if (difference >> 32 != 0) addHalf(m_half + 1, word >> 32);
        }
        m_half += 2;
    }

    /// Returns the record's end.
    [[gnu::always_inline]] std::byte* finish(Slot slot, std::uint64_t step) const {
        const auto lead = static_cast<std::uint32_t>(step << 8 | kRepeated | slot);
        if (m_changes == 0) {
            storeWord(m_record, lead);
            return m_record + 4;
        }
        storeWord(m_record, lead | kChanged);
        storeWord(m_record + 4, m_changes);
        return m_next;
    }

private:
    [[gnu::always_inline]] void addHalf(std::size_t half, std::uint64_t bits) {
        storeWord(m_next, static_cast<std::uint32_t>(bits));
        m_next += 4;
        m_changes |= 1U << half;
    }

    std::byte* m_record;
    std::byte* m_next;
    std::byte* m_body;
    std::size_t m_half = 0;
    std::uint32_t m_changes = 0;
};

}  // namespace lanescope::spool
