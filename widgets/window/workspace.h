#pragma once

#include <QMainWindow>

class QTabWidget;

namespace lanescope {

class AnalysisSource;
class Bookmarks;
class BufferView;
class CaptureRun;
class CompareView;
class DockLayouts;
class EventsView;
class FaultsView;
class LaneDebugger;
class LanesView;
class OutputView;
class TimelineView;
class TraceContext;
struct LiveOptions;
struct TimeRange;
namespace report {
struct Link;
}

/// An open capture: the timeline, and the docks around it.
class Workspace : public QMainWindow {
public:
    Workspace(TraceContext& context, CaptureRun& run, const QString& bookmarksFolder,
              const QString& lanescopeProgram);

    TimelineView& timeline() const { return *m_timeline; }
    LaneDebugger& debugger() const { return *m_debugger; }
    OutputView& output() const { return *m_output; }
    AnalysisSource& analysis() const { return *m_analysis; }
    CompareView& comparison() const { return *m_comparison; }
    Bookmarks& bookmarks() const { return *m_bookmarks; }
    DockLayouts& layouts() const { return *m_layouts; }
    const QList<QAction*>& runActions() const;
    /// Those that open and close each dock.
    QList<QAction*> dockActions() const;
    /// Those that bring up each dock, and give it the keyboard.
    QList<QAction*> makeGoToActions();

    /// Brings up the events, with the focus in their filter.
    void findEvents();
    /// Brings up the comparison with these files, and asks for them if none is given.
    void compareWith(const QStringList& baseline);
    /// Brings up the lanes and their console. With a place to stop at, the program is run to it.
    void debugLive(const LiveOptions& options, const QString& firstStop);
    /// Turns the findings to their faults, and looks for those on the interpreter too.
    void checkForFaults();
    /// The same, and brings them up.
    void showFaults();

    void showOutput();
    /// The same, unless the dock is closed or would cover one that the user is working in.
    void offerOutput();
    /// Undoes that, unless the user has turned to another dock or is working in this one.
    void putOutputAway();

private:
    void addAnalysisDocks(TraceContext& context);
    void addDataDocks(TraceContext& context, const QString& lanescopeProgram);
    void addCollectivesDock(TraceContext& context);
    void addBookmarksDock();
    void follow(const report::Link& link, TraceContext& context);
    /// Shows that time in the middle, or that range with some room around it.
    void goTo(TimeRange range);
    void raiseUnlessInTheWay(QDockWidget* dock);
    QDockWidget* addDock(const char* name, const QString& title, QWidget* view);

    LaneDebugger* m_debugger;
    TimelineView* m_timeline;
    EventsView* m_events;
    LanesView* m_lanes;
    OutputView* m_output;
    AnalysisSource* m_analysis;
    CompareView* m_comparison;
    Bookmarks* m_bookmarks;
    BufferView* m_buffer;
    FaultsView* m_faults;
    QTabWidget* m_findings;
    QList<QDockWidget*> m_docks;
    DockLayouts* m_layouts = nullptr;
    QDockWidget* m_findingsDock = nullptr;
    QDockWidget* m_analysisDock = nullptr;
    QDockWidget* m_compareDock = nullptr;
    QDockWidget* m_collectivesDock = nullptr;
    QDockWidget* m_bookmarksDock = nullptr;
    QDockWidget* m_eventsDock = nullptr;
    QDockWidget* m_argumentsDock = nullptr;
    QDockWidget* m_sourceDock = nullptr;
    QDockWidget* m_bufferDock = nullptr;
    QDockWidget* m_replayDock = nullptr;
    QDockWidget* m_lanesDock = nullptr;
    QDockWidget* m_consoleDock = nullptr;
    QDockWidget* m_outputDock = nullptr;
    /// What offerOutput() covered.
    QDockWidget* m_underOutput = nullptr;
};

}  // namespace lanescope
