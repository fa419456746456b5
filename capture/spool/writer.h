#pragma once

// The writing side of a process's spool file.
//
// Threads share a ProcessSpool, and lock it only to change chunks. Each has its own ThreadWriter. No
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
        std::uint64_t lane = 0;
        std::uint32_t index = 0;
        /// Where its records ended when its last thread left it.
        std::uint32_t parkedAt = 0;
        bool isNewlyMapped = false;
    };

    /// Null if the file cannot be made. A forked child inherits none of its mappings, and must not touch it.
    static std::unique_ptr<ProcessSpool> create(const std::string& folder,
                                                std::uint32_t maxChunks = kMaxChunks);
    ~ProcessSpool();

    /// A chunk for the calling thread, with no header if there is no room. `lane` is 0 for its first.
    Chunk acquire(std::uint64_t lane, const ThreadLabel& thread);
    static void close(const Chunk& chunk);
    /// Keeps a chunk whose thread has ended for the next that starts. False if enough are kept.
    bool park(const Chunk& chunk);
    /// It has no header if there is none.
    Chunk takeParked();

    /// Returns a thread's serial number.
    std::uint64_t addWriter() {
        ++m_writers;
        return ++m_lastSerial;
    }
    void removeWriter() { --m_writers; }
    std::uint32_t writers() const { return m_writers; }
    void countDrop() { std::atomic_ref(m_header->dropped).fetch_add(1, std::memory_order_relaxed); }

private:
    ProcessSpool(std::string folder, std::string path, ProcessHeader* header, std::uint32_t maxChunks);
    std::atomic_ref<ChunkState> state(std::uint32_t index);
    bool mayGrowBacklog(std::uint32_t index) const;
    ChunkHeader* map(std::uint32_t index);

    std::string m_folder;
    std::string m_path;
    ProcessHeader* m_header;
    std::uint32_t m_maxChunks;
    std::mutex m_mutex;
    std::uint64_t m_lastSequence = 0;
    std::array<ChunkHeader*, kResidentChunks> m_resident{};
    std::array<Chunk, 32> m_parked;
    std::size_t m_parkedCount = 0;
    std::atomic<std::uint32_t> m_writers = 0;
    std::atomic<std::uint64_t> m_lastSerial = 0;
};

/// Whether a file may grow to `size` without the signal that passing the process's limit brings.
bool fileSizeAllowed(std::uint64_t size);

/// Whether `bytes` more would leave room on the folder's disk for the program and for the capture.
bool diskCanSpare(const std::string& folder, std::uint64_t bytes);

}  // namespace lanescope::spool
