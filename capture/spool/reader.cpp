#include "capture/spool/reader.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>
#include <queue>

#include "core/base/error.h"
#include "core/trace/event.h"

namespace lanescope::spool {
namespace {

constexpr std::size_t kWindowSize = 32U << 10;
/// No honest record is this far ahead of the reader's clock, and waiting for it would stall its thread.
constexpr std::int64_t kImplausiblyLate = 60'000'000'000;

template <std::size_t Size>
std::string textOf(const char (&field)[Size]) {
    return {field, ::strnlen(field, Size)};
}

ThreadIdentity identityOf(const ThreadLabel& label) {
    return {label.serial, label.id, textOf(label.name)};
}

}  // namespace

ProcessReader::ProcessReader(const std::filesystem::path& path, Positions positions)
    : m_file(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)),
      m_resumeFrom(std::move(positions)),
      m_known(kMaxChunks) {
    if (!readAt(0, &m_header, sizeof m_header) || m_header.magic != kMagic) {
        throw Error("'" + path.string() + "' is not a spool file of this release.");
    }
    findNewChunks();
    m_resumeFrom.clear();
}

std::string ProcessReader::name() const {
    return textOf(m_header.name);
}

bool ProcessReader::writerIsGone() const {
    return ::flock(m_file.get(), LOCK_EX | LOCK_NB) == 0;
}

bool ProcessReader::writerIsGone(const std::filesystem::path& path) {
    const UniqueFd file(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    return !file || ::flock(file.get(), LOCK_EX | LOCK_NB) == 0;
}

bool ProcessReader::readAt(std::uint64_t offset, void* into, std::size_t size) const {
    return ::pread(m_file.get(), into, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

void ProcessReader::findNewChunks() {
    if (!readAt(0, &m_header, sizeof m_header)) return;
    std::vector<ChunkState> states(std::min(m_header.chunkCount, kMaxChunks));
    if (!readAt(kChunkStatesOffset, states.data(), states.size())) return;

    for (std::uint32_t index = 0; index < states.size(); ++index) {
        if (states[index] == ChunkState::Free || m_known[index]) continue;
        m_known[index] = true;
        ChunkHeader header{};
        if (readAt(chunkOffset(index), &header, sizeof header)) {
            const auto resumed = m_resumeFrom.find(header.sequence);
            Chunk chunk{index, sizeof header, resumed != m_resumeFrom.end() ? resumed->second : 0,
                        identityOf(header.thread)};
            Lane& lane = m_lanes[header.lane];
            lane.window.clear();
            lane.windowPosition = 0;
            if (lane.chunks.emplace(header.sequence, std::move(chunk)).second) continue;
        }
        ++m_damagedChunks;
    }
}

ProcessReader::Refill ProcessReader::refill(Lane& lane) {
    Chunk& chunk = lane.chunks.begin()->second;
    if (chunk.resumeAt >= kChunkSize) return Refill::ChunkEnded;
    const std::uint64_t base = chunkOffset(chunk.index);
    const auto damaged = [&] {
        ++m_damagedChunks;
        return Refill::ChunkEnded;
    };

    // A copy by the kernel need not be atomic, so a value counts once it has been seen twice.
    std::uint32_t progress = 0;
    std::uint32_t again = 0;
    if (!readAt(base, &again, sizeof again)) return damaged();
    do {
        progress = again;
        if (!readAt(base, &again, sizeof again)) return damaged();
    } while (again > progress);

    const std::uint32_t end = again & ~kChunkClosed;
    if (end > kChunkSize) return damaged();
    if (chunk.position >= end) {
        return (again & kChunkClosed) != 0 || lane.chunks.size() > 1 ? Refill::ChunkEnded
                                                                     : Refill::NothingYet;
    }
    lane.windowPosition = 0;
    lane.current = &chunk;
    if (chunk.position == sizeof(ChunkHeader)) lane.decoder.startChunk();
    for (const std::size_t limit : {kWindowSize, kMaxRecordSize}) {
        lane.window.resize(std::min<std::size_t>(end - chunk.position, limit));
        if (!readAt(base + chunk.position, lane.window.data(), lane.window.size())) break;
        if (lane.decoder.peek(lane.window)) return Refill::Done;
    }
    return damaged();
}

bool ProcessReader::peek(Lane& lane) {
    if (lane.decoder.peek(ByteView(lane.window).subspan(lane.windowPosition))) return true;
    while (!lane.chunks.empty()) {
        const Refill result = refill(lane);
        if (result == Refill::Done) return true;
        if (result == Refill::NothingYet) break;
        m_spent.emplace_back(lane.chunks.begin()->first, lane.chunks.begin()->second.index);
        lane.chunks.erase(lane.chunks.begin());
    }
    lane.window = Bytes();
    lane.windowPosition = 0;
    return false;
}

ByteView ProcessReader::take(Lane& lane) {
    const ByteView body = lane.decoder.take(&lane.window[lane.windowPosition]);
    lane.windowPosition += lane.decoder.storedSize();
    lane.current->position += lane.decoder.storedSize();
    return body;
}

bool ProcessReader::findNextRecord(Lane& lane) {
    while (peek(lane)) {
        Chunk& chunk = *lane.current;
        const bool changesThread = lane.decoder.type() == kThreadChange;
        if (!changesThread && chunk.position >= chunk.resumeAt) return true;
        const ByteView body = take(lane);
        if (changesThread && body.size() == sizeof(ThreadLabel))
            chunk.thread = identityOf(loadWord<ThreadLabel>(body.data()));
    }
    return false;
}

bool ProcessReader::read(std::int64_t horizon, std::size_t byteBudget,
                         const std::function<void(const Record&)>& visit) {
    findNewChunks();
    const auto isDue = [&](Lane& lane) {
        if (!findNextRecord(lane)) return false;
        const std::int64_t time = lane.decoder.time();
        return time < horizon || time - horizon > kImplausiblyLate || horizon >= kMaxTime;
    };
    const auto isLater = [](const Lane* a, const Lane* b) { return a->decoder.time() > b->decoder.time(); };
    std::priority_queue<Lane*, std::vector<Lane*>, decltype(isLater)> waiting(isLater);
    for (auto& [id, lane] : m_lanes) {
        if (isDue(lane)) waiting.push(&lane);
    }

    std::size_t bytesRead = 0;
    while (!waiting.empty() && bytesRead < byteBudget) {
        Lane& lane = *waiting.top();
        waiting.pop();
        bool more = true;
        do {
            const ByteView body = take(lane);
            bytesRead += sizeof(RecordHeader) + body.size();
            visit({lane.decoder.type(), lane.decoder.time(), body, lane.current->thread});
            more = isDue(lane);
        } while (more && bytesRead < byteBudget && (waiting.empty() || !isLater(&lane, waiting.top())));
        if (more) waiting.push(&lane);
    }
    std::erase_if(m_lanes, [](const auto& entry) { return entry.second.chunks.empty(); });
    return waiting.empty();
}

ProcessReader::Positions ProcessReader::positions() const {
    Positions result;
    for (const auto& [sequence, index] : m_spent) result[sequence] = kChunkSize;
    for (const auto& [id, lane] : m_lanes) {
        for (const auto& [sequence, chunk] : lane.chunks) {
            const std::uint32_t position = std::max(chunk.position, chunk.resumeAt);
            if (position > sizeof(ChunkHeader)) result[sequence] = position;
        }
    }
    return result;
}

void ProcessReader::recycle() {
    for (const auto& [sequence, index] : m_spent) {
        constexpr ChunkState kFree = ChunkState::Free;
        const auto offset = static_cast<off_t>(kChunkStatesOffset + index);
        if (::pwrite(m_file.get(), &kFree, sizeof kFree, offset) == sizeof kFree) m_known[index] = false;
    }
    m_spent.clear();
}

}  // namespace lanescope::spool
