#include "core/lsc/block_encoder.h"

#include <algorithm>
#include <numeric>

namespace lanescope::lsc {

std::vector<EncodedBlock> encodeBlocks(const Batch& batch, bool isInOrder) {
    const std::vector<Event>& events = batch.events();
    const auto before = [&](std::uint32_t a, std::uint32_t b) { return comesBefore(events[a], events[b]); };
    std::vector<std::uint32_t> order(events.size());
    std::iota(order.begin(), order.end(), 0);
    if (!isInOrder) std::stable_sort(order.begin(), order.end(), before);

    std::vector<EncodedBlock> blocks;
    for (Batch::Selection left = order; !left.empty();) {
        const Batch::Selection chosen = batch.firstBlockOf(left);
        blocks.push_back(
            {{.count = chosen.size(), .first = events[chosen.front()], .last = events[chosen.back()]},
             batch.encode(chosen)});
        left = left.subspan(chosen.size());
    }
    return blocks;
}

BackgroundEncoder::BackgroundEncoder() : m_thread([this](const std::stop_token& stop) { work(stop); }) {}

void BackgroundEncoder::add(SequenceKey key, Batch batch, bool isInOrder) {
    std::packaged_task<Result()> task([key, batch = std::move(batch), isInOrder]() mutable {
        std::vector<EncodedBlock> blocks = encodeBlocks(batch, isInOrder);
        batch.clear();
        return Result{key, std::move(blocks), std::move(batch)};
    });
    m_results.push_back(task.get_future());
    {
        const std::scoped_lock lock(m_mutex);
        m_tasks.push_back(std::move(task));
    }
    m_filled.notify_one();
}

BackgroundEncoder::Result BackgroundEncoder::take() {
    std::future<Result> oldest = std::move(m_results.front());
    m_results.pop_front();
    return oldest.get();
}

void BackgroundEncoder::work(const std::stop_token& stop) {
    for (;;) {
        std::unique_lock lock(m_mutex);
        if (!m_filled.wait(lock, stop, [this] { return !m_tasks.empty(); })) return;
        std::packaged_task<Result()> task = std::move(m_tasks.front());
        m_tasks.pop_front();
        lock.unlock();
        task();
    }
}

}  // namespace lanescope::lsc
