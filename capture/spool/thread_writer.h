#pragma once

#include <atomic>

#include "capture/spool/record_coding.h"
#include "capture/spool/writer.h"

namespace lanescope::spool {

/// Appends one thread's records to its chunk. It has no destructor, so that it can be a thread's variable
/// that costs nothing to reach: call leave().
class ThreadWriter {
public:
    /// Where to put a record's body, or null if that takes reserve(). Otherwise commit() is due.
    std::byte* tryReserve(std::size_t bodySize) {
        if (m_busy) return nullptr;
        setBusy(true);
        if (fits(bodySize)) return m_next + sizeof(RecordHeader);
        setBusy(false);
        return nullptr;
    }

    /// Makes room if need be. Null if the record has to be dropped, which is counted.
    std::byte* reserve(ProcessSpool& spool, std::size_t bodySize);

    /// Publishes the reserved record. Its body may have come out smaller.
    void commit(RecordType type, std::int64_t time, std::size_t bodySize, Slot slot);
    void commit(RecordType type, std::int64_t time, std::size_t bodySize) {
        commit(type, time, bodySize, slotOf(type));
    }

    /// A quicker way for a record that has a precedent; false if it has none, or no room is ready.
    /// `giveWords` is handed a function to call with each 8 bytes of the body. Then `giveTime` is called.
    [[gnu::always_inline]] bool tryStoreShort(RecordType type, std::size_t bodySize, Slot slot,
                                              auto giveWords, auto giveTime) {
        if (!tryReserve(bodySize)) return false;
        Precedent* const precedent = precedentFor(type, bodySize, slot);
        if (!precedent) [[unlikely]] {
            setBusy(false);
            return false;
        }
        Shortener shortener(m_next, *precedent);
        giveWords([&](std::uint64_t word) __attribute__((always_inline)) { shortener.add(word); });
        finish(shortener, slot, giveTime());
        return true;
    }

    std::int64_t lastTime() const { return m_lastTime; }
    /// Whether a signal handler has come between reserve() and commit().
    bool isBusy() const { return m_busy; }
    /// The thread's name, if it has stored records and is not called what they say.
    const char* takeNewName();

    /// For the thread's end. Another thread may go on where it stopped.
    void leave(ProcessSpool& spool);

private:
    void setBusy(bool busy) {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        m_busy = busy;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    bool fits(std::size_t bodySize) const {
        return sizeof(RecordHeader) + padded(bodySize) <= static_cast<std::size_t>(m_end - m_next);
    }
    std::byte* start() const { return reinterpret_cast<std::byte*>(m_chunk.header); }
    std::size_t used() const { return static_cast<std::size_t>(m_next - start()); }

    void publish(std::byte* end, std::int64_t time) {
        m_next = end;
        m_lastTime = time;
        std::atomic_ref(m_chunk.header->progress)
            .store(static_cast<std::uint32_t>(end - start()), std::memory_order_release);
        setBusy(false);
    }

    Precedent* precedentFor(RecordType type, std::size_t bodySize, Slot slot) const {
        if (!m_precedents) return nullptr;
        Precedent& precedent = (*m_precedents)[slot];
        return precedent.shape == Precedent::shapeOf(type, bodySize) ? &precedent : nullptr;
    }

    [[gnu::always_inline]] void finish(const Shortener& shortener, Slot slot, std::int64_t time) {
        const auto step = static_cast<std::uint64_t>(time - m_lastTime);
        if (step > kLongestStep) [[unlikely]] {
            return commitPrecedent(slot, time);
        }
        publish(shortener.finish(slot, step), time);
    }

    void commitPrecedent(Slot slot, std::int64_t time);
    void commitWhole(RecordType type, std::int64_t time, std::size_t bodySize, Slot slot);
    bool makeRoom(ProcessSpool& spool, std::size_t bodySize);
    void takeOverChunk(ProcessSpool& spool);
    bool changeChunk(ProcessSpool& spool);
    void preparePages(const ProcessSpool& spool, std::size_t bodySize);

    std::byte* m_next = nullptr;
    /// Where the pages that are ready end.
    std::byte* m_end = nullptr;
    ProcessSpool::Chunk m_chunk;
    /// Null until the thread has filled a page.
    Precedents* m_precedents = nullptr;
    std::int64_t m_lastTime = 0;
    std::uint64_t m_lane = 0;
    ThreadLabel m_label{};
    /// How many bytes of pages to prepare next. It is 0 while the thread is not counted as a writer.
    std::uint32_t m_stride = 0;
    std::uint16_t m_dropsUntilRetry = 0;
    bool m_busy = false;
};

}  // namespace lanescope::spool
