#pragma once

// Makes the index from a file's blocks. Finishing a file and opening one without a usable index both use it,
// so that a salvaged capture is as complete a Trace as any.

#include <functional>
#include <map>
#include <stop_token>
#include <vector>

#include "core/lsc/block.h"
#include "core/lsc/section_file.h"
#include "core/trace/index.h"

namespace lanescope::lsc {

/// Each sequence's blocks, in the order in which they were written.
using BlockLists = std::map<SequenceKey, std::vector<BlockInfo>>;

/// Makes room for a track that the index does not have yet.
Sequence& sequenceOf(Index& index, SequenceKey key);

/// Reads the blocks from `file`, and appends the trees to `out`, which may be the same file.
/// Throws Error or Cancelled.
Index buildIndex(const SectionFile& file, const BlockLists& blocks, SectionFile& out,
                 const std::stop_token& stop = {}, const std::function<void(double)>& progress = {});

}  // namespace lanescope::lsc
