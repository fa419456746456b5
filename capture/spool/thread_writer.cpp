#include "capture/spool/thread_writer.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "capture/spool/undisturbed.h"

namespace lanescope::spool {
namespace {

/// Looking for room takes system calls, which a program should not pay for at every record.
constexpr std::uint16_t kDropsBetweenRetries = 256;
/// Preparing more at once would hold one call up for long.
constexpr std::uint32_t kLongestStride = 64U << 10;
/// Beyond this many, each keeps only a page or two of its chunk in memory.
constexpr std::uint32_t kManyWriters = 64;
constexpr std::size_t kThreadChangeSize = sizeof(RecordHeader) + sizeof(ThreadLabel);

std::size_t pageSize() {
    return static_cast<std::size_t>(::getpagesize());
}

}  // namespace

std::byte* ThreadWriter::reserve(ProcessSpool& spool, std::size_t bodySize) {
    if (std::byte* body = tryReserve(bodySize)) return body;
    if (m_dropsUntilRetry > 0) {
        --m_dropsUntilRetry;
    } else if (!m_busy && sizeof(RecordHeader) + bodySize <= kMaxRecordSize) {
        const Undisturbed undisturbed;
        if (makeRoom(spool, bodySize)) return tryReserve(bodySize);
        m_dropsUntilRetry = kDropsBetweenRetries;
    }
    spool.countDrop();
    return nullptr;
}

bool ThreadWriter::makeRoom(ProcessSpool& spool, std::size_t bodySize) {
    if (m_stride == 0) {
        m_stride = static_cast<std::uint32_t>(pageSize());
        const std::uint64_t serial = spool.addWriter();
        // A thread can come back after it has left, when a late destructor makes a call.
        if (m_label.serial == 0) m_label = {serial, static_cast<std::uint32_t>(::gettid())};
        ::prctl(PR_GET_NAME, m_label.name);
        takeOverChunk(spool);
    } else {
        m_stride = std::min(2 * m_stride, kLongestStride);
    }
    const bool hasRoom = m_chunk.header && used() + sizeof(RecordHeader) + padded(bodySize) <= kChunkSize;
    if (!hasRoom && !changeChunk(spool)) return false;
    preparePages(spool, bodySize);
    return true;
}

void ThreadWriter::takeOverChunk(ProcessSpool& spool) {
    m_chunk = spool.takeParked();
    if (!m_chunk.header) return;
    m_lane = m_chunk.lane;
    m_next = start() + m_chunk.parkedAt;
    storeWord(m_next + sizeof(RecordHeader), m_label);
    commitWhole(kThreadChange, 0, sizeof m_label, kNoSlot);
    m_end = m_next;
}

bool ThreadWriter::changeChunk(ProcessSpool& spool) {
    if (m_chunk.header) ProcessSpool::close(m_chunk);
    ThreadLabel label = m_label;
    ::prctl(PR_GET_NAME, label.name);
    m_chunk = spool.acquire(m_lane, label);
    m_next = m_end = m_chunk.header ? start() + sizeof(ChunkHeader) : nullptr;
    if (!m_chunk.header) return false;
    m_lane = m_chunk.lane;
    if (m_precedents) {
        for (Precedent& precedent : *m_precedents) precedent.shape = 0;
    }
    return true;
}

void ThreadWriter::preparePages(const ProcessSpool& spool, std::size_t bodySize) {
    const std::size_t page = pageSize();
    if (!m_precedents && m_stride > page) m_precedents = new (std::nothrow) Precedents{};

    const bool isResident = m_chunk.index < kResidentChunks;
    const bool isThrifty = !isResident && spool.writers() > kManyWriters;
    const std::size_t first = used() / page * page;
    // They stay in the file. The first holds the header.
    if (isThrifty && first > page) ::madvise(start() + page, first - page, MADV_DONTNEED);

    const std::size_t needed = used() + sizeof(RecordHeader) + padded(bodySize) + page - 1;
    const std::size_t end =
        std::min<std::size_t>(std::max(needed / page * page, first + (isThrifty ? 0 : m_stride)), kChunkSize);
    m_end = start() + end;
#ifdef MADV_POPULATE_WRITE
    // One call costs less than a fault for each page. An older kernel refuses it, which does no harm.
    if (m_chunk.isNewlyMapped && end - first > 2 * page)
        ::madvise(start() + first, end - first, MADV_POPULATE_WRITE);
#endif
}

void ThreadWriter::commit(RecordType type, std::int64_t time, std::size_t bodySize, Slot slot) {
    Precedent* const precedent = precedentFor(type, bodySize, slot);
    if (!precedent) return commitWhole(type, time, bodySize, slot);
    const std::byte* const body = m_next + sizeof(RecordHeader);
    Shortener shortener(m_next, *precedent);
    for (std::size_t at = 0; at < bodySize; at += 8) shortener.add(loadWord<std::uint64_t>(body + at));
    finish(shortener, slot, time);
}

/// For a record whose time turned out not to fit a short form.
void ThreadWriter::commitPrecedent(Slot slot, std::int64_t time) {
    const Precedent& precedent = (*m_precedents)[slot];
    std::copy_n(precedent.body.begin(), padded(precedent.bodySize()), m_next + sizeof(RecordHeader));
    commitWhole(precedent.type(), time, precedent.bodySize(), slot);
}

void ThreadWriter::commitWhole(RecordType type, std::int64_t time, std::size_t bodySize, Slot slot) {
    if (m_precedents && slot != kNoSlot && bodySize <= Precedent::kMaxSize) {
        Precedent& precedent = (*m_precedents)[slot];
        precedent.shape = Precedent::shapeOf(type, bodySize);
        std::copy_n(m_next + sizeof(RecordHeader), padded(bodySize), precedent.body.begin());
    } else {
        slot = kNoSlot;
    }
    const auto size = static_cast<std::uint32_t>(sizeof(RecordHeader) + bodySize);
    storeWord(m_next, RecordHeader{type, slot, size, time});
    publish(m_next + padded(size), time);
}

const char* ThreadWriter::takeNewName() {
    if (m_label.serial == 0) return nullptr;
    const ThreadLabel old = m_label;
    ::prctl(PR_GET_NAME, m_label.name);
    return std::strcmp(old.name, m_label.name) != 0 ? m_label.name : nullptr;
}

void ThreadWriter::leave(ProcessSpool& spool) {
    if (m_stride == 0) return;
    const Undisturbed undisturbed;
    spool.removeWriter();
    if (m_chunk.header) {
        m_chunk.parkedAt = static_cast<std::uint32_t>(used());
        if (used() + kThreadChangeSize > kChunkSize || !spool.park(m_chunk)) ProcessSpool::close(m_chunk);
    }
    delete m_precedents;
    const ThreadLabel label = m_label;
    *this = {};
    m_label = label;
}

}  // namespace lanescope::spool
