#include "capture/collector/sink.h"

#include <algorithm>

namespace lanescope::collector {
namespace {

const char* sharedTrackName(TrackKind kind) {
    switch (kind) {
    case TrackKind::Process: return "Further processes";
    case TrackKind::Thread: return "Further threads";
    case TrackKind::Device: return "Further devices";
    case TrackKind::Markers: return "Further markers";
    default: return "Further streams";
    }
}

}  // namespace

void Sink::warn(const std::string& sentence) {
    constexpr std::size_t kMaxWarnings = 64;
    std::vector<std::string>& warnings = builder.info().warnings;
    if (warnings.size() < kMaxWarnings && std::ranges::find(warnings, sentence) == warnings.end()) {
        warnings.push_back(sentence);
    }
}

void Sink::lose(const std::string& cause, std::uint64_t count) {
    if (count > 0) builder.info().losses[cause] += count;
}

void Sink::noteTiming(TimingSource source) {
    TimingSource& timing = builder.info().timing;
    if (source == TimingSource::Unknown || source == timing) return;
    timing = timing == TimingSource::Unknown ? source : TimingSource::Mixed;
}

TrackId Sink::addTrack(const Track& track) {
    // Most of the format's 262,144 are left to processes and devices.
    const bool isHeading = track.kind == TrackKind::Process || track.kind == TrackKind::Device;
    if (builder.tracks().size() < (isHeading ? 250'000 : 100'000)) return builder.addTrack(track);
    const auto [entry, isNew] = m_sharedTracks.try_emplace(track.kind);
    if (isNew) {
        warn(
            "There are more threads and streams than a capture keeps apart, so the later ones share tracks.");
        entry->second = builder.addTrack({.name = sharedTrackName(track.kind)});
    }
    return entry->second;
}

void Sink::changeTrack(TrackId id, const std::function<void(Track&)>& change) {
    if (toNumber(id) >= builder.tracks().size() || isShared(id)) return;
    Track track = builder.tracks()[toNumber(id)];
    change(track);
    builder.updateTrack(id, track);
}

SignatureId Sink::signatureOf(const ExtraValues& values) {
    const ExtraValues::Shape& shape = values.m_shape;
    for (const auto& [known, id] : m_signatures) {
        if (known == shape) return id;
    }
    Signature signature{.result = shape.result};
    for (std::size_t i = 0; i < values.m_count; ++i)
        signature.fields.push_back({.name = shape.names.at(i), .kind = shape.kinds.at(i)});
    return m_signatures.emplace_back(shape, builder.addSignature(signature)).second;
}

void Sink::addEvent(TrackId track, Event event, const ExtraValues& values) {
    event.signature = signatureOf(values);
    builder.addEvent(track, event, std::span(values.m_values).first(values.m_count));
}

void Sink::addDeviceWork(TrackId track, const Event& event, const ExtraValues& values) {
    ++(event.kind == EventKind::Kernel    ? counts.kernels
       : event.kind == EventKind::Command ? counts.commands
                                          : counts.copies);
    if (event.has(EventFlags::Untimed)) ++counts.untimed;
    addEvent(track, event, values);
}

}  // namespace lanescope::collector
