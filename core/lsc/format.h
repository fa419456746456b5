#pragma once

// The constants of the .lsc format, which docs/format.md describes. None of them may change.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/base/error.h"
#include "core/trace/ids.h"

namespace lanescope::lsc {

static_assert(std::endian::native == std::endian::little,
              "Headers are copied to and from files as they are.");

inline constexpr std::string_view kMagic = "\x89LSC\r\n\x1a\n";
inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::uint64_t kFileHeaderSize = 16;

constexpr std::uint32_t fourCharacters(std::string_view text) {
    std::uint32_t code = 0;
    for (int i = 3; i >= 0; --i) code = code << 8 | static_cast<unsigned char>(text[i]);
    return code;
}

enum class SectionType : std::uint32_t {
    // What the builder was given. These alone suffice to rebuild the rest.
    Loss = fourCharacters("LOSS"),
    Definitions = fourCharacters("DEFS"),
    Block = fourCharacters("BLCK"),
    Chunk = fourCharacters("CHNK"),
    ChunkList = fourCharacters("BLOB"),
    Checkpoint = fourCharacters("CKPT"),
    // What finishing adds.
    SortedBlock = fourCharacters("SORT"),
    Node = fourCharacters("NODE"),
    Index = fourCharacters("INDX"),
    End = fourCharacters("END."),
};

/// Names a sequence: a TrackId's number, or one of the tables.
enum class SequenceKey : std::uint64_t {
    Launches = std::uint64_t{1} << 32,
    Allocations,
    Dumps,
    Flows,
};

inline constexpr SequenceKey kLastSequenceKey = SequenceKey::Flows;

constexpr SequenceKey keyOf(TrackId track) {
    return SequenceKey{toNumber(track)};
}
constexpr bool isTrack(SequenceKey key) {
    return key < SequenceKey::Launches;
}

/// The payload of the End section.
struct Trailer {
    std::uint64_t catalogOffset = 0;
    /// These two show how much damage has cost.
    std::uint64_t eventCount = 0;
    std::uint64_t launchCount = 0;
};

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

// Limits, by which no file can take unbounded memory.
inline constexpr std::size_t kMaxSectionBytes = 64 * kMiB;
/// Of a compressed frame's content, except in a checkpoint.
inline constexpr std::size_t kMaxFrameBytes = 8 * kMiB;
inline constexpr std::size_t kMaxCheckpointBytes = 32 * kMiB;
/// Of one definition, and of the data in one record's values.
inline constexpr std::size_t kMaxRecordBytes = 4 * kMiB;
inline constexpr std::size_t kMaxBlockEvents = 4096;
inline constexpr std::size_t kMaxBlockValues = 128 * kKiB;
inline constexpr std::size_t kMaxEventValues = 1024;
/// Of one list in a record or a definition.
inline constexpr std::size_t kMaxListItems = 64 * kKiB;
inline constexpr std::size_t kMaxPageSlices = 256;
inline constexpr std::size_t kMaxNodeEntries = 16;
inline constexpr std::size_t kMaxSummaryItems = 8192;
inline constexpr std::size_t kMaxCorrelationRanges = 8;
inline constexpr std::uint32_t kMaxTreeLevel = 12;
inline constexpr std::size_t kMaxTracks = 256 * kKiB;
/// How many ancestors a track may have.
inline constexpr std::uint8_t kMaxTrackDepth = 32;
inline constexpr std::size_t kMaxNameTotals = 4 * kMiB;
/// The memory that all definitions may take when loaded.
inline constexpr std::size_t kMaxCatalogBytes = 512 * kMiB;

/// Thrown for stored bytes that break the format's rules.
class Malformed : public Error {
public:
    Malformed()
        : Error("The part of the file that holds this is damaged: use another copy, or record again.") {}
};

inline void require(bool wellFormed) {
    if (!wellFormed) throw Malformed();
}

}  // namespace lanescope::lsc
