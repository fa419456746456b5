#pragma once

#include <algorithm>
#include <array>

#include "capture/guest/function_table.h"
#include "capture/guest/handle.h"
#include "capture/spool/record_coding.h"
#include "capture/spool/records.h"

namespace lanescope::guest {

/// False only if reading it would fault. It takes a system call.
bool isReadable(const void* address);

/// Calls `take` with each 8 of the bytes, the last padded with zeros.
[[gnu::always_inline]] inline void giveAsWords(const std::byte* bytes, std::size_t size, auto take) {
#pragma GCC unroll 4
    for (; size >= 8; bytes += 8, size -= 8) take(spool::loadWord<std::uint64_t>(bytes));
    if (size == 0) return;
    std::uint64_t rest = 0;
    if (size == 4) {
        rest = spool::loadWord<std::uint32_t>(bytes);
    } else {
        while (size > 0) rest = rest << 8 | std::to_integer<std::uint64_t>(bytes[--size]);
    }
    take(rest);
}

/// The texts and arrays that a call's arguments point at, as its entry record holds them.
template <std::size_t Capacity>
class PointedValues {
public:
    [[gnu::always_inline]] PointedValues(std::span<const ValueInfo> values, const std::byte* arguments,
                                         std::size_t maxArrayBytes) {
        for (const ValueInfo& value : values) {
            if (value.source == Source::Argument || value.source >= Source::Pointee) continue;
            if (m_count == m_pieces.size()) break;
            const Piece piece = measure(value, arguments, maxArrayBytes);
            m_pieces[m_count++] = piece;
            m_storedSize += 8 + spool::padded(piece.size);
        }
    }

    std::size_t storedSize() const { return m_storedSize; }

    [[gnu::always_inline]] void giveWords(auto take) const {
        for (std::size_t i = 0; i < Capacity && i < m_count; ++i) {
            const Piece& piece = m_pieces[i];
            take(piece.data ? piece.size : spool::CallEntryRecord::kNoText);
            giveAsWords(piece.data, piece.size, take);
        }
    }

private:
    /// Longer ones, such as a program's source, are cut.
    static constexpr std::size_t kMaxTextLength = 4096;
    static constexpr std::size_t kSmallestPage = 4096;

    /// Null where the argument is.
    struct Piece {
        const std::byte* data;
        std::uint64_t size;
    };

    static std::uint64_t countOf(const ValueInfo& value, const std::byte* arguments) {
        if (value.countSize == 0) return value.innerOffset;
        return value.countSize == 8 ? spool::loadWord<std::uint64_t>(arguments + value.innerOffset)
                                    : spool::loadWord<std::uint32_t>(arguments + value.innerOffset);
    }

    /// A runtime may refuse a call without reading what it points at, so a wrong count must not make us
    /// fault.
    [[gnu::always_inline]] static Piece measure(const ValueInfo& value, const std::byte* arguments,
                                                std::size_t maxArrayBytes) {
        const auto* data = spool::loadWord<const std::byte*>(arguments + value.offset);
        if (addressOf(data) < kSmallestPage) return {nullptr, 0};
        if (value.source == Source::Text)
            return {data, ::strnlen(reinterpret_cast<const char*>(data), kMaxTextLength)};
        std::size_t size = 0;
        if (value.source == Source::Properties) {
            while (size < maxArrayBytes && spool::loadWord<std::uint64_t>(data + size) != 0) size += 16;
            return {data, size};
        }
        size = std::min(std::min(countOf(value, arguments), maxArrayBytes) * value.size, maxArrayBytes);
        std::size_t readable = kSmallestPage - addressOf(data) % kSmallestPage;
        while (readable < size && isReadable(data + readable)) readable += kSmallestPage;
        return {data, std::min(size, readable)};
    }

    std::array<Piece, Capacity> m_pieces;
    std::size_t m_count = 0;
    std::size_t m_storedSize = 0;
};

}  // namespace lanescope::guest
