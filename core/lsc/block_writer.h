#pragma once

#include <map>

#include "core/lsc/block_encoder.h"
#include "core/lsc/catalog_writer.h"
#include "core/lsc/partial_file.h"

namespace lanescope::lsc {

/// Gathers the records of each sequence, and stores them as sorted blocks. What it holds is bounded: records
/// that come too late for their block only make blocks overlap, which the index sorts out.
class BlockWriter {
public:
    /// `stored` is what the file already holds.
    BlockWriter(PartialFile& file, CatalogWriter& catalog, BlockLists stored)
        : m_file(file), m_catalog(catalog), m_blocks(std::move(stored)) {}

    /// For an import. A collector leaves the other cores to the program that it records.
    void encodeInBackground() { m_encoder.emplace(); }

    void add(SequenceKey key, const Event& event, std::span<const Value> values);
    void flush();

    /// For the index, once all is flushed. Throws Error.
    BlockLists takeBlocks() { return m_blocks.take(); }

private:
    struct Pending {
        Batch batch;
        /// The most that it has held, which it keeps allocated.
        std::size_t memory = 0;
        /// No record has come late so far.
        bool inOrder = true;
    };

    void write(SequenceKey key, Pending& pending);
    void store(SequenceKey key, std::span<const EncodedBlock> blocks);
    /// Returns its batch, emptied.
    Batch storeOldestEncoded();

    PartialFile& m_file;
    CatalogWriter& m_catalog;
    BlockDirectory m_blocks;
    std::map<SequenceKey, Pending> m_pending;
    std::size_t m_memory = 0;
    std::optional<BackgroundEncoder> m_encoder;
};

}  // namespace lanescope::lsc
