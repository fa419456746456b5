#include "core/collectives/process_tracks.h"

#include <algorithm>
#include "core/trace/job_properties.h"

namespace lanescope::collectives {

std::vector<TrackId> ProcessTracks::streamsOf(std::int32_t device) const {
    const bool hasDevice = std::ranges::find(streams, device, &Stream::device) != streams.end();
    std::vector<TrackId> tracks;
    for (const Stream& stream : streams) {
        if (!hasDevice || stream.device == device) tracks.push_back(stream.track);
    }
    return tracks;
}

std::vector<ProcessTracks> tracksByProcess(const Trace& trace) {
    std::vector<ProcessTracks> processes;
    // By track. A parent comes before its children.
    std::vector<std::optional<std::size_t>> owners;
    for (const Track& track : trace.tracks()) {
        const TrackId id{static_cast<std::uint32_t>(owners.size())};
        std::optional<std::size_t> owner;
        if (track.kind == TrackKind::Process) {
            owner = processes.size();
            processes.push_back({id});
        } else if (track.parent && toNumber(*track.parent) < owners.size()) {
            owner = owners[toNumber(*track.parent)];
        }
        owners.push_back(owner);
        if (!owner) continue;

        ProcessTracks& process = processes[*owner];
        if (const std::optional<TrackId> device = trace.ancestor(id, TrackKind::Device)) {
            const auto ordinal = static_cast<std::int32_t>(trace.track(*device).number);
            if (trace.holds(id, EventKind::Kernel) || trace.holds(id, EventKind::Copy))
                process.streams.push_back({id, ordinal});
        } else if (trace.holds(id, EventKind::Call) || trace.holds(id, EventKind::Operator)) {
            process.threads.push_back(id);
        } else if (trace.holds(id, EventKind::Marker)) {
            process.markers.push_back(id);
        }
    }
    return processes;
}

std::string_view propertyOf(const Trace& trace, TrackId process, const char* key) {
    for (const Properties* properties : {&trace.track(process).properties, &trace.info().properties}) {
        if (const auto found = properties->find(key); found != properties->end()) return found->second;
    }
    return {};
}

std::string_view hostOf(const Trace& trace, TrackId process) {
    for (const char* key : {property::kHost, "host_name"}) {
        if (const std::string_view host = propertyOf(trace, process, key); !host.empty()) return host;
    }
    return trace.info().host;
}

}  // namespace lanescope::collectives
