#include "core/lsc/live_index.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "core/base/files.h"
#include "core/lsc/indexer.h"
#include "core/lsc/tree_writer.h"
#include "core/trace/sequence_view.h"

namespace lanescope::lsc {
namespace {

/// What a waiting sequence earns, in records that it may index again.
constexpr std::uint64_t kCreditForUpdate = 256 * kKiB;
constexpr std::uint64_t kCreditForRecord = 4;

/// A scratch file, and the nodes that are kept in memory.
class Overlay final : public SectionSource {
public:
    using Nodes = std::map<std::uint64_t, std::shared_ptr<const Section>>;

    Overlay(SectionFile scratch, Nodes nodes) : m_scratch(std::move(scratch)), m_nodes(std::move(nodes)) {}

    Section read(std::uint64_t offset) const override {
        const auto found = m_nodes.find(offset);
        return found != m_nodes.end() ? *found->second : m_scratch.read(offset);
    }

private:
    SectionFile m_scratch;
    Nodes m_nodes;
};

/// The file's own blocks, and the sorted copies of some.
class Blocks final : public SectionSource {
public:
    Blocks(const SectionFile& file, const SectionFile& scratch) : m_file(file), m_scratch(scratch) {}

    Section read(std::uint64_t offset) const override {
        return (offset < m_file.end() ? m_file : m_scratch).read(offset);
    }

private:
    const SectionFile& m_file;
    const SectionFile& m_scratch;
};

/// A tree, cut in two between pages.
struct Cut {
    TreeWriter::State kept;
    std::uint64_t keptCount = 0;
    Time lastKeptStart = kMinTime;
    std::vector<IndexEntry> dropped;
};

std::shared_ptr<const std::vector<IndexEntry>> childrenOf(const TraceStore& store, const IndexEntry& entry) {
    auto children = store.children(entry);
    require(!children->empty());
    return children;
}

/// Keeps the pages that records from `time` on leave as they are.
Cut cutBefore(const TraceStore& store, const IndexEntry& root, Time time) {
    Cut cut;
    if (root.count == 0) return cut;
    const auto keep = [&](const IndexEntry& entry) {
        cut.kept.levels[entry.level].emplace_back(entry).summary = *store.summary(entry);
        cut.keptCount += entry.count;
        cut.lastKeptStart = entry.lastStart;
    };
    cut.kept.levels.resize(root.level);
    IndexEntry entry = root;
    while (!entry.isPage()) {
        const auto children = childrenOf(store, entry);
        const auto reached = std::find_if(children->begin(), children->end() - 1,
                                          [&](const IndexEntry& child) { return child.lastStart >= time; });
        std::for_each(children->begin(), reached, keep);
        cut.dropped.insert(cut.dropped.end(), reached + 1, children->end());
        entry = *reached;
    }
    // A small last page is filled up, or a slow program would get a page for every second.
    const bool isFull = entry.count >= kMaxBlockEvents / 4 || entry.slices.size() == kMaxPageSlices;
    if (isFull && entry.lastStart < time) {
        keep(entry);
    } else {
        cut.dropped.push_back(std::move(entry));
    }
    return cut;
}

std::vector<Time> rowEndsAt(const Cut& cut, const TraceStore& store, const Sequence& sequence,
                            const std::stop_token& stop) {
    std::vector<Time> ends(sequence.rowCount, kMinTime);
    if (cut.keptCount == 0 || ends.empty()) return ends;
    const auto occupy = [&](const SequenceView::Found& found) {
        if (found.position < cut.keptCount) ends.at(found.page.rowAt(found.index)) = found.event.end;
    };
    SequenceView(store, sequence).overlapping({cut.lastKeptStart, cut.lastKeptStart + 1}, occupy, stop);
    return ends;
}

/// By block. The slices of a block in consecutive pages lie end to end.
void gatherSlices(const TraceStore& store, const IndexEntry& entry, std::map<std::uint64_t, Slice>& slices) {
    for (const Slice& slice : entry.slices) {
        Slice& joined = slices.try_emplace(slice.block, Slice{slice.block, slice.first}).first->second;
        joined.first = std::min(joined.first, slice.first);
        joined.count += slice.count;
    }
    if (entry.isPage()) return;
    const auto children = childrenOf(store, entry);
    for (const IndexEntry& child : *children) gatherSlices(store, child, slices);
}

std::vector<BlockInfo> droppedBlocks(const Cut& cut, const TraceStore& store, const SectionSource& source,
                                     const std::stop_token& stop) {
    std::map<std::uint64_t, Slice> slices;
    for (const IndexEntry& entry : cut.dropped) gatherSlices(store, entry, slices);
    std::vector<BlockInfo> blocks;
    for (const auto& [offset, slice] : slices) {
        if (stop.stop_requested()) throw Cancelled();
        const std::vector<Event> events = Batch::decodeEvents(source.read(offset).payload);
        const std::size_t end = slice.first + slice.count;
        require(end <= events.size());
        blocks.push_back({offset, slice.count, events[slice.first], events[end - 1], slice.first});
    }
    return blocks;
}

}  // namespace

void LiveIndex::add(const Section& block) {
    const SequenceKey key{block.header.key};
    if (key > kLastSequenceKey) return;
    require(!isTrack(key) || toNumber(key) < kMaxTracks);
    const std::vector<Event> events = Batch::decodeEvents(block.payload);
    Growing& growing = m_sequences[key];
    growing.waiting.push_back(BlockInfo::of(block.offset, events));
    growing.credit += kCreditForRecord * events.size();
    if (!isTrack(key)) return;
    for (const Event& event : events) {
        m_names.of(event.kind, event.name).add(event);
        if (!event.has(EventFlags::Untimed) && event.kind != EventKind::Pause)
            m_span = {std::min(m_span.begin, event.start), std::max(m_span.end, event.end)};
    }
}

bool LiveIndex::update(const SectionFile& file, const std::stop_token& stop) {
    if (!hasWaitingBlocks()) return false;
    const auto store = makeFileStore(reopened(file.file()), {.overlay = overlay(), .cache = m_cache});
    bool grew = false;
    for (auto& [key, growing] : m_sequences) {
        if (!growing.waiting.empty() && grow(key, growing, *store, file, stop)) grew = true;
    }
    return grew;
}

bool LiveIndex::hasWaitingBlocks() const {
    return std::ranges::any_of(m_sequences, [](const auto& pair) { return !pair.second.waiting.empty(); });
}

bool LiveIndex::grow(SequenceKey key, Growing& growing, const TraceStore& store, const SectionFile& file,
                     const std::stop_token& stop) {
    Time earliest = kMaxTime;
    for (const BlockInfo& block : growing.waiting) earliest = std::min(earliest, block.first.start);
    Cut cut = cutBefore(store, growing.sequence.root, earliest);
    growing.credit += kCreditForUpdate;
    if (growing.sequence.root.count - cut.keptCount > growing.credit) return false;
    cut.kept.rowEnds = rowEndsAt(cut, store, growing.sequence, stop);

    const Blocks source(file, m_scratch);
    std::vector<BlockInfo> blocks = droppedBlocks(cut, store, source, stop);
    // Records that tie stay in the order in which they came, and the copies are of the older ones.
    std::ranges::stable_partition(blocks,
                                  [](const BlockInfo& block) { return block.offset >= kScratchBase; });
    blocks.insert(blocks.end(), growing.waiting.begin(), growing.waiting.end());
    if (overlapDepth(blocks) > kMaxOverlap)
        blocks = writeSortedCopy(source, std::move(blocks), key, m_scratch, stop);

    TreeWriter tree(m_scratch, key, blocks, std::move(cut.kept));
    mergeBlocks(source, blocks, BlockPart::Events, [&](const Run& run) { tree.add(run); }, stop);
    growing = {};
    growing.sequence = tree.finish([&](std::string_view payload) {
        // The places that follow a node's are those of its pages.
        m_nextMemoryPlace += kMaxNodeEntries;
        const SectionHeader header{.type = SectionType::Node, .key = toNumber(key)};
        growing.lastNodes.push_back(
            std::make_shared<const Section>(Section{m_nextMemoryPlace, header, std::string(payload)}));
        return m_nextMemoryPlace;
    });
    return true;
}

std::shared_ptr<const SectionSource> LiveIndex::overlay() const {
    Overlay::Nodes nodes;
    for (const auto& [key, growing] : m_sequences) {
        for (const Node& node : growing.lastNodes) nodes.emplace(node->offset, node);
    }
    return std::make_shared<const Overlay>(reopened(m_scratch.file(), kScratchBase), std::move(nodes));
}

Contents LiveIndex::contents() const {
    Contents contents{.overlay = overlay(), .cache = m_cache};
    Index& index = contents.index;
    for (const auto& [key, growing] : m_sequences) sequenceOf(index, key) = growing.sequence;
    index.dumpCount = index.dumps.root.count;
    index.totals = {m_names.sorted(), m_span.begin <= m_span.end ? m_span : TimeRange{0, 0}};
    return contents;
}

SectionFile reopened(const RandomAccessFile& file, std::uint64_t base) {
    UniqueFd copy(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
    if (!copy) throw Error(fmt::format("Cannot read {}: {}.", file.description(), describeErrno(errno)));
    return SectionFile({std::move(copy), file.description()}, base);
}

}  // namespace lanescope::lsc
