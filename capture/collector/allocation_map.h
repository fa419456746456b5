#pragma once

// The memory that one process holds, as of the record that is being read.

#include <map>

#include "capture/collector/sink.h"
#include "capture/spool/records.h"

namespace lanescope::collector {

class AllocationMap {
public:
    explicit AllocationMap(Sink& sink) : m_sink(&sink) {}

    void setProcess(TrackId process) { m_process = process; }
    void add(const spool::AllocationRecord& record, std::string name, Time time);
    /// Ends those that start in the range and are no younger than `time`.
    void release(std::uint64_t address, std::uint64_t size, Time time);
    /// Stores those that were held to the end.
    void finish();

    /// The region as the capture knows it, with its ordinal.
    Allocation describe(const spool::DumpedRegion& region) const;
    /// Each allocation that some word of `bytes` points into, once.
    std::vector<Allocation> pointedInto(ByteView bytes) const;
    CopyDirection directionOf(std::uint64_t destination, std::uint64_t source) const;

    auto members() { return std::tie(m_process, m_live, m_lastOrdinal); }

private:
    struct Entry {
        Allocation allocation;
        Time allocated = 0;

        auto members() {
            Allocation& it = allocation;
            return std::tie(it.address, it.size, it.kind, it.ordinal, it.name, allocated);
        }
    };

    const Allocation* find(std::uint64_t pointer) const;

    Sink* m_sink;
    TrackId m_process{};
    /// By address. No two overlap.
    std::map<std::uint64_t, Entry> m_live;
    std::uint64_t m_lastOrdinal = 0;
};

}  // namespace lanescope::collector
