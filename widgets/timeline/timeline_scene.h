#pragma once

#include <QPoint>
#include <QRect>
#include <QString>
#include <optional>

#include "core/analysis/search.h"
#include "widgets/timeline/time_scale.h"
#include "widgets/timeline/timeline_frame.h"
#include "widgets/timeline/track_layout.h"

namespace lanescope {

/// All that decides how the timeline looks, apart from the selection. Geometry is in the viewport's pixels:
/// track headers on the left, the ruler on top.
struct TimelineScene {
    /// In pixels.
    static constexpr int kHitTolerance = 4;

    struct Hit {
        const TrackLayout::Band* band = nullptr;
        const DrawItem* item = nullptr;
    };

    /// A bookmark.
    struct Mark {
        TimeRange range{0, 0};
        QString note;
    };

    /// Where a track that is being dragged would go: the line to draw, and its place among its siblings.
    struct Drop {
        int y = 0;
        std::ptrdiff_t place = 0;
    };

    QSize size;
    int headerWidth = 0;
    int rulerHeight = 0;
    int scrollY = 0;
    TimeScale scale;
    DerivedCounters counters;
    TrackLayout layout;
    TimelineFrame frame;
    std::optional<QPoint> pointer;
    std::optional<EventId> hovered;
    /// The selected range, or the one that is being dragged out.
    std::optional<TimeRange> range;
    std::vector<Mark> marks;
    /// What it does not match is dimmed. Null while nothing is sought.
    std::shared_ptr<const NameSearch> search;
    std::optional<Drop> drop;

    QRect trackArea() const { return QRect(QPoint(0, 0), size).adjusted(headerWidth, rulerHeight, 0, 0); }
    /// How much of the layout does not scroll: the pinned tracks, unless they would leave no room for the
    /// others.
    int fixedHeight() const {
        return layout.pinnedHeight() <= trackArea().height() * 3 / 4 ? layout.pinnedHeight() : 0;
    }
    int toViewY(int layoutY) const { return layoutY + rulerHeight - (layoutY < fixedHeight() ? 0 : scrollY); }
    int toLayoutY(int viewY) const {
        return viewY - rulerHeight + (viewY - rulerHeight < fixedHeight() ? 0 : scrollY);
    }
    /// Times far out of view give a pixel just outside it.
    int xOf(Time time) const;
    Time timeAt(int x) const { return scale.timeAt(x - headerWidth); }
    /// The same, or the edge of an event that lies within reach of that place.
    Time snappedTimeAt(QPoint position) const;
    std::span<const TrackLayout::Band> fixedBands() const { return layout.between(0, fixedHeight()); }
    /// Those that scroll.
    std::span<const TrackLayout::Band> visibleBands() const;
    /// What pins or unpins the track.
    QRect pinBox(const TrackLayout::Band& band) const;
    /// At least a pixel wide.
    QRect box(const TrackLayout::Band& band, int row, Time start, Time end) const;
    /// Nothing if the event's row is collapsed.
    std::optional<QRect> box(const PlacedEvent& event) const;
    /// The times at which the process's recording was off, as far as the frame has them.
    std::vector<DrawItem> pauses(TrackId process) const;
    Hit hitAt(QPoint position) const;
};

/// What a tooltip says of this place. Empty if nothing.
QString describePlace(const TimelineScene& scene, const Trace& trace, QPoint position);

}  // namespace lanescope
