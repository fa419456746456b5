#include "capture/spool/writer.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capture/spool/control.h"
#include "core/base/unique_fd.h"

namespace lanescope::spool {
namespace {

constexpr std::uint64_t kDiskReserve = 256U << 20;

bool preallocate(int fd, std::uint64_t offset, std::uint64_t size) {
    if (!fileSizeAllowed(offset + size)) return false;
    int error = EINTR;
    while (error == EINTR)
        error = ::posix_fallocate(fd, static_cast<off_t>(offset), static_cast<off_t>(size));
    return error == 0;
}

void* mapShared(int fd, std::uint64_t offset, std::size_t size) {
    void* address = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, static_cast<off_t>(offset));
    if (address == MAP_FAILED) return nullptr;
    ::madvise(address, size, MADV_DONTFORK);
    return address;
}

}  // namespace

bool fileSizeAllowed(std::uint64_t size) {
    rlimit limit{};
    return ::getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

bool diskCanSpare(const std::string& folder, std::uint64_t bytes) {
    struct statvfs disk{};
    return ::statvfs(folder.c_str(), &disk) == 0 && disk.f_bavail * disk.f_frsize >= bytes + kDiskReserve;
}

std::unique_ptr<ProcessSpool> ProcessSpool::create(const std::string& folder, std::uint32_t maxChunks) {
    // The collector sees the file only once it is whole and locked. Names sort by age.
    timespec time{};
    ::clock_gettime(CLOCK_BOOTTIME, &time);
    char stem[48];
    std::snprintf(stem, sizeof stem, "/%012ld.%09ld-XXXXXX", time.tv_sec, time.tv_nsec);
    std::string draft = folder + stem;
    const UniqueFd file(::mkostemp(draft.data(), O_CLOEXEC));
    if (!file) return nullptr;

    // The lock lasts as long as the mapping, which ends with the process or at exec.
    const bool ready = ::flock(file.get(), LOCK_SH) == 0 && preallocate(file.get(), 0, kFirstChunkOffset);
    auto* header = static_cast<ProcessHeader*>(ready ? mapShared(file.get(), 0, kFirstChunkOffset) : nullptr);
    if (header) {
        header->magic = kMagic;
        header->pid = static_cast<std::uint32_t>(::getpid());
        std::snprintf(header->name, sizeof header->name, "%s", program_invocation_short_name);
        const std::string path = folder + kProcessFolder + draft.substr(folder.size());
        std::unique_ptr<ProcessSpool> spool(new ProcessSpool(folder, path, header, maxChunks));
        if (::rename(draft.c_str(), path.c_str()) == 0) return spool;
    }
    ::unlink(draft.c_str());
    return nullptr;
}

ProcessSpool::ProcessSpool(std::string folder, std::string path, ProcessHeader* header,
                           std::uint32_t maxChunks)
    : m_folder(std::move(folder)), m_path(std::move(path)), m_header(header), m_maxChunks(maxChunks) {}

ProcessSpool::~ProcessSpool() {
    for (ChunkHeader* chunk : m_resident) {
        if (chunk) ::munmap(chunk, kChunkSize);
    }
    ::munmap(m_header, kFirstChunkOffset);
}

std::atomic_ref<ChunkState> ProcessSpool::state(std::uint32_t index) {
    return std::atomic_ref(reinterpret_cast<ChunkState*>(m_header)[kChunkStatesOffset + index]);
}

/// What a dead collector leaves is kept for recovery, but only an eighth as much, since nothing will free it.
bool ProcessSpool::mayGrowBacklog(std::uint32_t index) const {
    return diskCanSpare(m_path, kChunkSize) && (index < m_maxChunks / 8 || isCollectorAlive(m_folder));
}

ChunkHeader* ProcessSpool::map(std::uint32_t index) {
    const bool resident = index < kResidentChunks;
    if (resident && m_resident[index]) return m_resident[index];

    const UniqueFd file(::open(m_path.c_str(), O_RDWR | O_CLOEXEC));
    if (!file) return nullptr;
    if (index >= m_header->chunkCount) {
        if (!resident && !mayGrowBacklog(index)) return nullptr;
        if (!preallocate(file.get(), chunkOffset(index), kChunkSize)) return nullptr;
        std::atomic_ref(m_header->chunkCount).store(index + 1, std::memory_order_release);
    }
    auto* chunk = static_cast<ChunkHeader*>(mapShared(file.get(), chunkOffset(index), kChunkSize));
    if (resident) m_resident[index] = chunk;
    return chunk;
}

ProcessSpool::Chunk ProcessSpool::acquire(std::uint64_t lane, const ThreadLabel& thread) {
    const std::lock_guard lock(m_mutex);
    // The lowest free chunk is the one whose pages are most likely to be in memory already.
    const auto* states = reinterpret_cast<const char*>(m_header) + kChunkStatesOffset;
    const auto* free =
        static_cast<const char*>(std::memchr(states, static_cast<int>(ChunkState::Free), m_maxChunks));
    if (!free) return {};
    std::atomic_thread_fence(std::memory_order_acquire);
    const auto index = static_cast<std::uint32_t>(free - states);
    const bool wasMapped = index < kResidentChunks && m_resident[index];
    ChunkHeader* header = map(index);
    if (!header) return {};

    ++m_lastSequence;
    if (lane == 0) lane = m_lastSequence;
    *header = {.progress = sizeof(ChunkHeader), .sequence = m_lastSequence, .lane = lane, .thread = thread};
    state(index).store(ChunkState::InUse, std::memory_order_release);
    return {.header = header, .lane = lane, .index = index, .isNewlyMapped = !wasMapped};
}

bool ProcessSpool::park(const Chunk& chunk) {
    const std::lock_guard lock(m_mutex);
    if (m_parkedCount == m_parked.size()) return false;
    m_parked[m_parkedCount++] = chunk;
    return true;
}

ProcessSpool::Chunk ProcessSpool::takeParked() {
    const std::lock_guard lock(m_mutex);
    return m_parkedCount > 0 ? m_parked[--m_parkedCount] : Chunk();
}

void ProcessSpool::close(const Chunk& chunk) {
    std::atomic_ref(chunk.header->progress).fetch_or(kChunkClosed, std::memory_order_release);
    if (chunk.index >= kResidentChunks) ::munmap(chunk.header, kChunkSize);
}

}  // namespace lanescope::spool
