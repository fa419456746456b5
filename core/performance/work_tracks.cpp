#include "core/performance/work_tracks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lanescope {

bool holdsWork(const Trace& trace, TrackId track) {
    using enum EventKind;
    return std::ranges::any_of(std::array{Kernel, Copy, Fill, Command},
                               [&](EventKind kind) { return trace.holds(track, kind); });
}

TrackId deviceOfTrack(const Trace& trace, TrackId track) {
    return trace.ancestor(track, TrackKind::Device).value_or(track);
}

TrackId processOfTrack(const Trace& trace, TrackId track) {
    while (trace.track(track).kind != TrackKind::Process && trace.track(track).parent)
        track = *trace.track(track).parent;
    return track;
}

std::string deviceTitle(const Trace& trace, TrackId device) {
    std::string title = trackTitle(trace.track(device));
    const TrackId process = processOfTrack(trace, device);
    bool isAlone = true;
    for (std::uint32_t number = 0; isAlone && number < trace.tracks().size(); ++number)
        isAlone = !holdsWork(trace, TrackId{number}) || processOfTrack(trace, TrackId{number}) == process;
    if (isAlone || process == device) return title;
    const Properties& properties = trace.track(process).properties;
    const auto rank = properties.find(property::kRank);
    if (rank != properties.end()) return fmt::format("Rank {}, {}", rank->second, title);
    return fmt::format("{}, {}", trackTitle(trace.track(process)), title);
}

}  // namespace lanescope
