#pragma once

#include <set>
#include <vector>

#include "capture/guest/memory_map.h"
#include "capture/guest/scanner.h"
#include "core/base/bytes.h"

namespace lanescope::guest {

/// Follows pointers: every word that falls within an allocation is taken for one.
class Reach {
public:
    /// It borrows `known`.
    explicit Reach(const Regions& known);

    void add(const spool::DumpedRegion& region);
    /// Looks at a word every `step` bytes.
    void scan(ByteView bytes, std::size_t step);

    /// Where a pointer would lie.
    AddressRange addresses() const { return {m_lowest, m_span}; }
    /// The offsets of the first few that were found.
    std::set<std::uint64_t> pointersInto(const spool::DumpedRegion& region) const;

    /// It grows as more is scanned.
    std::vector<spool::DumpedRegion>& regions() { return m_regions; }

private:
    void addWithNeighbours(const Region& region);

    const Regions& m_known;
    std::uint64_t m_lowest = 0;
    std::uint64_t m_span = 0;
    std::set<std::uint64_t> m_seen;
    /// By region.
    std::map<std::uint64_t, std::set<std::uint64_t>> m_pointers;
    std::vector<spool::DumpedRegion> m_regions;
};

}  // namespace lanescope::guest
