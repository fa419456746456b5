#pragma once

#include <cstdint>
#include <vector>

#include "core/trace/event.h"

namespace lanescope {

/// Sums over the events of one kind and name. Sums stop at their type's maximum.
struct NameTotals {
    EventKind kind = EventKind::Other;
    StringId name = StringId::Empty;
    /// With the untimed ones, which add to none of the three times.
    std::uint64_t count = 0;
    std::uint64_t untimed = 0;
    std::uint64_t failed = 0;
    std::uint64_t bytes = 0;
    Time total = 0;
    Time min = 0;
    Time max = 0;

    void add(const Event& event);
    friend bool operator==(const NameTotals&, const NameTotals&) = default;
};

/// What a trace knows of itself without reading an event.
struct Totals {
    /// Ordered by kind, then StringId. A launch with no kernel event counts as an untimed kernel.
    std::vector<NameTotals> byName;
    /// From the first start to the last end of the timed events, pauses aside; {0, 0} if there are none.
    TimeRange span{0, 0};
    /// The length of the union of all timed device work.
    Time busy = 0;
};

}  // namespace lanescope
