#pragma once

// Counts the Activity records that are due and that have come, stream by stream.
//
// The runtime reports finished work on a thread of its own, a little after it has woken the program. A
// program that dies in that moment would leave its last kernels untimed, so a synchronisation waits for their
// records.

#include <cstdint>
#include <vector>

#include "core/trace/event.h"

namespace lanescope::hip {

/// Names a pair of counts. It is small, so that it fits into the id that a record quotes.
enum class Backlog : std::uint8_t {
    /// For work on no known stream, and on streams that found the others taken.
    Shared = 0,
    /// For work that is left out.
    None = UINT8_MAX,
};

/// These two need registryMutex().
Backlog takeBacklog(int device);
void returnBacklog(Backlog backlog);

void noteDue(Backlog backlog, std::uint32_t count);
void noteArrived(Backlog backlog);
void clearBacklogs();

bool isRecordDue(Backlog backlog);
bool isAnyRecordDue();
std::uint64_t arrivedRecords();

/// The records that are due at one moment.
class DueRecords {
public:
    void add(Backlog backlog);
    void addDevice(int device);
    void addAll();

    /// False if none came for as long as `patience`.
    bool await(Time patience) const;

private:
    std::vector<std::pair<Backlog, std::uint64_t>> m_counts;
};

}  // namespace lanescope::hip
