#include "capture/opencl/device_clock.h"

#include <algorithm>
#include <ctime>

#include "capture/spool/guest.h"

namespace lanescope::opencl {
namespace {

/// No two working clocks drift apart faster.
constexpr double kMaxRate = 1e-3;
/// What is left of the drift once the rate is known. An old reading counts for less by this much.
constexpr double kRateError = 2e-5;
/// Allows for coarse counters, and for drivers that convert between clocks themselves.
constexpr Time kSlack = 1'000'000;
constexpr Time kRatePeriod = 250'000'000;
constexpr Time kRateLifetime = 10'000'000'000;
/// Longer than any command lasts, and short enough that sums cannot overflow.
constexpr Time kMaxInterval = Time{1} << 56;

Time between(std::uint64_t from, std::uint64_t to) {
    return std::clamp(static_cast<Time>(to - from), -kMaxInterval, kMaxInterval);
}

Time fraction(Time interval, double factor) {
    return static_cast<Time>(static_cast<double>(interval) * factor);
}

bool hasQueuedTime(const DeviceTimes& raw) {
    return raw.queued != 0 && between(raw.queued, raw.started) >= 0;
}

/// Places all four, given that the device's clock read `device` at `host`. What is nearly possible is made
/// so.
std::optional<HostTimes> place(const DeviceTimes& raw, const HostBounds& bounds, std::uint64_t device,
                               Time host, double rate) {
    const auto scaled = [&](Time interval) { return interval + fraction(interval, rate); };
    const auto at = [&](std::uint64_t time) { return host + scaled(between(device, time)); };
    const Time life = bounds.seenFinished - bounds.callBegan;
    const Time tolerance = kSlack + fraction(life, kMaxRate);
    const Time start = at(raw.started);
    const Time duration = scaled(between(raw.started, raw.ended));
    if (start < bounds.callBegan - tolerance || start + duration > bounds.seenFinished + tolerance)
        return std::nullopt;

    const Time length = std::min(duration, life);
    HostTimes result;
    result.started = std::clamp(start, bounds.callBegan, bounds.seenFinished - length);
    result.ended = result.started + length;
    result.queued = std::clamp(raw.queued != 0 ? at(raw.queued) : 0, bounds.callBegan,
                               std::min(bounds.callEnded, result.started));
    result.submitted = std::clamp(raw.submitted != 0 ? at(raw.submitted) : 0, result.queued, result.started);
    return result;
}

Time offsetOf(clockid_t clock) {
    Time narrowest = kMaxInterval;
    Time offset = 0;
    // A thread that was interrupted between the readings tries again.
    for (int attempt = 0; attempt < 4 && narrowest > 500; ++attempt) {
        const Time before = spool::now();
        const Time other = spool::kernelTime(clock);
        const Time width = spool::now() - before;
        if (width >= narrowest) continue;
        narrowest = width;
        offset = before + width / 2 - other;
    }
    return offset;
}

}  // namespace

HostClockOffsets measureHostClocks() {
    return {offsetOf(CLOCK_MONOTONIC_RAW), offsetOf(CLOCK_MONOTONIC), offsetOf(CLOCK_REALTIME)};
}

std::optional<HostTimes> DeviceClock::convert(const DeviceTimes& raw, const HostBounds& bounds,
                                              const HostClockOffsets& offsets) {
    if (raw.started == 0 || raw.ended == 0 || between(raw.started, raw.ended) < 0) return std::nullopt;
    if (const std::optional<HostTimes> exact = byHostClock(raw, bounds, offsets)) return exact;
    const std::optional<HostTimes> result = byReadings(raw, bounds);
    if (result && hasQueuedTime(raw)) m_hostClocks = 0;
    return result;
}

std::optional<HostTimes> DeviceClock::byHostClock(const DeviceTimes& raw, const HostBounds& bounds,
                                                  const HostClockOffsets& offsets) const {
    const bool queued = hasQueuedTime(raw);
    const std::uint64_t first = queued ? raw.queued : raw.started;
    const Time tolerance = 1000 + fraction(bounds.seenFinished - bounds.callBegan, kMaxRate);
    const Time latest = (queued ? bounds.callEnded : bounds.seenFinished) + tolerance;
    // Several fit a long call, and drivers stamp a command early in it.
    std::optional<Time> best;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        const auto host = static_cast<Time>(first + static_cast<std::uint64_t>(offsets[i]));
        const bool fits =
            (m_hostClocks >> i & 1) != 0 && host >= bounds.callBegan - tolerance && host <= latest;
        if (fits && (!best || host < *best - tolerance)) best = host;
    }
    return best ? place(raw, bounds, first, *best, 0) : std::nullopt;
}

Time DeviceClock::predict(std::uint64_t device) const {
    const Time interval = between(m_anchor->device, device);
    return m_anchor->earliest + interval + fraction(interval, m_rate) -
           fraction(std::abs(interval), kRateError);
}

std::optional<HostTimes> DeviceClock::byReadings(const DeviceTimes& raw, const HostBounds& bounds) {
    const bool queued = hasQueuedTime(raw);
    const Reading reading{queued ? raw.queued : raw.started, bounds.callBegan,
                          queued ? bounds.callEnded : bounds.seenFinished};
    const Time expected = m_anchor ? predict(reading.device) : 0;
    const bool agrees = m_anchor && expected >= reading.earliest && expected <= reading.latest;
    if (auto result = place(raw, bounds, reading.device, agrees ? expected : reading.earliest, m_rate)) {
        if (!agrees) m_anchor = reading;
        learnRate(reading);
        return result;
    }
    // The queued time alone may be wrong.
    return m_anchor ? place(raw, bounds, raw.started, predict(raw.started), m_rate) : std::nullopt;
}

void DeviceClock::learnRate(const Reading& reading) {
    if (m_recent && reading.earliest - m_periodBegan >= kRatePeriod) {
        // The further apart two readings are, the better they give the rate, until that itself has changed.
        const bool replace = !m_earlier || 2 * m_recent->width() < m_earlier->width() ||
                             reading.earliest - m_earlier->earliest > kRateLifetime;
        if (replace) m_earlier = m_recent;
        m_recent.reset();
    }
    if (!m_recent) m_periodBegan = reading.earliest;
    if (m_recent && m_recent->width() <= reading.width()) return;
    m_recent = reading;
    if (!m_earlier) return;

    const Time interval = between(m_earlier->device, reading.device);
    if (interval <= 0) return;
    const auto rate = [&](Time host) {
        return static_cast<double>(host - interval) / static_cast<double>(interval);
    };
    // It changes by as little as the two readings demand. More than drift means that a clock was set.
    const double nearest = std::clamp(m_rate, rate(reading.earliest - m_earlier->latest),
                                      rate(reading.latest - m_earlier->earliest));
    if (std::abs(nearest) <= kMaxRate) m_rate = nearest;
}

}  // namespace lanescope::opencl
