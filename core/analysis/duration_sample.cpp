#include "core/analysis/duration_sample.h"

#include <algorithm>
#include <bit>

#include "core/trace/saturating.h"

namespace lanescope {
namespace {

/// The middle of the durations that share the first nine bits of this one, which is within 0.2% of it.
Time rounded(Time duration) {
    constexpr int kKeptBits = 9;
    const int dropped = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(duration))) - kKeptBits;
    return dropped <= 0 ? duration : (duration >> dropped << dropped) | Time{1} << (dropped - 1);
}

Time percentile(const DurationSample::Tally& tally, std::uint64_t count, std::uint64_t percent) {
    const std::uint64_t rank = (count * percent + 99) / 100;
    std::uint64_t seen = 0;
    for (const auto& [duration, times] : tally) {
        seen += times;
        if (seen >= rank) return duration;
    }
    return 0;
}

}  // namespace

void DurationSample::add(Time duration) {
    m_sums.min = m_sums.count++ == 0 ? duration : std::min(m_sums.min, duration);
    m_sums.max = std::max(m_sums.max, duration);
    addTo(m_sums.total, duration);
    if (isExact() && m_exact.size() < m_room) {
        m_exact.push_back(duration);
        return;
    }
    for (const Time earlier : std::exchange(m_exact, {})) ++m_rounded[rounded(earlier)];
    ++m_rounded[rounded(duration)];
}

DurationSample::Tally DurationSample::tally() const {
    Tally tally(m_rounded.begin(), m_rounded.end());
    for (auto& [duration, times] : tally) duration = std::clamp(duration, m_sums.min, m_sums.max);
    for (const Time duration : m_exact) tally.emplace_back(duration, 1);
    std::ranges::sort(tally, {}, &Tally::value_type::first);
    return tally;
}

Spread DurationSample::spreadOf(const Tally& tally) const {
    Spread spread = m_sums;
    spread.median = percentile(tally, spread.count, 50);
    spread.p90 = percentile(tally, spread.count, 90);
    spread.p99 = percentile(tally, spread.count, 99);
    return spread;
}

}  // namespace lanescope
