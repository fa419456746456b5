#include "core/lsc/block_writer.h"

#include <utility>

namespace lanescope::lsc {
namespace {

/// Sorting several blocks at once lets records come that much out of order at no cost.
constexpr std::size_t kEventsSortedTogether = 4 * kMaxBlockEvents;
constexpr std::size_t kMemoryBudget = 32 * kMiB;
constexpr std::size_t kMostBatchesInBackground = 4;
/// A larger one would hand its memory on to sequences that do not count it.
constexpr std::size_t kLargestBatchInBackground = 4 * kMiB;

}  // namespace

void BlockWriter::add(SequenceKey key, const Event& event, std::span<const Value> values) {
    Pending& pending = m_pending[key];
    pending.batch.add(event, values);
    if (const std::size_t memory = pending.batch.memory(); memory > pending.memory) {
        m_memory += memory - pending.memory;
        pending.memory = memory;
    }
    if (m_memory > kMemoryBudget) {
        flush();
        return;
    }
    // While records come in order, each block is written as it fills, and is still in the processor's cache.
    const std::vector<Event>& events = pending.batch.events();
    if (events.size() > 1 && comesBefore(event, events[events.size() - 2])) pending.inOrder = false;
    if (events.size() >= (pending.inOrder ? kMaxBlockEvents : kEventsSortedTogether)) {
        m_catalog.flush();
        if (!m_encoder || pending.batch.memory() > kLargestBatchInBackground) return write(key, pending);
        Batch spare = m_encoder->size() >= kMostBatchesInBackground ? storeOldestEncoded() : Batch();
        m_encoder->add(key, std::exchange(pending.batch, std::move(spare)), pending.inOrder);
    }
}

void BlockWriter::flush() {
    m_catalog.flush();
    while (m_encoder && m_encoder->size() > 0) storeOldestEncoded();
    // A busy sequence keeps its memory, which costs more to get again than to fill.
    std::erase_if(m_pending, [](const auto& entry) { return entry.second.batch.size() == 0; });
    m_memory = 0;
    // The tables go first, so that a cut between the two leaves no kernel without its launch.
    for (const bool tracks : {false, true}) {
        for (auto& [key, pending] : m_pending) {
            if (isTrack(key) != tracks) continue;
            write(key, pending);
            m_memory += pending.memory;
        }
    }
    if (m_memory > kMemoryBudget / 2) {
        m_pending.clear();
        m_memory = 0;
    }
}

void BlockWriter::write(SequenceKey key, Pending& pending) {
    // Equal records keep the order in which they came.
    while (m_encoder && m_encoder->size() > 0) storeOldestEncoded();
    m_file.failure().empty() ? store(key, encodeBlocks(pending.batch, pending.inOrder))
                             : m_file.countUnstored(pending.batch.size());
    pending.batch.clear();
}

void BlockWriter::store(SequenceKey key, std::span<const EncodedBlock> blocks) {
    for (const EncodedBlock& block : blocks) {
        if (const auto offset = m_file.tryAppend(SectionType::Block, toNumber(key), block.payload)) {
            BlockInfo info = block.info;
            info.offset = *offset;
            m_blocks.add(key, info);
        } else {
            m_file.countUnstored(block.info.count);
        }
    }
}

Batch BlockWriter::storeOldestEncoded() {
    BackgroundEncoder::Result result = m_encoder->take();
    store(result.key, result.blocks);
    return std::move(result.batch);
}

}  // namespace lanescope::lsc
