#include "core/collectives/clock_fit.h"

#include <algorithm>
#include <span>

namespace lanescope::collectives {
namespace {

/// No working clock is further off than this.
constexpr double kMostDrift = 1e-3;
/// A century. It keeps the times of a damaged file from overflowing.
constexpr Time kMostOffset = Time{1} << 61;

Time difference(Time a, Time b) {
    return std::clamp(a - b, -kMostOffset, kMostOffset);
}

template <typename Measure>
Time medianOf(std::span<const ClockSample> samples, Measure measure) {
    std::vector<Time> values;
    values.reserve(samples.size());
    for (const ClockSample& sample : samples) values.push_back(measure(sample));
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

Time endDifference(const ClockSample& sample) {
    return difference(sample.reference.end, sample.other.end);
}

/// Sets the offset and its uncertainty for the fit's drift. False if no offset agrees with all samples.
bool settle(ClockFit& fit, std::span<const ClockSample> samples, bool prefersNone) {
    fit.offset = 0;
    Time least = kMinTime;
    Time most = kMaxTime;
    for (const ClockSample& it : samples) {
        least = std::max(least, difference(it.reference.begin, it.other.end) - fit.offsetAt(it.other.end));
        most = std::min(most, difference(it.reference.end, it.other.begin) - fit.offsetAt(it.other.end));
    }
    const Time estimate = medianOf(
        samples, [&](const ClockSample& it) { return endDifference(it) - fit.offsetAt(it.other.end); });
    const bool agrees = least <= most;
    fit.offset = !agrees                                  ? estimate
                 : prefersNone && least <= 0 && most >= 0 ? 0
                                                          : std::clamp(estimate, least, most);
    fit.uncertainty = std::max(std::abs(fit.offset - least), std::abs(most - fit.offset));
    return agrees;
}

}  // namespace

Time ClockFit::offsetAt(Time time) const {
    return offset + static_cast<Time>(drift * static_cast<double>(time - origin));
}

ClockFit fitClock(std::vector<ClockSample> samples, bool prefersNone) {
    const auto timeOf = [](const ClockSample& it) { return it.other.end; };
    std::ranges::sort(samples, {}, timeOf);
    ClockFit steady{.origin = timeOf(samples[samples.size() / 2])};
    const std::size_t third = samples.size() / 3;
    if (settle(steady, samples, prefersNone) || third == 0) return steady;

    const std::span<const ClockSample> early = std::span(samples).first(third);
    const std::span<const ClockSample> late = std::span(samples).last(third);
    const Time between = std::max<Time>(medianOf(late, timeOf) - medianOf(early, timeOf), 1);
    const Time gained = medianOf(late, endDifference) - medianOf(early, endDifference);
    ClockFit drifting = steady;
    drifting.drift =
        std::clamp(static_cast<double>(gained) / static_cast<double>(between), -kMostDrift, kMostDrift);
    return settle(drifting, samples, false) || drifting.uncertainty < steady.uncertainty ? drifting : steady;
}

}  // namespace lanescope::collectives
