#include "widgets/arguments/selection_details.h"

#include "core/arguments/arguments.h"
#include "core/base/text.h"
#include "core/debuginfo/names.h"
#include "widgets/arguments/launch_details.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

constexpr std::size_t kMostWorkListed = 500;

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

void addLaunch(SelectionDetails& details, const Trace& trace, const Launch& launch,
               const ArgumentReader& reader) {
    const LaunchArguments arguments = reader.read(launch);
    if (!arguments.note.empty()) details.notes << displayText(arguments.note);
    details.sections.push_back(argumentsOf(arguments));
    details.sections.push_back(geometryOf(launch, trace.kernel(launch.kernel)));
}

/// Each row leads to its event.
Detail workOf(const Trace& trace, std::span<const PlacedEvent> works) {
    Detail section{"Device work", displayText(formatCount(works.size(), "piece"))};
    for (const PlacedEvent& work : works.first(std::min(works.size(), kMostWorkListed))) {
        section.children.push_back({.name = displayText(toText(work.kind)),
                                    .value = shortEventName(trace, work.kind, work.name),
                                    .type = durationOf(trace, work),
                                    .link = work});
    }
    if (works.size() > kMostWorkListed)
        section.children.push_back({"…", displayText(formatCount(works.size() - kMostWorkListed) + " more")});
    return section;
}

/// For device work, what its call was made within.
void addEnclosing(SelectionDetails& details, const Trace& trace, const Selection& selection,
                  const PlacedEvent& event) {
    constexpr std::size_t kMostOpenRows = 8;
    const bool isOfCall = isDeviceWork(event.kind) && selection.call;
    Detail section{isOfCall ? "Issued within" : "Within"};
    for (const PlacedEvent& outer : enclosingEvents(trace, isOfCall ? *selection.call : event)) {
        if (section.children.size() == kMostWorkListed) break;
        section.children.push_back({.name = displayText(toText(outer.kind)),
                                    .value = shortEventName(trace, outer.kind, outer.name),
                                    .type = durationOf(trace, outer),
                                    .link = outer});
    }
    section.startsFolded = section.children.size() > kMostOpenRows;
    if (section.startsFolded) section.value = section.children.front().value;
    if (!section.children.empty()) details.sections.push_back(std::move(section));
}

Detail flowsOf(const Trace& trace, std::span<const FlowLink> links) {
    Detail section{"Flows"};
    for (const FlowLink& link : links) {
        section.children.push_back({.name = link.isOutgoing ? "Leads to" : "Follows",
                                    .value = shortEventName(trace, link.other.kind, link.other.name),
                                    .type = displayText(trace.text(link.name)),
                                    .link = link.other});
    }
    return section;
}

/// The steps of a command's way through its queue, each with the time since the last.
Detail stepsOf(const Trace& trace, const Selection& selection) {
    const Event& event = *selection.event;
    const bool timed = !event.has(EventFlags::Untimed);
    const std::array<std::pair<const char*, std::optional<Time>>, 4> steps{
        {{"Queued", selection.queued},
         {"Submitted", selection.submitted},
         {"Started", timed ? std::optional(event.start) : std::nullopt},
         {"Ended", timed ? std::optional(event.end) : std::nullopt}}};
    Detail section{"Times"};
    std::optional<Time> last;
    for (const auto& [name, time] : steps) {
        if (!time) continue;
        section.children.push_back(
            {name, formatTimestamp(*time - trace.span().begin),
             last && *time >= *last ? "+ " + displayText(formatDuration(*time - *last)) : ""});
        last = time;
    }
    return section;
}

void addValues(SelectionDetails& details, const Trace& trace, const PlacedEvent& event) {
    const EventDetails stored = trace.details(event.id);
    Detail section{event.kind == EventKind::Call     ? "Call"
                   : event.kind == EventKind::Marker ? "Marker"
                                                     : "Fields"};
    for (const NamedValue& value : stored.values) {
        // Only a call is expected to have all of its values, and stepsOf() shows the times.
        const bool isStep =
            value.field.name == field_name::kQueued || value.field.name == field_name::kSubmitted;
        if (event.kind != EventKind::Call && (isStep || value.form == Value::Form::Absent)) continue;
        section.children.push_back(
            {displayText(value.field.name) + (value.field.out ? " (out)" : ""),
             value.form == Value::Form::Absent ? "not recorded" : displayText(value.text),
             displayText(value.field.type)});
    }
    if (!stored.result.empty()) section.children.push_back({"Result", displayText(stored.result)});
    if (!section.children.empty()) details.sections.push_back(std::move(section));
}

Detail transferOf(const Trace& trace, const Event& event) {
    Detail section{event.kind == EventKind::Fill ? "Fill" : "Copy"};
    // Several profilers do not write the size.
    section.children.push_back(event.bytes == 0 ? Detail{"Size", "0, or not recorded"}
                                                : Detail{"Size", displayText(formatBytes(event.bytes)),
                                                         displayText(formatCount(event.bytes, "byte"))});
    if (event.direction != CopyDirection::Unknown)
        section.children.push_back({"Direction", displayText(toText(event.direction))});
    if (!event.has(EventFlags::Untimed) && event.duration() > 0 && event.bytes > 0) {
        const double perSecond =
            static_cast<double>(event.bytes) * 1e9 / static_cast<double>(event.duration());
        section.children.push_back(
            {"Rate", displayText(formatBytes(static_cast<std::uint64_t>(std::min(perSecond, 1e19)))) + "/s" +
                         (trace.info().emulatedArch.empty() ? "" : " (emulated)")});
    }
    return section;
}

Detail factsOf(const Trace& trace, const PlacedEvent& event, const Selection& selection) {
    Detail section{"Event"};
    if (event.kind == EventKind::Sample)
        section.children.push_back({"Value", formatSample(trace.track(event.id.track), event.sampleValue())});
    if (event.kind == EventKind::Kernel || event.kind == EventKind::Marker || event.kind == EventKind::Other)
        section.children.push_back({"Name", displayText(trace.text(event.name))});
    section.children.push_back({"Start", formatTimestamp(event.start - trace.span().begin)});
    section.children.push_back({"Duration", durationOf(trace, event)});
    section.children.push_back({"Track", placeOf(trace, event.id.track)});
    if (isDeviceWork(event.kind) && selection.call) {
        QString cause = displayText(trace.text(selection.call->name));
        if (!event.has(EventFlags::Untimed) && event.start >= selection.call->start) {
            cause += displayText(", " + formatDuration(event.start - selection.call->start) + " earlier");
        }
        section.children.push_back({.name = "Issued by", .value = cause, .link = selection.call});
    }
    return section;
}

}  // namespace

SelectionDetails readDetails(const Trace& trace, const ArgumentReader& arguments,
                             const Selection& selection) {
    SelectionDetails details;
    QStringList facts;
    const bool isCall = selection.event && selection.event->kind == EventKind::Call;
    const auto kernels = std::ranges::count(selection.work, EventKind::Kernel, &Event::kind);
    const std::optional<Launch> launch =
        selection.launch ? std::optional(trace.launch(*selection.launch)) : std::nullopt;
    if (kernels > 1) {
        // No one kernel's arguments are those of a graph launch.
        facts << displayText(formatCount(kernels, "kernel"));
        details.sections.push_back(workOf(trace, selection.work));
    } else if (launch) {
        details.title = displayText(shortKernelName(trace.kernel(launch->kernel).name));
        facts << QString("Launch %1").arg(*selection.launch) + (isCall ? " of " + details.title : "");
        addLaunch(details, trace, *launch, arguments);
    }
    if (const auto site = launch ? callSiteOf(trace.callStack(launch->stack)) : std::nullopt)
        details.sections.push_back(*site);
    if (const std::optional<PlacedEvent>& event = selection.event) {
        details.title = shortEventName(trace, event->kind, event->name);
        facts << displayText(trackTitle(trace.track(event->id.track))) << durationOf(trace, *event);
        // With --dump every launch is disturbed, which is no cause for a warning each time.
        const auto unusual =
            static_cast<EventFlags>(toNumber(event->flags) & ~toNumber(EventFlags::Disturbed));
        details.notes << describeFlags(unusual, event->kind);
        if (event->kind == EventKind::Pause)
            details.notes << "What the program did meanwhile is not in the capture.";
        if (event->has(EventFlags::Disturbed) && !event->has(EventFlags::Untimed))
            facts << "disturbed by dumping";
        if (event->kind == EventKind::Copy || event->kind == EventKind::Fill) {
            details.sections.push_back(transferOf(trace, *event));
        }
        if (selection.queued || selection.submitted) details.sections.push_back(stepsOf(trace, selection));
        // Which operator launched a kernel says more than the fields of either.
        if (isDeviceWork(event->kind)) addEnclosing(details, trace, selection, *event);
        addValues(details, trace, *event);
        if (!isDeviceWork(event->kind) && kernels <= 1 && !selection.work.empty())
            details.sections.push_back(workOf(trace, selection.work));
        details.sections.push_back(factsOf(trace, *event, selection));
        if (!selection.flows.empty()) details.sections.push_back(flowsOf(trace, selection.flows));
        if (!isDeviceWork(event->kind)) addEnclosing(details, trace, selection, *event);
    }
    details.subtitle = facts.join(" · ");
    return details;
}

}  // namespace lanescope
