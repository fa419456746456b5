#include "widgets/window/workspace.h"

#include <QAction>
#include <QDockWidget>
#include <QHideEvent>
#include <QLayout>
#include <algorithm>

#include "widgets/arguments/arguments_view.h"
#include "widgets/capture/output_view.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/events_view.h"
#include "widgets/lanes/console_view.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lanes_view.h"
#include "widgets/statistics/statistics_view.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope {
namespace {

/// Raise it when docks come or go, so that an older stored layout gives way to the new default.
constexpr int kLayoutVersion = 1;

void bringUp(QDockWidget* dock) {
    dock->show();
    // A dock has no tab to raise until it has been laid out.
    dock->parentWidget()->layout()->activate();
    dock->raise();
}

}  // namespace

Workspace::Workspace(TraceContext& context, CaptureRun& run)
    : m_debugger(new LaneDebugger(context, this)),
      m_timeline(new TimelineView(context)),
      m_events(new EventsView(context)),
      m_lanes(new LanesView(*m_debugger)),
      m_output(new OutputView(run)) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCentralWidget(m_timeline);
    auto* statistics = new StatisticsView(context);
    m_statisticsDock = addDock("statistics", "Statistics", statistics);
    m_eventsDock = addDock("events", "Events", m_events);
    m_argumentsDock = addDock("arguments", "Arguments", new ArgumentsView(context));
    m_lanesDock = addDock("lanes", "Lanes", m_lanes);
    m_consoleDock = addDock("console", "Lane console", new ConsoleView(*m_debugger));
    m_outputDock = addDock("output", "Program output", m_output);
    connect(statistics, &StatisticsView::nameActivated, this, [this](const QString& name) {
        m_events->filterByName(name);
        bringUp(m_eventsDock);
    });
    connect(&context, &TraceContext::selectionChanged, this, [this, &context] {
        if (context.selection().launch && context.trace()->dumpCount() > 0) raiseLanes();
    });
    resetLayout();
}

const QList<QAction*>& Workspace::runActions() const {
    return m_lanes->runActions();
}

QList<QAction*> Workspace::dockActions() const {
    QList<QAction*> actions;
    for (const QDockWidget* dock : m_docks) actions << dock->toggleViewAction();
    return actions;
}

void Workspace::findEvents() {
    bringUp(m_eventsDock);
    m_events->focusFilter();
}

void Workspace::showOutput() {
    bringUp(m_outputDock);
}

QByteArray Workspace::saveLayout() const {
    if (m_pendingLayout) return *m_pendingLayout;
    return isVisible() ? saveState(kLayoutVersion) : m_layoutWhenHidden;
}

void Workspace::restoreLayout(const QByteArray& layout) {
    m_pendingLayout = layout;
}

void Workspace::resetLayout() {
    for (QDockWidget* dock : m_docks) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    addDockWidget(Qt::RightDockWidgetArea, m_argumentsDock);
    addDockWidget(Qt::BottomDockWidgetArea, m_statisticsDock);
    addDockWidget(Qt::BottomDockWidgetArea, m_eventsDock);
    for (QDockWidget* dock : {m_consoleDock, m_outputDock}) tabifyDockWidget(m_statisticsDock, dock);
    tabifyDockWidget(m_eventsDock, m_lanesDock);
    for (QDockWidget* dock : m_docks) dock->show();
    m_statisticsDock->raise();
    m_eventsDock->raise();
    resizeDocks({m_argumentsDock}, {width() * 31 / 100}, Qt::Horizontal);
    resizeDocks({m_statisticsDock, m_eventsDock}, {width() * 34 / 100, width() * 66 / 100}, Qt::Horizontal);
    resizeDocks({m_eventsDock}, {height() * 63 / 100}, Qt::Vertical);
}

void Workspace::showEvent(QShowEvent* event) {
    if (event->spontaneous()) return;
    for (QDockWidget* dock : std::exchange(m_parkedDocks, {})) dock->show();
    const std::optional<QByteArray> layout = std::exchange(m_pendingLayout, std::nullopt);
    if (layout && !restoreState(*layout, kLayoutVersion)) resetLayout();
}

void Workspace::hideEvent(QHideEvent* event) {
    if (event->spontaneous()) return;
    m_layoutWhenHidden = saveState(kLayoutVersion);
    for (QDockWidget* dock : m_docks) {
        if (!dock->isFloating() || dock->isHidden()) continue;
        dock->hide();
        m_parkedDocks << dock;
    }
}

/// Leaves a closed dock closed, and does not cover a dock that the user is working in.
void Workspace::raiseLanes() {
    const auto hasFocus = [this](const QDockWidget* dock) {
        return dock->isAncestorOf(window()->focusWidget());
    };
    if (!m_lanesDock->isFloating() && std::ranges::none_of(tabifiedDockWidgets(m_lanesDock), hasFocus))
        m_lanesDock->raise();
}

QDockWidget* Workspace::addDock(const char* name, const QString& title, QWidget* view) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setWidget(view);
    m_docks << dock;
    return dock;
}

}  // namespace lanescope
