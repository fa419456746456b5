#include "core/lsc/block_merge.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <queue>

#include "core/trace/index.h"

namespace lanescope::lsc {
namespace {

/// How many overlapping blocks one pass of sorting holds, with their values.
constexpr std::size_t kFanIn = 32;

/// An event with the index of its block, which breaks ties.
struct Head {
    const Event* event;
    std::size_t block;

    bool operator<(const Head& other) const {
        return block < other.block ? !comesBefore(*other.event, *event) : comesBefore(*event, *other.event);
    }
};

/// The first event of each block, in order.
std::vector<Head> firstEvents(std::span<const BlockInfo> blocks) {
    std::vector<Head> heads;
    heads.reserve(blocks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) heads.push_back({&blocks[i].first, i});
    std::sort(heads.begin(), heads.end());
    return heads;
}

struct OpenBlock {
    std::size_t block = 0;
    std::size_t next = 0;
    Batch batch;
    std::vector<Event> eventsAlone;

    const std::vector<Event>& events() const { return eventsAlone.empty() ? batch.events() : eventsAlone; }
    Head head() const { return {&events()[next], block}; }
};

std::unique_ptr<OpenBlock> openBlock(const SectionSource& file, const BlockInfo& info, std::size_t index,
                                     BlockPart part) {
    auto open = std::make_unique<OpenBlock>();
    open->block = index;
    open->next = info.from;
    const Section section = file.read(info.offset);
    if (part == BlockPart::Events) {
        open->eventsAlone = Batch::decodeEvents(section.payload);
    } else {
        open->batch = Batch::decode(section.payload);
    }
    require(info.from + info.count <= open->events().size());
    return open;
}

void appendMerged(const SectionSource& file, std::span<const BlockInfo> blocks, SequenceKey key,
                  SectionFile& out, std::vector<BlockInfo>& written, const std::stop_token& stop) {
    Batch batch;
    const auto write = [&] {
        const std::uint64_t offset = out.append(SectionType::SortedBlock, toNumber(key), batch.encode());
        written.push_back(BlockInfo::of(offset, batch.events()));
        batch.clear();
    };
    const auto copy = [&](const Run& run) {
        for (std::size_t i = 0; i < run.events.size(); ++i) {
            batch.addFrom(*run.batch, run.first + i);
            if (batch.fillsBlock()) write();
        }
    };
    mergeBlocks(file, blocks, BlockPart::EventsAndValues, copy, stop);
    if (batch.size() > 0) write();
}

}  // namespace

void mergeBlocks(const SectionSource& file, std::span<const BlockInfo> blocks, BlockPart part,
                 const std::function<void(const Run&)>& visit, const std::stop_token& stop) {
    const std::vector<Head> waiting = firstEvents(blocks);
    auto nextWaiting = waiting.begin();
    std::vector<std::unique_ptr<OpenBlock>> heap;
    const auto later = [](const auto& a, const auto& b) { return b->head() < a->head(); };

    while (!heap.empty() || nextWaiting != waiting.end()) {
        if (heap.empty() || (nextWaiting != waiting.end() && *nextWaiting < heap.front()->head())) {
            if (stop.stop_requested()) throw Cancelled();
            heap.push_back(openBlock(file, blocks[nextWaiting->block], nextWaiting->block, part));
            std::push_heap(heap.begin(), heap.end(), later);
            ++nextWaiting;
            continue;
        }
        std::pop_heap(heap.begin(), heap.end(), later);
        OpenBlock& open = *heap.back();
        std::optional<Head> rival;
        if (nextWaiting != waiting.end()) rival = *nextWaiting;
        if (heap.size() > 1 && (!rival || heap.front()->head() < *rival)) rival = heap.front()->head();

        const std::span<const Event> events =
            std::span(open.events()).first(blocks[open.block].from + blocks[open.block].count);
        const std::size_t first = open.next++;
        while (open.next < events.size() && (!rival || open.head() < *rival)) ++open.next;
        const bool exhausted = open.next == events.size();
        visit({open.block, first, events.subspan(first, open.next - first), &open.batch,
               exhausted && heap.size() == 1});
        if (exhausted) {
            heap.pop_back();
        } else {
            std::push_heap(heap.begin(), heap.end(), later);
        }
    }
}

std::size_t overlapDepth(std::span<const BlockInfo> blocks) {
    const auto later = [](const Head& a, const Head& b) { return b < a; };
    std::priority_queue<Head, std::vector<Head>, decltype(later)> lastEvents;
    std::size_t depth = 0;
    for (const Head& first : firstEvents(blocks)) {
        while (!lastEvents.empty() && lastEvents.top() < first) lastEvents.pop();
        lastEvents.push({&blocks[first.block].last, first.block});
        depth = std::max(depth, lastEvents.size());
    }
    return depth;
}

std::vector<BlockInfo> writeSortedCopy(const SectionSource& file, std::vector<BlockInfo> blocks,
                                       SequenceKey key, SectionFile& out, const std::stop_token& stop) {
    // Where each stretch of blocks that do not overlap begins, and then the end of the last.
    std::vector<std::size_t> stretches(blocks.size() + 1);
    std::iota(stretches.begin(), stretches.end(), 0);
    std::unique_ptr<SectionFile> scratch;
    while (overlapDepth(blocks) > kFanIn) {
        auto target = std::make_unique<SectionFile>(RandomAccessFile::scratch());
        std::vector<BlockInfo> merged;
        std::vector<std::size_t> mergedStretches{0};
        for (std::size_t i = 0; i + 1 < stretches.size(); i += kFanIn) {
            const std::size_t end = stretches[std::min(i + kFanIn, stretches.size() - 1)];
            const auto group = std::span(blocks).subspan(stretches[i], end - stretches[i]);
            appendMerged(scratch ? *scratch : file, group, key, *target, merged, stop);
            mergedStretches.push_back(merged.size());
        }
        scratch = std::move(target);
        blocks = std::move(merged);
        stretches = std::move(mergedStretches);
    }
    std::vector<BlockInfo> sorted;
    appendMerged(scratch ? *scratch : file, blocks, key, out, sorted, stop);
    return sorted;
}

}  // namespace lanescope::lsc
