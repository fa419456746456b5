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
    /// The End section lies before the place where it was written, so bytes were taken out.
    bool shrunk = false;
};

/// Reads the sections before `end`. `reached` is told each offset, and may throw to stop.
Salvage salvage(const SectionFile& file, std::uint64_t end,
                const std::function<void(std::uint64_t)>& reached = {});

/// Nothing unless it is a well-formed End section.
std::optional<Trailer> decodeTrailer(const Section& section);

/// The End section with which the file ends, if it does.
std::optional<Section> readEndSection(const SectionFile& file);

/// How many records the writer had to drop after a write failed.
std::uint64_t readUnstoredCount(const SectionFile& file);
/// Lists them among the capture's losses.
void addUnstoredCount(CaptureInfo& info, std::uint64_t count);

}  // namespace lanescope::lsc
