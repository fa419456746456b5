#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "core/lsc/block_directory.h"

namespace lanescope::lsc {

struct EncodedBlock {
    /// Without its offset.
    BlockInfo info;
    std::string payload;
};

/// Sorts the batch's records unless they are in order, and cuts them into blocks.
std::vector<EncodedBlock> encodeBlocks(const Batch& batch, bool isInOrder);

/// Does that on a thread of its own, which takes a quarter of the work off the one that adds records.
class BackgroundEncoder {
public:
    struct Result {
        SequenceKey key = SequenceKey::Launches;
        std::vector<EncodedBlock> blocks;
        /// Empty, with its memory to use again.
        Batch batch;
    };

    BackgroundEncoder();

    void add(SequenceKey key, Batch batch, bool isInOrder);
    /// How many results have not been taken.
    std::size_t size() const { return m_results.size(); }
    /// Waits for the oldest.
    Result take();

private:
    void work(const std::stop_token& stop);

    std::deque<std::future<Result>> m_results;
    std::mutex m_mutex;
    std::condition_variable_any m_filled;
    std::deque<std::packaged_task<Result()>> m_tasks;
    std::jthread m_thread;
};

}  // namespace lanescope::lsc
