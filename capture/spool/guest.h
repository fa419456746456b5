#pragma once

// What a recorder uses to store records from inside someone else's program.
//
// The process's file is made at its first record, and a forked child makes its own. Nothing is ever
// destroyed, because programs make GPU calls until their last static destructor. Nothing here changes errno.

#include <algorithm>
#include <cstring>
#include <string>

#include "capture/spool/clock.h"
#include "capture/spool/codec.h"
#include "capture/spool/control.h"
#include "capture/spool/records.h"
#include "capture/spool/thread_writer.h"
#include "capture/spool/undisturbed.h"

namespace lanescope::spool {

struct Recording {
    std::string folder;
    Settings settings;
    std::unique_ptr<Control> control;
};

/// Null unless a collector started this program.
const Recording* recording();

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadWriter threadWriter;

/// Where to put a record's body, or null if the record is dropped. It need not be aligned. commit() is
/// due, and until then the thread's other records, such as those of a signal handler, are dropped.
std::byte* reserve(std::size_t bodySize);
void commit(RecordType type, Time time, std::size_t bodySize);

/// Stores a record of plain data. False if it was dropped.
template <class Record>
bool store(const Record& record, Time time, std::string_view tail = {}) {
    static_assert(std::is_trivially_copyable_v<Record>);
    std::byte* body = reserve(sizeof record + tail.size());
    if (!body) return false;
    std::memcpy(body, &record, sizeof record);
    if (!tail.empty()) std::memcpy(body + sizeof record, tail.data(), tail.size());
    commit(Record::kType, time, sizeof record + tail.size());
    return true;
}

/// For the records of calls, which matter most. See ThreadWriter::tryStoreShort(). False if it was dropped.
[[gnu::always_inline]] inline bool storeWords(RecordType type, std::size_t bodySize, Slot slot,
                                              auto giveWords, auto giveTime) {
    if (threadWriter.tryStoreShort(type, bodySize, slot, giveWords, giveTime)) [[likely]] {
        return true;
    }
    std::byte* next = reserve(bodySize);
    if (!next) return false;
    giveWords([&](std::uint64_t word) { storeWord(std::exchange(next, next + 8), word); });
    threadWriter.commit(type, giveTime(), bodySize, slot);
    return true;
}

/// No earlier than any record of the slow paths that has been stored.
extern constinit std::atomic<Time> lastDefinitionTime;

/// For a record whose time is of no interest, this spares reading the clock.
inline Time timeAfterDefinitions() {
    return std::max(threadWriter.lastTime(), lastDefinitionTime.load(std::memory_order_relaxed));
}

/// Whether this process has a file in the spool.
bool hasStoredRecords();
/// Does nothing unless this thread has stored records, and has another name since.
void storeNewThreadName();

bool storeBytes(RecordType type, ByteView body);

/// Stores a record of the slow paths. Other threads may use what it defines once this has returned true, in
/// records whose time they take afterwards.
template <HasMembers Record>
bool store(const Record& record) {
    return storeBytes(Record::kType, encode(record));
}

}  // namespace lanescope::spool
