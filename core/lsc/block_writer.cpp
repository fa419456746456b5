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
        return;
    }
    // While records come in order, each block is written as it fills, and is still in the processor's cache.
    const std::vector<Event>& events = pending.batch.events();
    if (events.size() > 1 && comesBefore(event, events[events.size() - 2])) pending.inOrder = false;
    if (events.size() >= (pending.inOrder ? kMaxBlockEvents : kEventsSortedTogether)) {
        m_catalog.flush();
        write(key, pending);
    }
}

void BlockWriter::flush() {
    m_catalog.flush();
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
    Batch& batch = pending.batch;
    const std::vector<Event>& events = batch.events();
    const auto before = [&](std::uint32_t a, std::uint32_t b) { return comesBefore(events[a], events[b]); };
    std::vector<std::uint32_t> order(events.size());
    std::iota(order.begin(), order.end(), 0);
    if (!pending.inOrder) std::stable_sort(order.begin(), order.end(), before);

    for (Batch::Selection left = order; !left.empty();) {
        const Batch::Selection block = batch.firstBlockOf(left);
        writeBlock(key, batch, block);
        left = left.subspan(block.size());
    }
    batch.clear();
}

void BlockWriter::writeBlock(SequenceKey key, const Batch& batch, Batch::Selection chosen) {
    const std::string payload = m_file.failure().empty() ? batch.encode(chosen) : std::string();
    if (const auto offset = m_file.tryAppend(SectionType::Block, toNumber(key), payload)) {
        m_blocks.add(key, {.offset = *offset,
                           .count = chosen.size(),
                           .first = batch.events()[chosen.front()],
                           .last = batch.events()[chosen.back()]});
    } else {
        m_file.countUnstored(chosen.size());
    }
}

}  // namespace lanescope::lsc
