#pragma once

// The memory that one process holds, as of the record that is being read.

#include <map>

#include "capture/collector/tracks.h"

namespace lanescope::collector {

class AllocationMap {
public:
    AllocationMap(Sink& sink, const Tracks& tracks) : m_sink(&sink), m_tracks(&tracks) {}

    // As ProcessDecoder's: false if the record is malformed.
    bool take(const spool::AllocationRecord& record, ByteView rest, Time time);
    bool take(const spool::ReleaseRecord& record, Time time);
    /// Stores those that were held to the end.
    void finish();

    /// The region as the capture knows it, with its ordinal.
    Allocation describe(const spool::DumpedRegion& region) const;
    /// Null unless it points into one.
    const Allocation* find(std::uint64_t pointer) const;
    /// Replaces `found` with each allocation that some word of `bytes` points into, and their parents, once.
    void findPointedInto(ByteView bytes, std::vector<Allocation>& found) const;
    CopyDirection directionOf(std::uint64_t destination, std::uint64_t source) const;

    auto members() { return std::tie(m_ranges, m_objects, m_lastOrdinal); }

private:
    struct Entry {
        Allocation allocation;
        Time allocated = 0;

        auto members() {
            Allocation& it = allocation;
            return std::tie(it.address, it.size, it.kind, it.ordinal, it.name, it.parent, it.offset, it.image,
                            it.device, allocated);
        }
    };
    /// By address.
    using Entries = std::map<std::uint64_t, Entry>;

    static const Allocation* findIn(const Entries& entries, std::uint64_t pointer);
    /// Ends those that start in the range and are no younger than `time`.
    void release(Entries& entries, std::uint64_t address, std::uint64_t size, Time time);

    Sink* m_sink;
    const Tracks* m_tracks;
    /// No two overlap.
    Entries m_ranges;
    /// Those that are named by a handle.
    Entries m_objects;
    std::uint64_t m_lastOrdinal = 0;
};

}  // namespace lanescope::collector
