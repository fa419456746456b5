#include "widgets/arguments/selection_details.h"

#include "core/arguments/arguments.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

using Entry = SelectionDetails::Entry;

constexpr std::size_t kMostOpenChildren = 8;

/// The allocation comes first, since it says more than the address and a narrow dock cuts the end.
void describePointer(Entry& entry, const ArgumentValue::Target& target) {
    const QString address = "0x" + QString::number(target.allocation.address + target.offset, 16);
    entry.value = displayText(describeAllocation(target.allocation) + " + " + std::to_string(target.offset)) +
                  " (" + address + ')';
    entry.children = {{"Address", address},
                      {"Offset", displayText(formatCount(target.offset, "byte"))},
                      {"Allocated", displayText(formatCount(target.allocation.size, "byte"))}};
    entry.startsFolded = true;
}

Entry entryOf(const ArgumentValue& value, std::size_t position) {
    Entry entry{value.name.empty() ? QString("#%1").arg(position) : displayText(value.name),
                displayText(value.text), displayText(value.type)};
    for (const ArgumentValue& child : value.children)
        entry.children.push_back(entryOf(child, entry.children.size()));
    entry.startsFolded = entry.children.size() > kMostOpenChildren;
    if (value.target && value.kind == ArgumentValue::Kind::Pointer) describePointer(entry, *value.target);
    return entry;
}

QString durationOf(const Trace& trace, const Event& event) {
    if (event.has(EventFlags::Untimed)) return "untimed";
    return displayText(formatDuration(event.duration())) +
           (trace.info().emulatedArch.empty() ? "" : " (emulated)");
}

/// "Stream 2, Device 0: gfx90a, saxpy (process 412)".
QString placeOf(const Trace& trace, TrackId track) {
    constexpr qsizetype kMostLevels = 4;
    QStringList titles;
    for (std::optional<TrackId> id = track; id && titles.size() < kMostLevels; id = trace.track(*id).parent) {
        titles << displayText(trackTitle(trace.track(*id)));
    }
    return titles.join(", ");
}

Entry geometryOf(const Launch& launch) {
    Entry section{"Geometry"};
    section.children.push_back({"Grid", displayText(formatDim3(launch.grid)), "work-groups"});
    section.children.push_back({"Work-group", displayText(formatDim3(launch.block)), "work-items"});
    if (launch.workItems)
        section.children.push_back({"Whole grid", displayText(formatDim3(*launch.workItems)), "work-items"});
    section.children.push_back({"Dynamic LDS", displayText(formatBytes(launch.dynamicLds))});
    if (launch.cooperative) section.children.push_back({"Cooperative", "yes"});
    return section;
}

void addLaunch(SelectionDetails& details, const Launch& launch, const ArgumentReader& reader) {
    const LaunchArguments arguments = reader.read(launch);
    Entry section{"Kernel arguments"};
    for (const ArgumentValue& value : arguments.values)
        section.children.push_back(entryOf(value, section.children.size()));
    if (arguments.values.empty())
        section.value = arguments.source == LaunchArguments::Source::None ? "unknown" : "none";
    if (!arguments.note.empty()) details.notes << displayText(arguments.note);
    details.sections.push_back(std::move(section));
    details.sections.push_back(geometryOf(launch));
}

void addValues(SelectionDetails& details, const Trace& trace, const PlacedEvent& event) {
    const EventDetails stored = trace.details(event.id);
    Entry section{event.kind == EventKind::Call ? "Call" : "Fields"};
    for (const NamedValue& value : stored.values) {
        section.children.push_back(
            {displayText(value.field.name) + (value.field.out ? " (out)" : ""),
             value.form == Value::Form::Absent ? "not recorded" : displayText(value.text),
             displayText(value.field.type)});
    }
    if (!stored.result.empty()) section.children.push_back({"Result", displayText(stored.result)});
    if (!section.children.empty()) details.sections.push_back(std::move(section));
}

Entry transferOf(const Trace& trace, const Event& event) {
    Entry section{event.kind == EventKind::Fill ? "Fill" : "Copy"};
    section.children.push_back(
        {"Size", displayText(formatBytes(event.bytes)), displayText(formatCount(event.bytes, "byte"))});
    if (event.direction != CopyDirection::Unknown)
        section.children.push_back({"Direction", displayText(toText(event.direction))});
    if (!event.has(EventFlags::Untimed) && event.duration() > 0) {
        const double perSecond =
            static_cast<double>(event.bytes) * 1e9 / static_cast<double>(event.duration());
        section.children.push_back(
            {"Rate", displayText(formatBytes(static_cast<std::uint64_t>(std::min(perSecond, 1e19)))) + "/s" +
                         (trace.info().emulatedArch.empty() ? "" : " (emulated)")});
    }
    return section;
}

Entry factsOf(const Trace& trace, const PlacedEvent& event, const Selection& selection) {
    Entry section{"Event"};
    if (event.kind == EventKind::Kernel)
        section.children.push_back({"Name", displayText(trace.text(event.name))});
    section.children.push_back({"Start", formatTimestamp(event.start - trace.span().begin)});
    section.children.push_back({"Duration", durationOf(trace, event)});
    section.children.push_back({"Track", placeOf(trace, event.id.track)});
    if (isDeviceWork(event.kind) && selection.call) {
        QString cause = displayText(trace.text(selection.call->name));
        if (!event.has(EventFlags::Untimed) && event.start >= selection.call->start) {
            cause += displayText(", " + formatDuration(event.start - selection.call->start) + " earlier");
        }
        section.children.push_back({"Issued by", cause});
    }
    return section;
}

}  // namespace

SelectionDetails readDetails(const Trace& trace, const ArgumentReader& arguments,
                             const Selection& selection) {
    SelectionDetails details;
    QStringList facts;
    if (selection.launch) {
        const Launch launch = trace.launch(*selection.launch);
        details.title = displayText(shortKernelName(trace.kernel(launch.kernel).name));
        const bool isCall = selection.event && selection.event->kind == EventKind::Call;
        facts << QString("Launch %1").arg(*selection.launch) + (isCall ? " of " + details.title : "");
        addLaunch(details, launch, arguments);
    }
    if (const std::optional<PlacedEvent>& event = selection.event) {
        details.title = shortEventName(trace, event->kind, event->name);
        facts << displayText(trackTitle(trace.track(event->id.track))) << durationOf(trace, *event);
        // With --dump every launch is disturbed, which is no cause for a warning each time.
        const auto unusual =
            static_cast<EventFlags>(toNumber(event->flags) & ~toNumber(EventFlags::Disturbed));
        details.notes << describeFlags(unusual);
        if (event->has(EventFlags::Disturbed) && !event->has(EventFlags::Untimed))
            facts << "disturbed by dumping";
        if (event->kind == EventKind::Copy || event->kind == EventKind::Fill) {
            details.sections.push_back(transferOf(trace, *event));
        }
        addValues(details, trace, *event);
        details.sections.push_back(factsOf(trace, *event, selection));
    }
    details.subtitle = facts.join(" · ");
    return details;
}

}  // namespace lanescope
