#include "core/import/own_records.h"

#include <fmt/core.h>

#include "core/exchange/csv_layout.h"

namespace lanescope::import {

OwnRecords::OwnRecords(Assembler& assembler, std::string_view manifest) : m_assembler(assembler) {
    assembler.keepKernelNames();
    std::optional<Manifest> decoded = decodeManifest(manifest);
    if (!decoded) {
        assembler.warn(
            "The export's description of its tracks is missing or damaged, so they are shown as a plain "
            "list.");
        return;
    }
    assembler.info() = std::move(decoded->info);
    m_timeBase = decoded->timeBase;
    for (const std::string& name : decoded->counters) m_counters[name] = true;
    for (Track& track : decoded->tracks) {
        if (track.parent) track.parent = m_tracks[toNumber(*track.parent)];
        m_tracks.push_back(assembler.tracks().add(track));
    }
}

TrackId OwnRecords::track(std::int64_t number, std::string_view title) {
    if (number >= 0 && number < std::ssize(m_tracks)) return m_tracks[number];
    TrackTree& tracks = m_assembler.tracks();
    return tracks.find(tracks.soleProcess(), TrackKind::Other, number,
                       title.empty() ? fmt::format("Track {}", number) : title);
}

TrackId OwnRecords::trackOfRow(std::int64_t row, std::string_view title) {
    const std::int64_t number = std::max<std::int64_t>(row, 0) - 1;
    return track(m_tracks.empty() ? number : number % std::ssize(m_tracks), title);
}

void OwnRecords::add(TrackId track, std::string_view name, Time start, Time end, FieldSpan attributes,
                     Fields& fields) {
    start = addTimes(start, m_timeBase);
    const std::string_view kind = textOf(attributes, "kind");
    if (start == Record::kNoTime && (kind == kAllocationKind || kind == kFlowKind))
        return m_assembler.skip("with no usable time");
    if (kind == kAllocationKind) {
        AllocationLifetime lifetime{
            {.name = std::string(name == kUnnamedAllocation ? "" : name)}, track, start};
        readAttributes(attributes, lifetime);
        return m_assembler.addAllocation(lifetime);
    }
    if (kind == kFlowKind) {
        FlowPoint point{start, track};
        readAttributes(attributes, point);
        return m_assembler.addFlowPoint(point, name);
    }
    Record record{.track = track, .name = name, .start = start, .end = addTimes(end, m_timeBase)};
    readAttributes(attributes, record);
    if (record.kind == EventKind::Kernel && !m_counters.empty()) {
        for (FieldValue& field : fields) {
            const auto value = m_counters.contains(field.name) ? field.asReal() : std::nullopt;
            if (value) field = counterField(field.name, *value);
        }
    }
    m_assembler.add(record, fields);
}

void OwnRecords::add(TrackId track, std::string_view name, Time start, Time end, FieldSpan mixed) {
    m_attributes.clear();
    m_fields.clear();
    for (FieldValue field : mixed) {
        const bool isAttribute = field.name.starts_with(kAttributePrefix);
        if (isAttribute) field.name.remove_prefix(kAttributePrefix.size());
        (isAttribute ? m_attributes : m_fields).add(field);
    }
    add(track, name, start, end, m_attributes, m_fields);
}

void OwnRecords::addRow(FieldSpan row, Fields& fields) {
    const Time start = integerOf(row, csv::kStart).value_or(Record::kNoTime);
    const Time end = addTimes(start, integerOf(row, csv::kDuration).value_or(Record::kNoTime));
    add(track(integerOf(row, csv::kTrackId).value_or(-1), textOf(row, csv::kTrack)), textOf(row, csv::kName),
        start, end, row, fields);
}

}  // namespace lanescope::import
