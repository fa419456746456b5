#pragma once

#include <span>

#include "core/lsc/partial_file.h"
#include "core/lsc/salvage.h"

namespace lanescope::lsc {

/// Stores blobs as lists of chunks. Each chunk, and each list, is stored once for its content.
class BlobEncoder {
public:
    BlobEncoder(PartialFile& file, Objects objects);

    /// Returns the chunk's number.
    std::uint64_t addChunk(ByteView content);
    /// Nothing unless it holds a chunk with this hash.
    std::optional<std::uint64_t> findChunk(const ContentHash& hash) const;
    Blob addList(std::span<const std::uint64_t> chunks, std::uint64_t size);

    const ObjectOffsets& offsets() const { return m_objects.offsets; }

private:
    std::uint64_t add(SectionType type, std::string_view content);

    PartialFile& m_file;
    Objects m_objects;
    std::uint64_t m_lastNumber;
};

}  // namespace lanescope::lsc
