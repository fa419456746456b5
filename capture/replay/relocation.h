#pragma once

#include <map>

#include "core/replay/saved_launch.h"

namespace lanescope::replaying {

/// Moves pointers along with the memory that could not have its recorded address. As in dumping, every word
/// that falls within such memory is taken for a pointer.
class Relocation {
public:
    void add(std::uint64_t recorded, std::uint64_t actual, std::uint64_t size);
    bool isEmpty() const { return m_forward.empty(); }

    std::uint64_t actual(std::uint64_t recorded) const { return moved(m_forward, recorded); }
    /// A packed struct among a kernel's arguments can hold a pointer at any offset.
    Bytes actualArguments(ByteView recorded) const;
    /// Visits a region's recorded input in pieces, as the device is to have it. Throws Error.
    void forEachInputPiece(const SavedLaunch& saved, const DumpRegion& region,
                           const std::function<void(std::uint64_t offset, ByteView piece)>& visit) const;
    void toRecorded(std::span<std::byte> piece) const { move(m_backward, piece, sizeof(std::uint64_t)); }

private:
    struct Move {
        std::uint64_t to = 0;
        std::uint64_t size = 0;
    };
    using Moves = std::map<std::uint64_t, Move>;

    static std::uint64_t moved(const Moves& moves, std::uint64_t word);
    static void move(const Moves& moves, std::span<std::byte> bytes, std::size_t step);

    Moves m_forward;
    Moves m_backward;
};

}  // namespace lanescope::replaying
