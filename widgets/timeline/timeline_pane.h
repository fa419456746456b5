#pragma once

#include <QWidget>

class QLabel;

namespace lanescope {

class BackgroundJob;
class Minimap;
class TimelineView;
class TraceContext;

/// The timeline, with the minimap above it and a summary of the selected range below.
class TimelinePane : public QWidget {
public:
    explicit TimelinePane(TraceContext& context);

    TimelineView& timeline() const { return *m_timeline; }

private:
    void summarize();

    const TraceContext& m_context;
    BackgroundJob* m_job;
    TimelineView* m_timeline;
    QLabel* m_summary;
};

}  // namespace lanescope
