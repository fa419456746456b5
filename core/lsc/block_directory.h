#pragma once

#include <optional>

#include "core/lsc/indexer.h"

namespace lanescope::lsc {

/// Remembers the blocks of a growing file until its index is made. A long recording adds several each second
/// for each track, so all but the latest wait in a scratch file, or in memory if that cannot be written.
class BlockDirectory {
public:
    /// `stored` is what the file already holds.
    explicit BlockDirectory(BlockLists stored) : m_latest(std::move(stored)) {}

    void add(SequenceKey key, const BlockInfo& block);
    /// Gives them all, and forgets them. Throws Error.
    BlockLists take();

private:
    void setAside();

    BlockLists m_latest;
    std::size_t m_addedSinceSetAside = 0;
    /// A section holds the BlockInfos of the sequence that its key names.
    std::optional<SectionFile> m_scratch;
};

}  // namespace lanescope::lsc
