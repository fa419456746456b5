#pragma once

// Reads what a file holds from its sections alone, with no help from its index.

#include <functional>
#include <optional>
#include <unordered_map>

#include "core/lsc/index_codec.h"
#include "core/lsc/indexer.h"
#include "core/lsc/wire.h"
#include "core/trace/catalog.h"

namespace lanescope::lsc {

/// The chunks and chunk lists of a file.
struct Objects {
    ObjectOffsets offsets;
    std::unordered_map<ContentHash, std::uint64_t, ContentHash::Hasher> numbers;
};

struct Salvage {
    Catalog catalog;
    BlockLists blocks;
    Objects objects;
    /// Sections that break the format's rules count as damage too.
    ScanReport report;
    /// Present if the file was once finished.
    std::optional<Trailer> trailer;
};

/// Reads the sections before `end`. `reached` is told each offset, and may throw to stop.
Salvage salvage(const SectionFile& file, std::uint64_t end,
                const std::function<void(std::uint64_t)>& reached = {});

/// Nothing unless it is a well-formed End section.
std::optional<Trailer> decodeTrailer(const Section& section);

/// How many records the writer had to drop after a write failed.
std::uint64_t readUnstoredCount(const SectionFile& file);

/// The version that a file states, or nothing if it does not start with the magic number.
/// A file that is cut inside the version counts as of this one.
std::optional<std::uint32_t> readVersion(const RandomAccessFile& file);

}  // namespace lanescope::lsc
