#include "capture/collector/markers.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanescope::collector {
namespace {

using namespace spool;

/// A program that never ends its ranges must not fill the collector.
constexpr std::size_t kMaxOpenRanges = 1U << 15;
constexpr std::size_t kMaxTextLength = 4096;

std::uint64_t categoryKey(std::uint32_t domain, std::uint64_t category) {
    return std::uint64_t{domain} << 32 | static_cast<std::uint32_t>(category);
}

ValueKind kindOf(MarkerRecord::Payload payload) {
    switch (payload) {
    case MarkerRecord::Payload::Signed: return ValueKind::Signed;
    case MarkerRecord::Payload::Real: return ValueKind::Real;
    default: return ValueKind::Unsigned;
    }
}

}  // namespace

Markers::RangeKey Markers::keyOf(MarkerScope scope, std::uint32_t domain, std::uint64_t id,
                                 const ThreadIdentity& thread) {
    if (scope == MarkerScope::Free) return {{m_tracks->process()}, id};
    return {{m_tracks->thread(thread), domain}, id};
}

bool Markers::take(const MarkerRecord& marker, ByteView text, const Record& record) {
    if (marker.scope > MarkerScope::Free || marker.payloadKind > MarkerRecord::Payload::Real) return false;
    const RangeKey key = keyOf(marker.scope, marker.domain, marker.id, record.thread);
    Marker opened{marker, key.place.owner, record.time, std::string(asText(text).substr(0, kMaxTextLength))};
    if (marker.scope == MarkerScope::Instant) {
        store(opened, record.time, EventFlags::None);
        return true;
    }
    // The end of an earlier one may have found no room.
    if (const auto stale = m_open.find(key); stale != m_open.end())
        close(stale, record.time, EventFlags::Untimed);
    if (m_open.size() >= kMaxOpenRanges) {
        close(m_open.begin(), record.time, EventFlags::Untimed);
        m_sink->warn(
            "Over 32,768 marker ranges were open at once, so some are untimed; check that the program ends "
            "each.");
    }
    m_open.emplace(key, std::move(opened));
    return true;
}

bool Markers::take(const MarkerEndRecord& end, ByteView, const Record& record) {
    if (end.scope != MarkerScope::Nested && end.scope != MarkerScope::Free) return false;
    const auto range = m_open.find(keyOf(end.scope, end.domain, end.id, record.thread));
    if (range != m_open.end()) close(range, record.time, EventFlags::None);
    return true;
}

void Markers::close(OpenRanges::iterator range, Time end, EventFlags flags) {
    store(range->second, end, flags);
    m_open.erase(range);
}

void Markers::finish(Time end) {
    while (!m_open.empty()) close(m_open.begin(), end, EventFlags::NeverReturned);
}

void Markers::store(const Marker& marker, Time end, EventFlags flags) {
    if (m_pauses->cover(marker.start, end)) return;
    const MarkerRecord& record = marker.record;
    const MarkerNames::Name name = m_sink->markerNames.nameOf(marker.text);

    ExtraValues values;
    if (!name.isWhole) values.add(field_name::kMessage, ValueKind::Text, Value::text(marker.text));
    if (record.category != 0) {
        const auto named = m_categoryNames.find(categoryKey(record.domain, record.category));
        if (named != m_categoryNames.end()) {
            values.add(field_name::kCategory, ValueKind::Text, Value::text(named->second));
        } else {
            values.add(field_name::kCategory, ValueKind::Unsigned, Value::number(record.category));
        }
    }
    if (record.payloadKind != MarkerRecord::Payload::None)
        values.add(field_name::kPayload, kindOf(record.payloadKind), Value::number(record.payload));
    if (record.color != 0) values.add(field_name::kColor, ValueKind::Flags, Value::number(record.color));

    ++m_sink->counts.markers;
    m_sink->addEvent(
        trackOf({marker.owner, record.domain}),
        {.start = marker.start, .end = end, .name = name.id, .kind = EventKind::Marker, .flags = flags},
        values);
}

std::string Markers::domainName(std::uint32_t domain) const {
    if (const auto named = m_domainNames.find(domain); named != m_domainNames.end()) return named->second;
    return domain == 0 ? kDefaultMarkerDomain : fmt::format("domain {}", domain);
}

TrackId Markers::trackOf(Place place) {
    const auto [entry, isNew] = m_markerTracks.try_emplace(place);
    if (isNew)
        entry->second =
            m_sink->addTrack({TrackKind::Markers, place.owner, place.domain, domainName(place.domain)});
    return entry->second;
}

bool Markers::take(const RenameRecord& record) {
    if (record.number > UINT32_MAX) return false;
    if (record.target == RenameRecord::Target::MarkerCategory) {
        m_categoryNames[categoryKey(record.domain, record.number)] = record.name;
        return true;
    }
    m_domainNames[static_cast<std::uint32_t>(record.number)] = record.name;
    for (const auto& [place, id] : m_markerTracks) {
        if (place.domain == record.number)
            m_sink->changeTrack(id, [&](Track& track) { track.name = record.name; });
    }
    return true;
}

}  // namespace lanescope::collector
