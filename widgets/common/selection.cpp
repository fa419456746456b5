#include "widgets/common/selection.h"
#include "core/collectives/api_call.h"

#include <algorithm>

namespace lanescope {
namespace {

void addQueueTimes(Selection& selection, const Trace& trace) {
    for (const NamedValue& value : trace.details(selection.event->id).values) {
        if (value.field.kind != ValueKind::Timestamp || value.form != Value::Form::Number) continue;
        const Time time = std::clamp(static_cast<Time>(value.bits), kMinTime, kMaxTime);
        if (value.field.name == field_name::kQueued) selection.queued = time;
        if (value.field.name == field_name::kSubmitted) selection.submitted = time;
    }
}

}  // namespace

Selection selectionOf(const Trace& trace, const std::optional<PlacedEvent>& event) {
    if (!event) return {};
    Selection selection{.event = event, .launch = trace.launchOf(*event)};
    if (selection.launch) selection.launchKey = {event->correlation, event->part};
    if (isDeviceWork(event->kind)) {
        selection.call = trace.callOf(*event);
        selection.work = {*event};
        addQueueTimes(selection, trace);
    } else if (event->kind == EventKind::Call) {
        selection.call = event;
        selection.work = trace.workOf(*event);
        if (const auto function = collectives::functionCalled(trace.text(event->name));
            function && selection.work.empty())
            selection.work =
                isOperation(*function) ? workOfCollective(trace, *event) : workWithin(trace, *event);
    } else if (event->kind == EventKind::Operator) {
        selection.work = workWithin(trace, *event);
    }
    selection.flows = flowsOf(trace, *event);
    return selection;
}

Selection selectionOfLaunch(const Trace& trace, std::uint64_t number) {
    const Launch launch = trace.launch(number);
    const std::optional<PlacedEvent> kernel = trace.kernelEventOf(launch);
    Selection selection = selectionOf(trace, kernel ? kernel : trace.callOf(launch));
    selection.launch = number;
    selection.launchKey = {launch.correlation, launch.part};
    return selection;
}

std::optional<PlacedEvent> findAgain(const Trace& trace, const PlacedEvent& earlier) {
    const Event& sought = earlier;
    if (const auto same = trace.event(earlier.id); same && *same == sought) return same;
    const TrackId track = earlier.id.track;
    for (std::uint64_t position = trace.countBefore(track, sought.start);; ++position) {
        const std::optional<PlacedEvent> event = trace.event({track, position});
        if (!event || event->start != sought.start) return std::nullopt;
        if (*event == sought) return event;
    }
}

Selection findAgain(const Trace& trace, const Selection& earlier) {
    if (earlier.event) return selectionOf(trace, findAgain(trace, *earlier.event));
    if (!earlier.launchKey) return {};
    const auto [correlation, part] = *earlier.launchKey;
    const auto number = trace.launchOf({.correlation = correlation, .part = part, .kind = EventKind::Kernel});
    return number ? selectionOfLaunch(trace, *number) : Selection();
}

}  // namespace lanescope
