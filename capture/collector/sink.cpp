#include "capture/collector/sink.h"

#include <algorithm>

namespace lanescope::collector {

void Sink::warn(const std::string& sentence) {
    constexpr std::size_t kMaxWarnings = 64;
    std::vector<std::string>& warnings = builder.info().warnings;
    if (warnings.size() < kMaxWarnings && std::ranges::find(warnings, sentence) == warnings.end()) {
        warnings.push_back(sentence);
    }
}

void Sink::lose(const char* cause, std::uint64_t count) {
    if (count > 0) builder.info().losses[cause] += count;
}

void Sink::noteTiming(TimingSource source) {
    TimingSource& timing = builder.info().timing;
    if (source == TimingSource::Unknown || source == timing) return;
    timing = timing == TimingSource::Unknown ? source : TimingSource::Mixed;
}

void Sink::addDeviceWork(TrackId track, const Event& event) {
    ++(event.kind == EventKind::Kernel ? counts.kernels : counts.copies);
    if (event.has(EventFlags::Untimed)) ++counts.untimed;
    builder.addEvent(track, event);
}

}  // namespace lanescope::collector
