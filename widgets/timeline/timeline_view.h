#pragma once

#include <QAbstractScrollArea>
#include <set>

#include "widgets/timeline/timeline_scene.h"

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
    /// Selects the event `offset` places along the selected track, or the first in view if none is selected.
    void selectNeighbour(int offset);

    /// While a capture grows, the view keeps to its end until it is moved.
    bool isFollowing() const { return m_following; }
    /// Following again keeps the present zoom.
    void setFollowing(bool following);

signals:
    void followingChanged(bool following);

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

private:
    struct Drag {
        QPoint origin;
        TimeScale scale;
        int scrollY = 0;
        bool selectsRange = false;
        bool moved = false;
    };

    void openTrace();
    void findDeviceWork(bool show);
    void growTrace();
    void showEnd();
    void layOutTracks();
    /// The user moved the view.
    void viewMoved();
    void viewChanged();
    void requestFrame();
    void reveal(const PlacedEvent& event);
    void zoomAroundFocus(double factor);
    void hover(std::optional<QPoint> position);
    void click(QPoint position);

    TraceContext& m_context;
    BackgroundJob* m_job;
    TimelineScene m_scene;
    std::set<TrackId> m_collapsed;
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
