#include "core/export/rows.h"

#include <fmt/core.h>

#include "core/analysis/hardware_counters.h"

namespace lanescope::exporting {
namespace {

void reset(Row& row, const Record& record) {
    row.record = record;
    row.attributes.clear();
    row.fields.clear();
    row.event.reset();
    row.flow.reset();
}

void addValue(const Trace& trace, const Field& field, const Value& value, Row& into) {
    using enum ValueKind;
    using Role = FieldValue::Role;
    const bool isNumber = value.form == Value::Form::Number;
    const auto time = static_cast<Time>(value.bits);
    const bool isTime = field.kind == Timestamp && isNumber && addTimes(time, 0) != Record::kNoTime;
    if (isTime && field.name == field_name::kQueued) {
        into.record.queued = time;
    } else if (isTime && field.name == field_name::kSubmitted) {
        into.record.submitted = time;
    } else if (isNumber && (field.kind <= Pointer || field.kind == Timestamp)) {
        into.fields.add({field.name,
                         {},
                         value.bits,
                         field.kind == Timestamp ? Signed : field.kind,
                         field.type == field_type::kCounter ? Role::Counter : Role::Plain});
    } else if (field.kind == Text) {
        const std::string_view text(reinterpret_cast<const char*>(value.bytes.data()), value.bytes.size());
        into.fields.add({.name = field.name,
                         .text = text,
                         .role = field.type == field_type::kJson ? Role::Json : Role::Plain});
    } else {
        into.fields.addText(field.name, formatValue(value, field.kind, trace.enumeration(field.enumeration)));
    }
}

FieldValue fieldOf(std::string_view name, const ArgumentValue& argument, TextStore& texts) {
    if (argument.kind == ArgumentValue::Kind::Scalar) {
        if (const auto* number = std::get_if<std::int64_t>(&argument.scalar))
            return numberField(name, *number);
        if (const auto* number = std::get_if<std::uint64_t>(&argument.scalar))
            return {name, {}, *number, ValueKind::Unsigned};
        if (const auto* number = std::get_if<double>(&argument.scalar)) return realField(name, *number);
    }
    return textField(name, texts.keep(argument.text));
}

}  // namespace

CaptureInfo exportedInfo(const Trace& trace) {
    CaptureInfo info = trace.info();
    info.warnings = trace.warnings();
    info.spoolFolder.clear();
    return info;
}

Rows::Rows(const Trace& trace, TimeRange range, const Progress& progress)
    : m_excerpt(trace, range, progress),
      m_stop(progress.stop()),
      m_arguments(trace),
      m_counters(counterNames(trace)) {
    // Formats count from a base, and the difference must be a time too.
    constexpr Time kRoom = 2'000'000'000;
    if (trace.span().end - std::min<Time>(earliest(), 0) >= kMaxTime - kRoom)
        throw Error(
            "The trace's times lie over 146 years apart, so some are wrong, and only .lsc can hold them.");
}

std::string Rows::pathOf(TrackId id) const {
    const Track& track = trace().track(id);
    const bool isNearRoot = !track.parent || !trace().track(*track.parent).parent;
    return isNearRoot ? trackTitle(track) : fmt::format("{} / {}", pathOf(*track.parent), trackTitle(track));
}

Time Rows::earliest() const {
    Time time = trace().span().begin;
    if (const auto first = trace().allocation(0)) time = std::min(time, first->allocated);
    if (trace().launchCount() > 0) time = std::min(time, trace().launch(0).callTime);
    trace().forEachFlowPoint({kMinTime, time},
                             [&](const FlowPoint& point) { time = std::min(time, point.time); });
    return time;
}

std::string Rows::manifest(Time timeBase) const {
    const std::span<const Track> tracks = trace().tracks();
    return encodeManifest({exportedInfo(trace()), {tracks.begin(), tracks.end()}, timeBase, m_counters});
}

void Rows::addLaunch(const Launch& launch, Row& into) const {
    into.record.api = trace().kernel(launch.kernel).api;
    into.record.geometry = {launch.grid, launch.block, launch.workItems, launch.dynamicLds};
    if (const HostFrame* site = trace().callStack(launch.stack).callSite())
        into.fields.addText("call site", toText(*site));
    if (launch.arguments.empty()) return;
    std::size_t position = 0;
    for (const ArgumentValue& argument : m_arguments.read(launch).values) {
        const std::string name = argument.name.empty() ? std::to_string(position) : argument.name;
        into.fields.add(fieldOf(into.fields.keep("argument " + name), argument, into.fields.texts()));
        ++position;
    }
}

void Rows::fill(const PlacedEvent& event, std::span<const Value> values, Row& into) {
    reset(into, {.track = event.id.track,
                 .kind = event.kind,
                 .name = trace().text(event.name),
                 .start = event.start,
                 .end = event.end,
                 .correlation = event.correlation,
                 .bytes = event.bytesMoved(),
                 .direction = event.direction,
                 .flags = event.flags,
                 .result = event.result,
                 .value = event.sampleValue()});
    into.event = event;
    const Signature& signature = trace().signature(event.signature);
    if (signature.result != EnumId::None)
        into.record.resultName = into.attributes.keep(trace().resultText(event));
    for (std::size_t i = 0; i < std::min(values.size(), signature.fields.size()); ++i) {
        if (values[i].form != Value::Form::Absent) addValue(trace(), signature.fields[i], values[i], into);
    }
    if (const auto launch = event.kind == EventKind::Kernel ? m_excerpt.launchOf(event) : std::nullopt)
        addLaunch(*launch, into);
    addAttributes(into.record, into.attributes);
}

void Rows::read(const PlacedEvent& event, Row& into) {
    const EventDetails details = trace().details(event.id);
    std::vector<Value> values;
    values.reserve(details.values.size());
    for (const NamedValue& value : details.values) values.push_back({value.form, value.bits, value.bytes});
    fill(event, values, into);
    for (FieldValue& field : into.fields) field.text = into.fields.keep(std::string(field.text));
}

void Rows::forEachEvent(TrackId track, const Visitor& visit) {
    m_excerpt.forEachEvent(track, [&](const PlacedEvent& event, std::span<const Value> values) {
        fill(event, values, m_row);
        visit(m_row);
    });
}

void Rows::forEachOther(const Visitor& visit) {
    const auto start = [&](TrackId track, std::string_view name, Time time) {
        reset(m_row, {.track = track, .name = name, .start = time, .end = time});
    };
    m_excerpt.forEachLaunchWithoutEvent([&](const Launch& launch) {
        start(launch.stream, trace().kernel(launch.kernel).name, launch.callTime);
        m_row.record.kind = EventKind::Kernel;
        m_row.record.correlation = launch.correlation;
        m_row.record.flags = EventFlags::Untimed;
        addLaunch(launch, m_row);
        addAttributes(m_row.record, m_row.attributes);
        visit(m_row);
    });
    m_excerpt.forEachAllocation([&](const AllocationLifetime& lifetime) {
        const std::string_view name = lifetime.allocation.name;
        start(lifetime.process, name.empty() ? kUnnamedAllocation : name, lifetime.allocated);
        addAttributes(lifetime, m_row.attributes);
        visit(m_row);
    });
    const auto addPoint = [&](const FlowPoint& point) {
        start(point.track, trace().text(point.name), point.time);
        m_row.flow = point;
        addAttributes(point, m_row.attributes);
        visit(m_row);
    };
    trace().forEachFlowPoint(m_excerpt.range(), addPoint, m_stop);
}

void Rows::forEach(const Visitor& visit) {
    for (std::uint32_t id = 0; id < trackCount(); ++id) forEachEvent(TrackId{id}, visit);
    forEachOther(visit);
}

}  // namespace lanescope::exporting
