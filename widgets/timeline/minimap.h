#pragma once

#include <QWidget>
#include <vector>

#include "core/trace/event.h"

namespace lanescope {

class BackgroundJob;
class TimelineView;
class TraceContext;

/// The whole trace in one strip: how busy the devices and the host were, and where the view is.
class Minimap : public QWidget {
public:
    /// The share of each stretch of the range in which something ran.
    struct Activity {
        TimeRange range{0, 0};
        std::vector<double> devices;
        std::vector<double> host;
    };

    Minimap(const TraceContext& context, TimelineView& timeline);

    const Activity& activity() const { return m_activity; }
    /// The strip itself, which lies above the timeline's events.
    QRect strip() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void read();
    double xOf(Time time) const;
    Time timeAt(double x) const;

    const TraceContext& m_context;
    TimelineView& m_timeline;
    BackgroundJob* m_job;
    Activity m_activity;
    /// From the view's start to where it was taken hold of.
    Time m_grip = 0;
};

}  // namespace lanescope
