#pragma once

// What a recorder uses to store records from inside someone else's program.
//
// The process's file is made at its first record, and a forked child makes its own. Nothing is ever
// destroyed, because programs make GPU calls until their last static destructor. Nothing here changes errno.

#include <cerrno>
#include <cstring>
#include <ctime>
#include <string>

#include "capture/spool/codec.h"
#include "capture/spool/control.h"
#include "capture/spool/records.h"
#include "capture/spool/writer.h"

namespace lanescope::spool {

class ErrnoGuard {
public:
    ErrnoGuard() = default;
    ErrnoGuard(const ErrnoGuard&) = delete;
    ErrnoGuard& operator=(const ErrnoGuard&) = delete;
    ~ErrnoGuard() { errno = m_saved; }

private:
    int m_saved = errno;
};

/// The capture's clock. It is the one that AMD's driver stamps device work with.
inline Time now() {
    timespec time;
    ::clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec * Time{1'000'000'000} + time.tv_nsec;
}

struct Recording {
    std::string folder;
    Settings settings;
    std::unique_ptr<Control> control;
};

/// Null unless a collector started this program.
const Recording* recording();

[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadWriter threadWriter;

std::byte* reserveInNewChunk(std::size_t bodySize);

/// Where to put a record's body, or null if the record is dropped. Store nothing else before commit().
inline std::byte* reserve(std::size_t bodySize) {
    if (std::byte* body = threadWriter.tryReserve(bodySize)) [[likely]] {
        return body;
    }
    return reserveInNewChunk(bodySize);
}

inline void commit(RecordType type, Time time, std::size_t bodySize) {
    threadWriter.commit(type, time, bodySize);
}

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

bool storeBytes(RecordType type, ByteView body);

/// Stores a record of the slow paths. Other threads may use what it defines once this has returned true, in
/// records whose time they take afterwards.
template <HasMembers Record>
bool store(const Record& record) {
    return storeBytes(Record::kType, encode(record));
}

}  // namespace lanescope::spool
