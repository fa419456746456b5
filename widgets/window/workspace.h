#pragma once

#include <QMainWindow>

namespace lanescope {

class CaptureRun;
class EventsView;
class LaneDebugger;
class LanesView;
class OutputView;
class TimelineView;
class TraceContext;

/// An open capture: the timeline, and the docks around it.
class Workspace : public QMainWindow {
public:
    Workspace(TraceContext& context, CaptureRun& run);

    TimelineView& timeline() const { return *m_timeline; }
    LaneDebugger& debugger() const { return *m_debugger; }
    OutputView& output() const { return *m_output; }
    const QList<QAction*>& runActions() const;
    QList<QAction*> dockActions() const;

    /// Brings up the events, with the focus in their filter.
    void findEvents();
    void showOutput();
    /// The same, unless the dock is closed or would cover one that the user is working in.
    void offerOutput();
    /// Undoes that, unless the user has turned to another dock or is working in this one.
    void putOutputAway();

    QByteArray saveLayout() const;
    /// Keeps the default if `layout` is empty, damaged, or from another version. Docks that it lacks get
    /// their default places.
    void restoreLayout(const QByteArray& layout);
    void resetLayout();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void raiseUnlessInTheWay(QDockWidget* dock);
    void placeDocksMissingFrom(const QByteArray& layout);
    QDockWidget* addDock(const char* name, const QString& title, QWidget* view);

    LaneDebugger* m_debugger;
    TimelineView* m_timeline;
    EventsView* m_events;
    LanesView* m_lanes;
    OutputView* m_output;
    QList<QDockWidget*> m_docks;
    QDockWidget* m_statisticsDock = nullptr;
    QDockWidget* m_eventsDock = nullptr;
    QDockWidget* m_argumentsDock = nullptr;
    QDockWidget* m_infoDock = nullptr;
    QDockWidget* m_allocationsDock = nullptr;
    QDockWidget* m_sourceDock = nullptr;
    QDockWidget* m_lanesDock = nullptr;
    QDockWidget* m_consoleDock = nullptr;
    QDockWidget* m_outputDock = nullptr;
    /// What offerOutput() covered.
    QDockWidget* m_underOutput = nullptr;
    /// Sizes mean nothing until the workspace has its own, so a layout waits for the first showing.
    std::optional<QByteArray> m_pendingLayout = QByteArray();
    /// Floating docks are windows of their own, which would stay up over the start page.
    QList<QDockWidget*> m_parkedDocks;
    QByteArray m_layoutWhenHidden;
};

}  // namespace lanescope
