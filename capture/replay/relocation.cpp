#include "capture/replay/relocation.h"

#include <cstring>

namespace lanescope::replaying {

void Relocation::add(std::uint64_t recorded, std::uint64_t actual, std::uint64_t size) {
    if (recorded == actual) return;
    m_forward[recorded] = {actual, size};
    m_backward[actual] = {recorded, size};
}

std::uint64_t Relocation::moved(const Moves& moves, std::uint64_t word) {
    const auto above = moves.upper_bound(word);
    if (above == moves.begin()) return word;
    const auto& [from, to] = *std::prev(above);
    // A pointer may point just past the end.
    return word - from <= to.size ? to.to + (word - from) : word;
}

void Relocation::move(const Moves& moves, std::span<std::byte> bytes, std::size_t step) {
    if (moves.empty()) return;
    const std::uint64_t lowest = moves.begin()->first;
    const std::uint64_t span = moves.rbegin()->first + moves.rbegin()->second.size - lowest;
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += step) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        const std::uint64_t other = word - lowest <= span ? moved(moves, word) : word;
        if (other == word) continue;
        std::memcpy(&bytes[at], &other, sizeof other);
        at += sizeof word - step;
    }
}

Bytes Relocation::actualArguments(ByteView recorded) const {
    Bytes bytes(recorded.begin(), recorded.end());
    move(m_forward, bytes, 1);
    return bytes;
}

void Relocation::forEachInputPiece(const SavedLaunch& saved, const DumpRegion& region,
                                   const std::function<void(std::uint64_t, ByteView)>& visit) const {
    Bytes copy;
    forEachPiece(saved, region.before, {}, [&](std::uint64_t offset, ByteView piece) {
        if (isEmpty()) return visit(offset, piece);
        copy.assign(piece.begin(), piece.end());
        move(m_forward, copy, sizeof(std::uint64_t));
        visit(offset, copy);
    });
}

}  // namespace lanescope::replaying
