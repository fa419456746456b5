#pragma once

#include <QPoint>
#include <QRect>
#include <optional>

#include "widgets/timeline/time_scale.h"
#include "widgets/timeline/timeline_frame.h"
#include "widgets/timeline/track_layout.h"

class QFontMetrics;
class QPainter;

namespace lanescope {

class TraceContext;

/// All that decides how the timeline looks, apart from the selection. Geometry is in the viewport's pixels:
/// track headers on the left, the ruler on top.
struct TimelineScene {
    QSize size;
    int headerWidth = 0;
    int rulerHeight = 0;
    int scrollY = 0;
    TimeScale scale;
    TrackLayout layout;
    TimelineFrame frame;
    std::optional<QPoint> pointer;
    std::optional<EventId> hovered;
    /// The selected range, or the one that is being dragged out.
    std::optional<TimeRange> range;

    QRect trackArea() const { return QRect(QPoint(0, 0), size).adjusted(headerWidth, rulerHeight, 0, 0); }
    int toViewY(int layoutY) const { return layoutY + rulerHeight - scrollY; }
    int toLayoutY(int viewY) const { return viewY - rulerHeight + scrollY; }
    /// Times far out of view give a pixel just outside it.
    int xOf(Time time) const;
    Time timeAt(int x) const { return scale.timeAt(x - headerWidth); }
    std::span<const TrackLayout::Band> visibleBands() const;
    /// At least a pixel wide.
    QRect box(const TrackLayout::Band& band, int row, Time start, Time end) const;
    /// Nothing if the event's row is collapsed.
    std::optional<QRect> box(const PlacedEvent& event) const;
};

/// Room for the titles of the tracks, within reason.
int preferredHeaderWidth(const Trace& trace, const QFontMetrics& metrics);

void paintTimeline(QPainter& painter, const TimelineScene& scene, const TraceContext& context);

}  // namespace lanescope
