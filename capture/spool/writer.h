#pragma once

// The writing side of a process's spool file.
//
// Threads share a ProcessSpool, and lock it only to change chunks. A ThreadWriter belongs to one thread. No
// descriptor stays open, since programs close and replace those that they do not know. Chunks get their disk
// blocks before they are mapped, so a full disk means dropped records and never SIGBUS.

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "capture/spool/layout.h"

namespace lanescope::spool {

class ProcessSpool {
public:
    struct Chunk {
        ChunkHeader* header = nullptr;
        std::uint32_t index = 0;
    };

    /// Null if the file cannot be made. A forked child inherits none of its mappings, and must not touch it.
    static std::unique_ptr<ProcessSpool> create(const std::string& folder,
                                                std::uint32_t maxChunks = kMaxChunks);
    ~ProcessSpool();

    /// A chunk for the calling thread, with no header if there is no room. `lane` is 0 for its first.
    Chunk acquire(std::uint64_t lane);
    static void close(Chunk chunk);
    void countDrop() { std::atomic_ref(m_header->dropped).fetch_add(1, std::memory_order_relaxed); }

private:
    ProcessSpool(std::string path, ProcessHeader* header, std::uint32_t maxChunks);
    std::atomic_ref<ChunkState> state(std::uint32_t index);
    ChunkHeader* map(std::uint32_t index);

    std::string m_path;
    ProcessHeader* m_header;
    std::uint32_t m_maxChunks;
    std::mutex m_mutex;
    std::uint64_t m_lastSequence = 0;
    std::array<ChunkHeader*, kResidentChunks> m_resident{};
};

/// It has no destructor, so that it can be a thread's variable that costs nothing to reach: call close().
class ThreadWriter {
public:
    /// Where to put a record's body, or null if the chunk has no room for it.
    std::byte* tryReserve(std::size_t bodySize) const {
        const bool fits = sizeof(RecordHeader) + bodySize <= static_cast<std::size_t>(m_end - m_next);
        return fits ? m_next + sizeof(RecordHeader) : nullptr;
    }

    /// Changes chunks if need be. Null if the record has to be dropped, which is counted.
    std::byte* reserve(ProcessSpool& spool, std::size_t bodySize);

    /// Publishes the reserved record. Its body may have come out smaller.
    void commit(RecordType type, std::int64_t time, std::size_t bodySize) {
        const auto size = static_cast<std::uint32_t>(sizeof(RecordHeader) + bodySize);
        *reinterpret_cast<RecordHeader*>(m_next) = {size, type, time};
        m_next += padded(size);
        const auto progress =
            static_cast<std::uint32_t>(m_next - reinterpret_cast<std::byte*>(m_chunk.header));
        std::atomic_ref(m_chunk.header->progress).store(progress, std::memory_order_release);
    }

    /// Hands the chunk over. The next record takes a new one.
    void close();

private:
    std::byte* m_next = nullptr;
    std::byte* m_end = nullptr;
    ProcessSpool::Chunk m_chunk;
    std::uint64_t m_lane = 0;
    std::uint32_t m_dropsUntilRetry = 0;
};

/// Whether a file may grow to `size` without the signal that passing the process's limit brings.
bool fileSizeAllowed(std::uint64_t size);

/// Whether `bytes` more would leave room on the folder's disk for the program and for the capture.
bool diskCanSpare(const std::string& folder, std::uint64_t bytes);

}  // namespace lanescope::spool
