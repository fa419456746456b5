#include "core/import/chrome/dialect.h"

#include <fmt/core.h>

#include "core/base/decimal.h"
#include "core/import/spread.h"

namespace lanescope::import {
namespace {

/// An id that is no number is the track's title, unless the survey has a name.
TrackId findTrack(TrackTree& tracks, std::optional<TrackId> parent, TrackKind kind, std::string_view id) {
    if (const auto number = parseInteger(id))
        return parent ? tracks.thread(*parent, *number) : tracks.process(*number);
    const TrackId track = tracks.find(parent, kind, -1, id);
    tracks[track].properties[property::kTitle] = !id.empty() ? id : parent ? "Thread" : "Process";
    return track;
}

void describe(Track& track, const ChromeSurvey::Row& row) {
    if (!row.name.empty()) {
        track.name = row.name;
        if (track.number == -1) track.properties[property::kTitle] = row.name;
    }
    if (!row.labels.empty()) track.properties["labels"] = row.labels;
    if (row.sortIndex) track.properties[property::kSortIndex] = std::to_string(*row.sortIndex);
}

}  // namespace

TrackId ChromeDialect::processOf(std::string_view pid) {
    if (const auto known = m_processes.find(pid); known != m_processes.end()) return known->second;
    const TrackId process = findTrack(tracks(), std::nullopt, TrackKind::Process, pid);
    if (tracks()[process].kind == TrackKind::Process) m_processes.emplace(pid, process);
    return process;
}

TrackId ChromeDialect::threadOf(const ChromeEvent& event) {
    return m_threads.find(
        event, [&] { return findTrack(tracks(), processOf(event.pid), TrackKind::Thread, event.tid); });
}

Record ChromeDialect::recordOf(const ChromeEvent& event, TrackId track, EventKind kind) {
    return {.track = track,
            .kind = kind,
            .name = event.name,
            .start = event.start,
            .end = event.end,
            .flags = event.isUnfinished ? EventFlags::NeverReturned : EventFlags::None};
}

void ChromeDialect::addPlain(const ChromeEvent& event, TrackId track, EventKind kind) {
    m_fields.clear();
    if (!event.category.empty()) m_fields.add(textField(field_name::kCategory, event.category));
    m_fields.add(event.fields);
    m_assembler.add(recordOf(event, track, kind), m_fields);
    // A slice can also be a point of a flow by itself.
    const bool leadsIn = integerOf(event.fields, "flow_in").value_or(0) != 0;
    const bool leadsOut = integerOf(event.fields, "flow_out").value_or(0) != 0;
    if (!leadsIn && !leadsOut) return;
    using enum FlowPoint::Step;
    addFlowPoint(event, track, m_fields.takeText("bind_id"), !leadsIn ? Start : leadsOut ? Middle : End);
}

void ChromeDialect::addSlice(const ChromeEvent& event) {
    addPlain(event, rowOf(event), EventKind::Other);
}

void ChromeDialect::addAsyncSlice(const ChromeEvent& event) {
    const std::string_view domain = event.category.empty() ? kDefaultMarkerDomain : event.category;
    addPlain(event, tracks().markers(processOf(event.pid), domain), EventKind::Marker);
}

void ChromeDialect::addSamples(const ChromeEvent& event, TrackId parent) {
    const std::string name =
        event.id.empty() ? std::string(event.name) : fmt::format("{} {}", event.name, event.id);
    for (const FieldValue& series : event.fields) {
        if (isOneOf(series.name, {"tts", "cname"})) continue;
        const bool saysNothingMore = series.name.empty() || series.name == "value" ||
                                     std::ranges::equal(series.name, event.name, {}, toLower, toLower);
        const std::string title = saysNothingMore ? name : fmt::format("{}: {}", name, series.name);
        m_assembler.addSample(tracks().counter(parent, title), event.start,
                              series.asReal().value_or(std::numeric_limits<double>::quiet_NaN()));
    }
}

void ChromeDialect::addFlowPoint(const ChromeEvent& event) {
    using enum FlowPoint::Step;
    addFlowPoint(event, rowOf(event), event.id,
                 event.phase == 's'   ? Start
                 : event.phase == 't' ? Middle
                                      : End);
}

void ChromeDialect::addFlowPoint(const ChromeEvent& event, TrackId track, std::string_view id,
                                 FlowPoint::Step step) {
    const std::hash<std::string_view> hashOf;
    const bool isOfSlice = event.phase != 's' && event.phase != 't' && event.phase != 'f';
    const std::uint64_t number = textField({}, id).asInteger().value_or(hashOf(id));
    const std::uint64_t space =
        (isOfSlice ? 0 : hashOf(event.category)) + (event.hasLocalId ? hashOf(event.pid) : 0);
    const bool bindsToNext = event.phase == 'f' && !event.bindsToEnclosing;
    m_assembler.addFlowPoint({.time = event.start,
                              .track = track,
                              .id = spread(number + 1, space),
                              .step = step,
                              .bindsToNext = bindsToNext},
                             isOfSlice ? "flow" : event.name);
}

void ChromeDialect::finish() {
    for (const auto& [pid, track] : m_processes) describe(tracks()[track], m_survey.process(pid));
    for (const auto& [key, track] : m_threads.rows) {
        std::string_view tid = key;
        const std::string_view pid = takeUpTo(tid, '\0');
        if (tracks()[track].kind == TrackKind::Thread) describe(tracks()[track], m_survey.thread(pid, tid));
    }
}

}  // namespace lanescope::import
