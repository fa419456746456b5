#include "core/lsc/block_writer.h"

#include <algorithm>
#include <numeric>

namespace lanescope::lsc {
namespace {

/// Sorting several blocks at once lets records come that much out of order at no cost.
constexpr std::size_t kEventsSortedTogether = 4 * kMaxBlockEvents;
constexpr std::size_t kMemoryBudget = 32 * kMiB;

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
    } else if (pending.batch.size() == kEventsSortedTogether) {
        m_catalog.flush();
        write(key, pending.batch);
    }
}

void BlockWriter::flush() {
    m_catalog.flush();
    // The tables go first, so that a cut between the two leaves no kernel without its launch.
    for (const bool tracks : {false, true}) {
        for (auto& [key, pending] : m_pending) {
            if (isTrack(key) == tracks) write(key, pending.batch);
        }
    }
    m_pending.clear();
    m_memory = 0;
}

void BlockWriter::write(SequenceKey key, Batch& batch) {
    const std::vector<Event>& events = batch.events();
    const auto before = [&](std::uint32_t a, std::uint32_t b) { return comesBefore(events[a], events[b]); };
    std::vector<std::uint32_t> order(events.size());
    std::iota(order.begin(), order.end(), 0);
    if (!std::ranges::is_sorted(order, before)) std::stable_sort(order.begin(), order.end(), before);

    for (const std::uint32_t index : order) {
        m_block.addFrom(batch, index);
        if (m_block.fillsBlock()) writeBlock(key);
    }
    if (m_block.size() > 0) writeBlock(key);
    batch.clear();
}

void BlockWriter::writeBlock(SequenceKey key) {
    const std::string payload = m_file.failure().empty() ? m_block.encode() : std::string();
    if (const auto offset = m_file.tryAppend(SectionType::Block, toNumber(key), payload)) {
        m_blocks[key].push_back(BlockInfo::of(*offset, m_block.events()));
    } else {
        m_file.countUnstored(m_block.size());
    }
    m_block.clear();
}

}  // namespace lanescope::lsc
