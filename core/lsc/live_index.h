#pragma once

// The index of a file that grows.
//
// New records mostly belong at the end of their sequence. To add them, the tree is cut before the first page
// that they would change, and a TreeWriter carries on from there with the pages that were cut off and the new
// blocks. So the work follows what is new, and the order and rows are those of the finished file.
//
// A record can also come long after its start, as the outermost range of a program does. Its sequence then
// waits until the updates that have passed pay for the longer rewrite, which bounds the mean cost of one.
//
// Nodes are never changed, so earlier indexes stay valid. Full ones go to a scratch file. The last one of
// each level is replaced at every update, and so is kept in memory.

#include <map>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/lsc/block.h"
#include "core/lsc/file_store.h"
#include "core/lsc/name_tally.h"

namespace lanescope::lsc {

class LiveIndex {
public:
    /// Takes a block section for the next update(). Throws Malformed.
    void add(const Section& block);

    /// Returns whether any tree grew. Throws Error or Cancelled, and is of no use afterwards.
    bool update(const SectionFile& file, const std::stop_token& stop);
    /// Whether some blocks are in no tree yet.
    bool hasWaitingBlocks() const;

    /// The index as it is now, with the overlay and the cache that serve it.
    Contents contents() const;

private:
    using Node = std::shared_ptr<const Section>;

    struct Growing {
        Sequence sequence;
        std::vector<Node> lastNodes;
        std::vector<BlockInfo> waiting;
        /// How many records it may index again.
        std::uint64_t credit = 0;
    };

    bool grow(SequenceKey key, Growing& growing, const TraceStore& store, const SectionFile& file,
              const std::stop_token& stop);
    std::shared_ptr<const SectionSource> overlay() const;

    /// The overlay's offsets, which no file reaches.
    static constexpr std::uint64_t kScratchBase = std::uint64_t{1} << 62;
    static constexpr std::uint64_t kMemoryBase = std::uint64_t{1} << 63;

    SectionFile m_scratch{RandomAccessFile::scratch(), kScratchBase};
    std::uint64_t m_nextMemoryPlace = kMemoryBase;
    std::shared_ptr<Cache> m_cache = std::make_shared<Cache>(kCacheBytes);
    std::map<SequenceKey, Growing> m_sequences;
    NameTally m_names;
    TimeRange m_span{kMaxTime, kMinTime};
};

/// The same file as it is now, for another thread to read while it grows. Throws Error.
SectionFile reopened(const RandomAccessFile& file, std::uint64_t base = 0);

}  // namespace lanescope::lsc
