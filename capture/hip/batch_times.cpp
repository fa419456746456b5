#include "capture/hip/batch_times.h"

#include <utility>

namespace lanescope::hip {
namespace {

struct Fetches {
    DispatchTime last;
    DispatchTime beforeLast;
    /// The latest that was followed by an earlier time.
    DispatchTime outOfTurn;
    /// The name of the kernel whose times the next record has, or 0; and its batch.
    std::uint64_t waitingName = 0;
    std::uint64_t waitingBatch = 0;
};

constinit thread_local Fetches fetches;

}  // namespace

void noteFetched(DispatchTime time) {
    if (time.start < fetches.last.start) fetches.outOfTurn = fetches.last;
    fetches.beforeLast = std::exchange(fetches.last, time);
}

void mendBatchTimes(RuntimeRecord record, void (*store)(const RuntimeRecord&)) {
    const DispatchTime reported{record.begin, record.end};
    const std::uint64_t waitingName = std::exchange(fetches.waitingName, 0);
    if (waitingName != 0 && fetches.waitingBatch == record.correlation) {
        RuntimeRecord earlier = record;
        earlier.bytes = waitingName;
        store(earlier);
    } else if (reported != fetches.outOfTurn || reported.start <= fetches.last.start) {
        return store(record);
    }

    if (reported == fetches.beforeLast) {
        record.begin = fetches.last.start;
        record.end = fetches.last.end;
        return store(record);
    }
    fetches.waitingName = record.bytes;
    fetches.waitingBatch = record.correlation;
}

}  // namespace lanescope::hip
