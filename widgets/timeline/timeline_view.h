#pragma once

#include <QAbstractScrollArea>

#include "widgets/timeline/timeline_scene.h"
#include "widgets/timeline/zoom_history.h"

namespace lanescope {

class BackgroundJob;
class TraceContext;

/// The timeline. It turns input into changes of its scene and of the shared selection. Draw lists are read in
/// the background, one request at a time, and painting never waits for them.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(TraceContext& context);

    const TimelineScene& scene() const { return m_scene; }

    /// Shows `margin` times its length on each side too.
    void showRange(TimeRange range, double margin = 0.03);
    void zoomIn();
    void zoomOut();
    /// Fits the selected range, or else the selected event, or else the device work.
    void fit();
    void fitAll();
    void panTo(Time begin);
    const ZoomHistory& history() const { return m_history; }
    void goBack();
    void goForward();
    /// Selects the range of the selected event.
    void measureSelection();
    /// Asks for a bookmark of the selected range, or else of the selected event, the pointer or the middle.
    void markPlace();
    void setMarks(std::vector<TimelineScene::Mark> marks);
    void setSearch(std::shared_ptr<const NameSearch> search);
    /// As TrackArrangement has it. Going to an event that it hides clears it.
    void setTrackFilter(const QString& filter);
    const QString& trackFilter() const { return m_arrangement.filter; }
    /// Those of a very large trace are shown only by a call after it has opened.
    void setCountersShown(bool shown);
    /// Selects the event `offset` places along the selected track, or the first in view if none is selected.
    void selectNeighbour(int offset);

    /// While a capture grows, the view keeps to its end until it is moved.
    bool isFollowing() const { return m_following; }
    /// Following again keeps the present zoom.
    void setFollowing(bool following);

signals:
    void followingChanged(bool following);
    void countersShownChanged(bool shown);
    void bookmarkWanted(lanescope::TimeRange range);
    /// The view, the range or the marks.
    void sceneChanged();

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Drag {
        QPoint origin;
        TimeScale scale;
        int scrollY = 0;
        bool selectsRange = false;
        /// Where such a range began.
        Time anchor = 0;
        /// The track that is being moved.
        std::optional<TrackId> track;
        bool moved = false;
    };

    void openTrace();
    void findDeviceWork(bool show);
    void growTrace();
    void showEnd();
    void layOutTracks();
    /// The user moved the view.
    void viewMoved(ZoomHistory::Move move);
    void viewChanged();
    void requestFrame();
    void reveal(const PlacedEvent& event);
    void zoomAroundFocus(double factor);
    void hover(std::optional<QPoint> position);
    void click(QPoint position);
    void toggleCollapsed(TrackId track);
    void togglePinned(TrackId track);
    void collapseAll(bool collapses);
    /// To that place among its siblings.
    void moveTrack(TrackId track, std::ptrdiff_t place);
    /// Shows where it would go if it were dropped at that height.
    void aimTrack(TrackId track, int y);
    void deriveCounters(bool isAsked);

    TraceContext& m_context;
    BackgroundJob* m_job;
    BackgroundJob* m_counterJob;
    TimelineScene m_scene;
    TrackArrangement m_arrangement;
    ZoomHistory m_history;
    /// The view as of its last change.
    TimeRange m_shown{0, 0};
    bool m_wantsCounters = true;
    TimeRange m_deviceWork{0, 0};
    std::optional<Drag> m_drag;
    int m_headerWidth = 0;
    bool m_following = false;
    /// The most time that is in view while following.
    Time m_followedLength = 0;
    bool m_opening = false;
    bool m_frameIsStale = false;
};

}  // namespace lanescope
