#include "widgets/timeline/timeline_scene.h"

#include <QStringList>
#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/trace/running_call.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/trace_context.h"

namespace lanescope {
namespace {

using Band = TrackLayout::Band;

constexpr int kOverhang = 16;

QString describeItem(const Trace& trace, const DrawItem& item) {
    QStringList lines;
    if (item.count > 1)
        lines << displayText(formatCount(item.count, "event") + " are folded here. The longest:");
    lines << displayText(trace.text(item.name));
    if (!showsOrderOnly(trace) && (item.count > 1 || !hasFlag(item.flags, EventFlags::Untimed))) {
        lines << displayText(formatDuration(item.longest)) +
                     (trace.info().emulatedArch.empty() ? "" : " (emulated)") +
                     (item.count > 1 ? "" : ", from " + formatTimestamp(item.start - trace.span().begin));
    }
    if (item.count == 1) lines << describeFlags(item.flags, item.kind);
    return lines.join('\n');
}

QString describeSample(const Trace& trace, const Track& counter, const DrawItem& item) {
    const QString value =
        item.count == 1 ? formatSample(counter, item.latest)
                        : QString("%1, from %2 to %3")
                              .arg(displayText(formatCount(item.count, "sample")),
                                   formatSample(counter, item.lowest), formatSample(counter, item.highest));
    return displayText(counter.name) + '\n' + value + ", at " +
           formatTimestamp(item.start - trace.span().begin);
}

QString describeTrack(const Trace& trace, const Track& track, const Band& band) {
    QStringList lines(displayText(trackTitle(track)));
    if (band.isPinned && track.parent) lines << "Of " + displayText(trackTitle(trace.track(*track.parent)));
    if (isDerived(band.track))
        return lines.join('\n') + "\nWorked out from the trace's calls and allocations";
    if (const auto address = track.properties.find(property::kPciAddress); address != track.properties.end())
        lines << "PCI address " + displayText(address->second);
    if (band.rows > 0) lines << displayText(formatCount(trace.eventCount(band.track), "event"));
    return lines.join('\n');
}

QString describePause(const DrawItem& pause) {
    const QString state = pause.end == kMaxTime ? "Recording is off."
                          : pause.count > 1
                              ? displayText("Recording was off " + formatCount(pause.count) + " times here.")
                              : displayText("Recording was off for " + formatDuration(pause.longest) + '.');
    return state + "\nWhat the program did meanwhile is not in the capture.";
}

}  // namespace

int TimelineScene::xOf(Time time) const {
    const double x = std::clamp<double>(scale.xOf(time), -kOverhang, scale.width() + kOverhang);
    return headerWidth + static_cast<int>(std::floor(x));
}

std::span<const Band> TimelineScene::visibleBands() const {
    return layout.between(scrollY + fixedHeight(), toLayoutY(size.height()));
}

QRect TimelineScene::pinBox(const Band& band) const {
    constexpr int kSide = 16;
    const int height = std::min(band.height, layout.rowHeight() + 2 * TrackLayout::kPadding);
    return {(band.rows == 0 ? size.width() : headerWidth) - kSide - 5,
            toViewY(band.top) + (height - kSide) / 2, kSide, kSide};
}

Time TimelineScene::snappedTimeAt(QPoint position) const {
    const Hit hit = hitAt(position);
    if (!hit.item || hit.item->count > 1) return timeAt(position.x());
    const auto distance = [&](Time edge) { return std::abs(xOf(edge) - position.x()); };
    const Time nearest = std::ranges::min({hit.item->start, hit.item->end}, {}, distance);
    return distance(nearest) <= kHitTolerance ? nearest : timeAt(position.x());
}

QRect TimelineScene::box(const Band& band, int row, Time start, Time end) const {
    const int left = xOf(start);
    return {left, toViewY(layout.rowTop(band, row)), std::max(xOf(end) - left, 1), layout.rowHeight() - 1};
}

std::optional<QRect> TimelineScene::box(const PlacedEvent& event) const {
    const Band* band = layout.find(event.id.track);
    if (!band || event.row >= band->rows) return std::nullopt;
    return box(*band, event.row, event.start, event.end);
}

std::vector<DrawItem> TimelineScene::pauses(TrackId process) const {
    std::vector<DrawItem> found;
    for (const DrawItem& item : frame.items(process, 0)) {
        if (item.kind == EventKind::Pause) found.push_back(item);
    }
    if (const auto since = frame.trace() ? frame.trace()->pausedSince(process) : std::nullopt)
        found.push_back({.start = *since, .end = kMaxTime, .kind = EventKind::Pause});
    return found;
}

TimelineScene::Hit TimelineScene::hitAt(QPoint position) const {
    const int y = toLayoutY(position.y());
    const std::span<const TrackLayout::Band> bands = layout.between(y, y + 1);
    if (position.y() < rulerHeight || bands.empty()) return {};
    const TrackLayout::Band& band = bands.front();
    if (position.x() < headerWidth || band.rows == 0) return {&band};
    const int row = std::clamp((y - layout.rowTop(band, 0)) / layout.rowHeight(), 0, band.rows - 1);
    const Time time = timeAt(position.x());
    if (band.isCounter) {
        // A value holds until the next.
        const std::span<const DrawItem> samples = frame.items(band.track, 0);
        const auto next = std::ranges::upper_bound(samples, timeAt(position.x() + 1), {}, &DrawItem::start);
        return {&band, next == samples.begin() ? nullptr : &*std::prev(next)};
    }
    const Time tolerance = timeAt(position.x() + kHitTolerance) - time;
    return {&band, frame.itemAt(band.track, row, time, tolerance)};
}

QString describePlace(const TimelineScene& scene, const Trace& trace, QPoint position) {
    if (position.y() < scene.rulerHeight) {
        for (const TimelineScene::Mark& mark : scene.marks) {
            if (std::abs(scene.xOf(mark.range.begin) - position.x()) <= 2 * TimelineScene::kHitTolerance)
                return mark.note.isEmpty() ? "A bookmark" : mark.note;
        }
        return "Drag here to select and measure a range of time.";
    }
    const TimelineScene::Hit hit = scene.hitAt(position);
    if (hit.item && hit.band->isCounter)
        return describeSample(trace, shownTrack(trace, scene.counters, hit.band->track), *hit.item);
    if (hit.item) return describeItem(trace, *hit.item);
    if (!hit.band) return {};
    if (scene.pinBox(*hit.band).contains(position)) return hit.band->isPinned ? "Unpin" : "Pin to the top";
    if (position.x() < scene.headerWidth)
        return describeTrack(trace, shownTrack(trace, scene.counters, hit.band->track), *hit.band);
    const Time time = scene.timeAt(position.x());
    if (const auto call = runningCallOf(trace.track(hit.band->track)); call && call->start <= time)
        return displayText(call->name) + "\nThe call has not returned, as far as the capture goes.";
    if (!hit.band->process) return {};
    for (const DrawItem& pause : scene.pauses(*hit.band->process)) {
        if (pause.start <= time && time < pause.end) return describePause(pause);
    }
    return {};
}

}  // namespace lanescope
