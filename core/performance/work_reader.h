#pragma once

// Joins device work to its calls and launches, which lie anywhere in a trace. All three are sorted by their
// correlation, on disk if need be, so memory does not grow with the trace.

#include <functional>
#include <mutex>

#include "core/base/progress.h"
#include "core/performance/range_times.h"
#include "core/performance/work.h"
#include "core/trace/external_sorter.h"
#include "core/trace/trace.h"

namespace lanescope {

/// So many events pass between two reports of progress.
inline constexpr std::uint64_t kEventsPerReport = 4096;

/// All of it throws Cancelled, or Error if a temporary file cannot be written.
class WorkReader {
public:
    /// It reads the work in `range`, and around that as far as each device's previous and next work.
    /// `progress` spans the preparations and forEachWork(), and is told by one thread at a time.
    WorkReader(const Trace& trace, TimeRange range, Progress progress);

    /// Each of these must run once, on any thread.
    std::vector<std::function<void()>> preparations();

    /// From the first start to the last end of the timed work in range; no length if there is none.
    TimeRange activeRange() const { return m_active.clippedTo(m_range); }
    /// From the first start of a kernel that was read to the last.
    TimeRange kernelRange() const { return m_kernelRange; }

    /// Once, after the preparations. The order is not that of time.
    void forEachWork(const std::function<void(const Work&)>& visit);

    // These two are complete after forEachWork().
    ExternalSorter<HostBlock>& blocks() { return m_blocks; }
    RangeMeter& ranges() { return m_ranges; }

private:
    struct Call {
        std::uint64_t correlation;
        Cause cause;
        TrackId process;
        std::array<HostMemory, 2> sides;
        bool isBlock;

        bool operator<(const Call& other) const {
            return std::tie(correlation, cause.start) < std::tie(other.correlation, other.cause.start);
        }
    };

    /// Those of a kernel's launch and its event meet by this.
    struct Key {
        std::uint64_t correlation;
        std::uint32_t part;

        friend auto operator<=>(const Key&, const Key&) = default;
    };

    struct Shape {
        Key key;
        KernelId kernel;
        std::uint32_t groupSize;
        std::uint32_t dynamicLds;
        std::uint64_t groups;

        bool operator<(const Shape& other) const { return key < other.key; }
    };

    /// What the device's own record says.
    struct Record {
        Event event;
        EventId id;
        Time queued;
        Time submitted;
        std::uint32_t needs;
        HostMemory hostMemory;

        Key key() const { return {event.correlation, event.part}; }
        bool operator<(const Record& other) const { return key() < other.key(); }
    };

    void findBounds();
    /// For each event that a preparation reads. `own` is its count of them.
    void countRead(std::uint64_t& own);
    void readDevices();
    void readHost();
    void readLaunches();
    void addCause(const Call& call, Work& work);

    const Trace& m_trace;
    TimeRange m_range;
    Progress m_progress;
    std::mutex m_readMutex;
    /// The calls and the work that the preparations have read, and about how many there are.
    std::uint64_t m_read = 0;
    double m_toRead = 0;
    std::vector<TrackId> m_workTracks;
    /// What is read of the devices, and of the host.
    TimeRange m_workRange;
    TimeRange m_callRange;
    TimeRange m_active{kMaxTime, kMinTime};
    TimeRange m_kernelRange{kMaxTime, kMinTime};
    ExternalSorter<Record> m_records;
    std::vector<KernelNeeds> m_needs{1};
    ExternalSorter<Call> m_calls;
    ExternalSorter<Shape> m_shapes;
    ExternalSorter<HostBlock> m_blocks;
    RangeMeter m_ranges;
};

}  // namespace lanescope
