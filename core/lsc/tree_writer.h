#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/lsc/block_merge.h"
#include "core/trace/index.h"

namespace lanescope::lsc {

/// Builds the tree of one sequence from the bottom up, as its events go by in order. It holds one unfinished
/// node for each level.
class TreeWriter {
public:
    /// Only a track gets rows and summaries.
    TreeWriter(SectionFile& out, SequenceKey key, std::span<const BlockInfo> blocks)
        : m_out(out), m_key(key), m_blocks(blocks) {}

    void add(const Run& run);
    Sequence finish();

private:
    std::uint16_t takeRow(const Event& event);
    void finishPage();
    void push(IndexEntry entry);
    IndexEntry writeNode(std::uint32_t level);

    SectionFile& m_out;
    SequenceKey m_key;
    std::span<const BlockInfo> m_blocks;

    std::vector<Event> m_page;
    /// By block index, since their order breaks ties.
    std::map<std::size_t, Slice> m_slices;
    /// When each row becomes free.
    std::vector<Time> m_rowEnds;
    std::vector<std::vector<IndexEntry>> m_levels;
};

}  // namespace lanescope::lsc
