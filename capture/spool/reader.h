#pragma once

// The reading side of a process's spool file.
//
// The program can overwrite or truncate the file at any moment, so it is copied in, never mapped, and every
// size in it is checked. Memory use is a small window for each thread that has unread records.

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "capture/spool/record_decoder.h"
#include "core/base/bytes.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {

struct ThreadIdentity {
    /// Unique within the process.
    std::uint64_t lane = 0;
    std::uint32_t id = 0;
    std::string name;
};

/// It borrows from the reader for the length of one visit.
struct Record {
    RecordType type;
    std::int64_t time;
    ByteView body;
    const ThreadIdentity& thread;
};

class ProcessReader {
public:
    /// How far each chunk that is still in use was read, by its sequence.
    using Positions = std::map<std::uint64_t, std::uint32_t>;

    /// Goes on from `positions`, if an earlier reader left some. Throws Error if this is no spool file.
    explicit ProcessReader(const std::filesystem::path& path, Positions positions = {});

    std::uint32_t pid() const { return m_header.pid; }
    std::string name() const;
    /// As of the last read().
    std::uint64_t dropped() const { return m_header.dropped; }
    /// How many times the rest of a chunk was skipped because it made no sense.
    std::uint64_t damagedChunks() const { return m_damagedChunks; }
    /// Whether the process has ended or replaced its image. Ask before the read() that is to be the last.
    bool writerIsGone() const;
    static bool writerIsGone(const std::filesystem::path& path);

    /// Visits the new records that are older than `horizon`, of all threads, in the order of their times.
    /// With a horizon taken just before, whatever one thread stored before another used it is visited first.
    /// Returns false if it stopped after about `byteBudget` with more to come.
    bool read(std::int64_t horizon, std::size_t byteBudget, const std::function<void(const Record&)>& visit);

    Positions positions() const;
    /// The chunks that were read to their end, and wait for recycle().
    std::size_t spentChunks() const { return m_spent.size(); }
    /// Gives those chunks back to the writer. Call it once their records and positions() are safe.
    void recycle();

private:
    struct Chunk {
        std::uint32_t index = 0;
        std::uint32_t position = 0;
        /// An earlier reader has visited the records before this, which are read only as precedents.
        std::uint32_t resumeAt = 0;
        ThreadIdentity thread;
    };
    /// The unread chunks that follow one another, and a copy of the first one's next bytes.
    struct Lane {
        std::map<std::uint64_t, Chunk> chunks;
        Bytes window;
        std::size_t windowPosition = 0;
        /// The first of them, once the window is filled.
        Chunk* current = nullptr;
        RecordDecoder decoder;
    };
    enum class Refill { Done, NothingYet, ChunkEnded };

    bool readAt(std::uint64_t offset, void* into, std::size_t size) const;
    void findNewChunks();
    bool peek(Lane& lane);
    static ByteView take(Lane& lane);
    bool findNextRecord(Lane& lane);
    Refill refill(Lane& lane);

    UniqueFd m_file;
    ProcessHeader m_header{};
    Positions m_resumeFrom;
    std::vector<bool> m_known;
    std::map<std::uint64_t, Lane> m_lanes;
    /// Sequence and index.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> m_spent;
    std::uint64_t m_damagedChunks = 0;
};

}  // namespace lanescope::spool
