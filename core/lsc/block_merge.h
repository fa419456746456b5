#pragma once

// Puts the blocks of one sequence, each in order by itself, into one order.

#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "core/lsc/block.h"
#include "core/lsc/section_file.h"

namespace lanescope::lsc {

/// The most blocks that a page may be merged from at one moment. More make it slow to read.
inline constexpr std::size_t kMaxOverlap = 16;

/// Consecutive events of one block that are also consecutive in the sequence.
struct Run {
    /// The block's index.
    std::size_t block = 0;
    std::size_t first = 0;
    std::span<const Event> events;
    /// The whole block, if values were asked for.
    const Batch* batch = nullptr;
    /// No block is partly read after this run.
    bool endsBlocks = false;
};

enum class BlockPart { Events, EventsAndValues };

/// Visits runs in order, holding only the blocks that overlap. Ties go to the earlier block. Throws
/// Cancelled.
void mergeBlocks(const SectionSource& file, std::span<const BlockInfo> blocks, BlockPart part,
                 const std::function<void(const Run&)>& visit, const std::stop_token& stop);

/// The most blocks that overlap at one moment.
std::size_t overlapDepth(std::span<const BlockInfo> blocks);

/// Appends to `out` a copy of the blocks' records in which no blocks overlap: an external merge sort.
std::vector<BlockInfo> writeSortedCopy(const SectionSource& file, std::vector<BlockInfo> blocks,
                                       SequenceKey key, SectionFile& out, const std::stop_token& stop);

}  // namespace lanescope::lsc
