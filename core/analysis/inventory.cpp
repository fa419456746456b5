#include "core/analysis/inventory.h"

namespace lanescope {
namespace {

std::vector<TrackId> tracksOfKind(const Trace& trace, TrackKind kind) {
    std::vector<TrackId> found;
    for (std::uint32_t id = 0; id < trace.tracks().size(); ++id) {
        if (trace.tracks()[id].kind == kind) found.push_back(TrackId{id});
    }
    return found;
}

Properties withPrefix(const Properties& properties, std::string_view prefix) {
    Properties found;
    for (const auto& [key, value] : properties) {
        if (key.starts_with(prefix)) found[key.substr(prefix.size())] = value;
    }
    return found;
}

std::string propertyOf(const Track& track, const char* key, std::string_view otherwise = {}) {
    const auto found = track.properties.find(key);
    return found != track.properties.end() ? found->second : std::string(otherwise);
}

}  // namespace

std::vector<ProcessFacts> listProcesses(const Trace& trace) {
    std::vector<ProcessFacts> processes;
    for (const TrackId id : tracksOfKind(trace, TrackKind::Process)) {
        const Properties& properties = trace.track(id).properties;
        processes.push_back({id, withPrefix(properties, property::kVersionPrefix),
                             withPrefix(properties, property::kVariablePrefix)});
    }
    return processes;
}

std::vector<DeviceFacts> listDevices(const Trace& trace) {
    // Children come after their parents, so one pass from the end carries this up the tree.
    const std::span<const Track> tracks = trace.tracks();
    std::vector<bool> used(tracks.size());
    for (auto id = static_cast<std::uint32_t>(tracks.size()); id-- > 0;) {
        if (trace.eventCount(TrackId{id}) > 0) used[id] = true;
        if (const auto parent = tracks[id].parent; parent && used[id]) used[toNumber(*parent)] = true;
    }
    std::vector<DeviceFacts> devices;
    for (const TrackId id : tracksOfKind(trace, TrackKind::Device)) {
        const Track& track = trace.track(id);
        devices.push_back({id, used[toNumber(id)], propertyOf(track, property::kApi, toText(Api::Hip)),
                           propertyOf(track, property::kPciAddress),
                           propertyOf(track, property::kDriverVersion)});
    }
    return devices;
}

std::vector<PauseSpan> listPauses(const Trace& trace, std::size_t limit) {
    std::vector<PauseSpan> pauses;
    for (const TrackId id : tracksOfKind(trace, TrackKind::Process)) {
        const std::uint64_t count = trace.holds(id, EventKind::Pause) ? trace.eventCount(id) : 0;
        for (std::uint64_t position = 0; position < count && pauses.size() < limit; ++position) {
            const auto event = trace.event({id, position});
            if (event && event->kind == EventKind::Pause) pauses.push_back({id, event->start, event->end});
        }
        if (const auto since = trace.pausedSince(id); since && pauses.size() < limit)
            pauses.push_back({id, *since});
    }
    return pauses;
}

std::vector<PlacedEvent> listUnfinished(const Trace& trace, EventKind kind) {
    std::vector<PlacedEvent> unfinished;
    for (std::uint32_t number = 0; number < trace.tracks().size(); ++number) {
        const TrackId track{number};
        const auto last =
            trace.holds(track, kind) ? trace.event({track, trace.eventCount(track) - 1}) : std::nullopt;
        if (!last) continue;
        trace.forEachEvent(track, {last->start - 1, kMaxTime}, [&](const PlacedEvent& event) {
            if (event.kind == kind && event.has(EventFlags::NeverReturned)) unfinished.push_back(event);
        });
    }
    return unfinished;
}

}  // namespace lanescope
