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
    /// Stores a node's payload, and returns its place.
    using NodeStore = std::function<std::uint64_t(std::string_view)>;

    /// All that the rest of a tree depends on, at the end of a page.
    struct State {
        /// For each level, the entries that have no parent yet.
        std::vector<std::vector<IndexEntry>> levels;
        /// When each row becomes free.
        std::vector<Time> rowEnds;
    };

    /// Only a track gets rows and summaries.
    TreeWriter(SectionFile& out, SequenceKey key, std::span<const BlockInfo> blocks, State earlier = {})
        : m_out(out),
          m_key(key),
          m_blocks(blocks),
          m_rowEnds(std::move(earlier.rowEnds)),
          m_levels(std::move(earlier.levels)) {}

    void add(const Run& run);
    /// `lastNodes` takes the last node of each level, which more events would change, in place of the file.
    Sequence finish(const NodeStore& lastNodes = {});

private:
    std::uint16_t takeRow(const Event& event);
    void finishPage();
    void push(IndexEntry entry);
    IndexEntry writeNode(std::uint32_t level, const NodeStore& store = {});

    SectionFile& m_out;
    SequenceKey m_key;
    std::span<const BlockInfo> m_blocks;

    std::vector<Event> m_page;
    /// By block index, since their order breaks ties.
    std::map<std::size_t, Slice> m_slices;
    std::vector<Time> m_rowEnds;
    std::vector<std::vector<IndexEntry>> m_levels;
};

}  // namespace lanescope::lsc
