#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/trace/event.h"

namespace lanescope {

/// Percentiles are by nearest rank. All is 0 if there were no durations.
struct Spread {
    std::uint64_t count = 0;
    Time total = 0;
    Time min = 0;
    Time median = 0;
    Time p90 = 0;
    Time p99 = 0;
    Time max = 0;
};

/// The durations of one name: each of them while they are few, and then counts of rounded ones.
class DurationSample {
public:
    /// A duration, and how often it occurred.
    using Tally = std::vector<std::pair<Time, std::uint64_t>>;

    /// `room` is how many may be kept exactly.
    explicit DurationSample(std::size_t room) : m_room(room) {}

    void add(Time duration);
    bool isExact() const { return m_rounded.empty(); }
    /// By rising duration.
    Tally tally() const;
    Spread spread() const { return spreadOf(tally()); }
    /// The same, for those who have the tally already.
    Spread spreadOf(const Tally& tally) const;

private:
    std::size_t m_room;
    /// Without the percentiles.
    Spread m_sums;
    std::vector<Time> m_exact;
    std::unordered_map<Time, std::uint64_t> m_rounded;
};

}  // namespace lanescope
