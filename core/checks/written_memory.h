#pragma once

// Which bytes of a program's device memory have been given a value so far. In doubt, a byte has.

#include <bitset>
#include <map>
#include <unordered_map>

#include "core/buffers/memory_sweep.h"

namespace lanescope::checks {

/// A set of offsets, which costs no more for a long stretch than for a short one.
class ByteSet {
public:
    void add(std::uint64_t begin, std::uint64_t end);
    void addAll();
    bool hasAny(std::uint64_t begin, std::uint64_t end) const;
    bool hasAll() const { return m_hasAll; }

private:
    static constexpr std::uint64_t kPageSize = 1 << 15;
    using Page = std::bitset<kPageSize>;

    void addStretch(std::uint64_t begin, std::uint64_t end);

    bool m_hasAll = false;
    /// What was added a page or more at a time: the start of each by its end. They do not touch.
    std::map<std::uint64_t, std::uint64_t> m_stretches;
    /// The rest.
    std::unordered_map<std::uint64_t, Page> m_pages;
};

class WrittenMemory {
public:
    /// A region's place among the bytes of its allocation. The set is null where all of them have values.
    struct View {
        ByteSet* bytes = nullptr;
        std::uint64_t offset = 0;
    };

    /// It borrows the sweep, and follows it.
    WrittenMemory(const Trace& trace, const MemorySweep& sweep);

    /// Why nothing is known, to follow "because". Empty if it is.
    const std::string& whyUnknown() const { return m_whyUnknown; }

    void add(const MemoryTransfer& transfer);
    /// For work whose stores were not seen.
    void addAllOf(TrackId process);
    View viewOf(TrackId process, const Allocation& region);

private:
    const MemorySweep& m_sweep;
    std::string m_whyUnknown;
    /// By their positions in the sweep.
    std::map<std::size_t, ByteSet> m_allocations;
    /// For each process, those before this position are written whole.
    std::map<TrackId, std::size_t> m_firstUnwritten;
};

}  // namespace lanescope::checks
