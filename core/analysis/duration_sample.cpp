#include "core/analysis/duration_sample.h"

#include <algorithm>
#include <bit>

namespace lanescope {
namespace {

/// The middle of the durations that share the first nine bits of this one, which is within 0.2% of it.
Time rounded(Time duration) {
    constexpr int kKeptBits = 9;
    const int dropped = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(duration))) - kKeptBits;
    return dropped <= 0 ? duration : (duration >> dropped << dropped) | Time{1} << (dropped - 1);
}

}  // namespace

void DurationSample::add(Time duration) {
    if (isExact() && m_exact.size() < m_room) {
        m_exact.push_back(duration);
        return;
    }
    for (const Time earlier : std::exchange(m_exact, {})) ++m_rounded[rounded(earlier)];
    ++m_rounded[rounded(duration)];
}

DurationSample::Tally DurationSample::tally() const {
    Tally tally(m_rounded.begin(), m_rounded.end());
    for (const Time duration : m_exact) tally.emplace_back(duration, 1);
    std::ranges::sort(tally, {}, &Tally::value_type::first);
    return tally;
}

}  // namespace lanescope
