#include "capture/collector/tracks.h"

#include <fmt/core.h>

namespace lanescope::collector {
namespace {

using namespace spool;

constexpr std::size_t kMaxEarlyNames = 4096;
/// With these, a process's track stays within the size of a definition.
constexpr std::size_t kMaxProperties = 256;
constexpr std::size_t kMaxPropertyLength = 4096;

}  // namespace

void Tracks::addProcess(std::uint32_t pid, const std::string& name) {
    m_process = m_sink->addTrack({TrackKind::Process, std::nullopt, pid, name});
}

void Tracks::setProperty(const std::string& key, const std::optional<std::string>& value) {
    m_sink->changeTrack(m_process, [&](Track& track) {
        if (value) {
            track.properties[key] = *value;
        } else {
            track.properties.erase(key);
        }
    });
}

bool Tracks::take(const PropertyRecord& record) {
    using Kind = PropertyRecord::Kind;
    if (record.kind > Kind::Variable) return false;
    if (m_sink->builder.tracks()[toNumber(m_process)].properties.size() >= kMaxProperties) {
        m_sink->warn("A process has more variables and versions than a capture keeps, so some are missing.");
        return true;
    }
    std::string key(record.kind == Kind::Version    ? property::kVersionPrefix
                    : record.kind == Kind::Variable ? property::kVariablePrefix
                                                    : "");
    setProperty(key.append(record.name, 0, kMaxPropertyLength), record.value.substr(0, kMaxPropertyLength));
    return true;
}

TrackId Tracks::addNamed(Names& names, std::uint64_t key, Track track) {
    if (auto early = names.early.extract(key)) track.name = std::move(early.mapped());
    const TrackId id = m_sink->addTrack(track);
    if (m_sink->isShared(id)) {
        names.tracks.erase(key);
    } else {
        names.tracks[key] = id;
    }
    return id;
}

void Tracks::rename(Names& names, std::uint64_t key, const std::string& name) {
    if (const auto known = names.tracks.find(key); known != names.tracks.end())
        return m_sink->changeTrack(known->second, [&](Track& track) { track.name = name; });
    if (names.early.size() >= kMaxEarlyNames) names.early.erase(names.early.begin());
    names.early[key] = name;
}

TrackId Tracks::thread(const ThreadIdentity& identity) {
    Thread* known = m_threads.find(identity.lane);
    if (!known) {
        const TrackId track =
            addNamed(m_threadNames, identity.id, {TrackKind::Thread, m_process, identity.id, identity.name});
        if (!m_sink->isShared(track)) m_threads[identity.lane] = {track, identity.name};
        return track;
    }
    if (known->systemName != identity.name) {
        known->systemName = identity.name;
        m_sink->changeTrack(known->track, [&](Track& track) { track.name = identity.name; });
    }
    return known->track;
}

TrackId Tracks::device(Api api, std::int32_t ordinal, const std::string& name) {
    const std::uint64_t key = std::uint64_t{toNumber(api)} << 32 | static_cast<std::uint32_t>(ordinal);
    const auto [entry, isNew] = m_devices.try_emplace(key);
    if (isNew) {
        entry->second = m_sink->addTrack(
            {TrackKind::Device, m_process, ordinal, name, {{property::kApi, std::string(toText(api))}}});
    }
    return entry->second;
}

bool Tracks::take(const DeviceRecord& record) {
    if (record.api > Api::Cuda) return false;
    m_sink->changeTrack(device(record.api, record.ordinal, record.name), [&](Track& track) {
        track.name = record.name;
        for (const auto& [key, value] : record.properties) track.properties[key] = value;
        if (!record.pciAddress.empty()) track.properties[property::kPciAddress] = record.pciAddress;
        if (!record.driverVersion.empty()) track.properties[property::kDriverVersion] = record.driverVersion;
    });
    return true;
}

bool Tracks::take(const StreamRecord& record) {
    if (record.api > Api::Cuda) return false;
    Track track{TrackKind::Stream, device(record.api, record.device, record.deviceName), record.ordinal,
                record.name, record.properties};
    track.properties[property::kHandle] = fmt::format("{:#x}", record.handle);
    const KnownStream known{addNamed(m_streamNames, record.handle, std::move(track)), record.api};
    if (m_sink->isShared(known.track)) {
        m_furtherStreams = known;
    } else {
        m_streams[record.id] = known;
    }
    return true;
}

TrackId Tracks::unknownStream() {
    if (!m_unknownStream)
        m_unknownStream =
            m_sink->addTrack({TrackKind::Other, m_process, 0, "Device work on unknown streams"});
    return *m_unknownStream;
}

bool Tracks::take(const RenameRecord& record) {
    switch (record.target) {
    case RenameRecord::Target::Thread: rename(m_threadNames, record.number, record.name); return true;
    case RenameRecord::Target::Stream: rename(m_streamNames, record.number, record.name); return true;
    case RenameRecord::Target::Device:
        if (record.api > Api::Cuda) return false;
        m_sink->changeTrack(device(record.api, static_cast<std::int32_t>(record.number), {}),
                            [&](Track& track) { track.properties[property::kLabel] = record.name; });
        return true;
    default: return false;
    }
}

}  // namespace lanescope::collector
