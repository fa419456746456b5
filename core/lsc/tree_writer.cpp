#include "core/lsc/tree_writer.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/lsc/index_codec.h"
#include "core/trace/folder.h"

namespace lanescope::lsc {
namespace {

// A summary has about this many cells. A view looks below an entry only when it is at least that many cells
// wide, which bounds the entries that one frame reads. More cells make frames cheaper and files larger.
constexpr std::uint64_t kPageCells = 256;
constexpr std::uint64_t kSubtreeCells = 1024;

/// Covers the given ranges with at most kMaxCorrelationRanges, by closing the narrowest gaps.
std::vector<CorrelationRange> cover(std::vector<CorrelationRange> ranges) {
    if (ranges.empty()) return {};
    if (!std::ranges::is_sorted(ranges, {}, &CorrelationRange::first))
        std::ranges::sort(ranges, {}, &CorrelationRange::first);
    struct Gap {
        std::uint64_t before;
        std::uint64_t after;
    };
    std::vector<Gap> gaps;
    std::uint64_t last = ranges.front().last;
    for (const CorrelationRange& range : ranges) {
        if (range.first > last) gaps.push_back({last, range.first});
        last = std::max(last, range.last);
    }
    const auto kept = gaps.begin() + std::min(gaps.size(), kMaxCorrelationRanges - 1);
    std::ranges::partial_sort(gaps, kept, std::greater(),
                              [](const Gap& gap) { return gap.after - gap.before; });
    gaps.erase(kept, gaps.end());
    std::ranges::sort(gaps, {}, &Gap::before);

    std::vector<CorrelationRange> covering{{ranges.front().first, last}};
    for (const Gap& gap : gaps) {
        // A gap that is small beside the whole saves no reading.
        if (gap.after - gap.before <= (last - ranges.front().first) / 64) continue;
        covering.back().last = gap.before;
        covering.push_back({gap.after, last});
    }
    return covering;
}

int zoomFor(const IndexEntry& entry, std::uint64_t cells) {
    return static_cast<int>(
        std::bit_width(static_cast<std::uint64_t>(entry.lastStart - entry.firstStart) / cells));
}

/// Coarsens a summary that has too many items, as one with many rows can.
void limitSummary(IndexEntry& entry, std::uint64_t cells, std::size_t rowCount) {
    const std::size_t limit = std::min(2 * cells + 32 * rowCount, kMaxSummaryItems);
    while (entry.summary.size() > limit && entry.zoom < Folder::kMaxZoom) {
        Folder folder(++entry.zoom);
        folder.add(entry.summary, 0);
        entry.summary = std::move(folder).take();
    }
}

}  // namespace

void TreeWriter::add(const Run& run) {
    for (std::size_t done = 0; done < run.events.size();) {
        const auto part =
            run.events.subspan(done, std::min(run.events.size() - done, kMaxBlockEvents - m_page.size()));
        const Slice fresh{m_blocks[run.block].offset, static_cast<std::uint32_t>(run.first + done), 0};
        m_slices.try_emplace(run.block, fresh).first->second.count += static_cast<std::uint32_t>(part.size());
        m_page.insert(m_page.end(), part.begin(), part.end());
        done += part.size();
        if (m_page.size() == kMaxBlockEvents || m_slices.size() == kMaxPageSlices) finishPage();
    }
    // A page that ends where blocks do shares no block with the next.
    if (run.endsBlocks && m_page.size() >= kMaxBlockEvents / 4) finishPage();
}

std::uint16_t TreeWriter::takeRow(const Event& event) {
    std::size_t row = 0;
    while (row < m_rowEnds.size() && row < kMaxRows - 1 && m_rowEnds[row] > event.start) ++row;
    if (row == m_rowEnds.size()) m_rowEnds.push_back(event.end);
    m_rowEnds[row] = event.end;
    return static_cast<std::uint16_t>(row);
}

void TreeWriter::finishPage() {
    IndexEntry page{m_page.size(), m_page.front().start, m_page.back().start, kMinTime};
    std::vector<CorrelationRange> correlations;
    for (const Event& event : m_page) {
        page.maxEnd = std::max(page.maxEnd, event.end);
        page.kinds |= kindBit(event.kind);
        if (event.correlation != 0 || !isTrack(m_key))
            correlations.push_back({event.correlation, event.correlation});
    }
    page.correlations = cover(std::move(correlations));
    for (const auto& [block, slice] : m_slices) page.slices.push_back(slice);

    if (isTrack(m_key)) {
        page.zoom = zoomFor(page, kPageCells);
        Folder folder(page.zoom);
        for (std::size_t i = 0; i < m_page.size(); ++i) {
            page.rows.push_back(takeRow(m_page[i]));
            folder.add(toDrawItem(m_page[i], page.rows.back(), i));
        }
        page.summary = std::move(folder).take();
        limitSummary(page, kPageCells, m_rowEnds.size());
    }
    m_page.clear();
    m_slices.clear();
    push(std::move(page));
}

void TreeWriter::push(IndexEntry entry) {
    const std::uint32_t level = entry.level;
    if (level == m_levels.size()) m_levels.emplace_back();
    if (m_levels[level].size() == kMaxNodeEntries) push(writeNode(level));
    m_levels[level].push_back(std::move(entry));
}

/// Stores the entries of a level, and returns the one that stands for them.
IndexEntry TreeWriter::writeNode(std::uint32_t level, const NodeStore& store) {
    const std::vector<IndexEntry> children = std::exchange(m_levels[level], {});
    IndexEntry parent{0, children.front().firstStart, children.back().lastStart, kMinTime};
    parent.sequence = toNumber(m_key);
    parent.level = level + 1;
    const std::string payload = encodeNode(children);
    parent.place = store ? store(payload) : m_out.append(SectionType::Node, toNumber(m_key), payload);

    int zoom = zoomFor(parent, kSubtreeCells);
    for (const IndexEntry& child : children) zoom = std::max(zoom, child.zoom);
    Folder folder(zoom);
    for (const IndexEntry& child : children) {
        folder.add(child.summary, parent.count);
        parent.count += child.count;
        parent.maxEnd = std::max(parent.maxEnd, child.maxEnd);
        parent.kinds |= child.kinds;
        std::ranges::copy(child.correlations, std::back_inserter(parent.correlations));
    }
    parent.correlations = cover(std::move(parent.correlations));
    parent.zoom = zoom;
    parent.summary = std::move(folder).take();
    limitSummary(parent, kSubtreeCells, m_rowEnds.size());
    return parent;
}

Sequence TreeWriter::finish(const NodeStore& lastNodes) {
    if (!m_page.empty()) finishPage();
    if (m_levels.empty()) return {};
    for (std::uint32_t level = 0; level + 1 < m_levels.size(); ++level) push(writeNode(level, lastNodes));
    Sequence sequence{writeNode(static_cast<std::uint32_t>(m_levels.size() - 1), lastNodes),
                      static_cast<std::uint32_t>(m_rowEnds.size())};
    // Every root is loaded when a file opens, so roots stay small.
    sequence.root.zoom = IndexEntry::kNoSummary;
    sequence.root.summary = std::vector<DrawItem>();
    return sequence;
}

}  // namespace lanescope::lsc
