#include "widgets/window/workspace.h"

#include <QAction>
#include <QDockWidget>
#include <QLayout>
#include <QTabWidget>
#include <algorithm>

#include "core/live/live_session.h"
#include "widgets/allocations/allocations_view.h"
#include "widgets/analysis/analysis_source.h"
#include "widgets/analysis/analysis_views.h"
#include "widgets/analysis/compare_view.h"
#include "widgets/analysis/section_view.h"
#include "widgets/arguments/arguments_view.h"
#include "widgets/bookmarks/bookmarks.h"
#include "widgets/bookmarks/bookmarks_view.h"
#include "widgets/buffers/buffer_view.h"
#include "widgets/capture/output_view.h"
#include "widgets/checks/faults_view.h"
#include "widgets/collectives/collectives_view.h"
#include "widgets/common/detail_tree.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/events_view.h"
#include "widgets/info/info_view.h"
#include "widgets/lanes/console_view.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lanes_view.h"
#include "widgets/replay/replay_view.h"
#include "widgets/source/source_view.h"
#include "widgets/statistics/statistics_view.h"
#include "widgets/timeline/timeline_pane.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/dock_layouts.h"

namespace lanescope {
namespace {

void bringUp(QDockWidget* dock) {
    dock->show();
    // A dock has no tab to raise until it has been laid out.
    dock->parentWidget()->layout()->activate();
    dock->raise();
}

void focusWithin(QWidget& view) {
    const QList<QWidget*> parts = view.findChildren<QWidget*>();
    const auto first = std::ranges::find_if(parts, [](const QWidget* part) {
        return part->isVisible() && part->isEnabled() &&
               (part->focusPolicy() & Qt::StrongFocus) == Qt::StrongFocus;
    });
    (first == parts.end() ? &view : *first)->setFocus();
}

}  // namespace

Workspace::Workspace(TraceContext& context, CaptureRun& run, const QString& bookmarksFolder,
                     const QString& lanescopeProgram)
    : m_debugger(new LaneDebugger(context, this)),
      m_timeline(&(new TimelinePane(context))->timeline()),
      m_events(new EventsView(context)),
      m_lanes(new LanesView(*m_debugger)),
      m_output(new OutputView(run)),
      m_analysis(new AnalysisSource(context, this)),
      m_comparison(new CompareView(context)),
      m_bookmarks(new Bookmarks(context, bookmarksFolder, this)),
      m_buffer(new BufferView(context)),
      m_faults(new FaultsView(context)),
      m_findings(new QTabWidget) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCentralWidget(m_timeline->parentWidget());
    auto* statistics = new StatisticsView(context);
    addDock("statistics", "Statistics", statistics);
    m_eventsDock = addDock("events", "Events", m_events);
    auto* arguments = new ArgumentsView(context);
    m_argumentsDock = addDock("arguments", "Arguments", arguments);
    auto* allocations = new AllocationsView(context);
    addDock("allocations", "Allocations", allocations);
    addDock("capture", "Capture", new InfoView(context));
    auto* source = new SourceView(context);
    m_sourceDock = addDock("programs", "Source", source);
    m_lanesDock = addDock("lanes", "Lanes", m_lanes);
    m_consoleDock = addDock("console", "Lane console", new ConsoleView(*m_debugger));
    m_outputDock = addDock("output", "Program output", m_output);
    connect(statistics, &StatisticsView::nameActivated, this, [this](const QString& name) {
        m_events->filterByName(name);
        bringUp(m_eventsDock);
    });
    connect(allocations, &AllocationsView::lifeActivated, this,
            [this](TimeRange life) { m_timeline->showRange(life); });
    connect(&arguments->tree(), &DetailTree::pointerClicked, this, [this, &context](quint32 offset) {
        bringUp(m_bufferDock);
        m_buffer->showPlace({.launch = context.selection().launch.value_or(0), .argumentOffset = offset});
    });
    // These two follow the selected launch themselves, and so stay in front.
    const auto offer = [this](QDockWidget* dock) {
        const auto covers = [&](QDockWidget* other) {
            return isInSight(*other) && tabifiedDockWidgets(dock).contains(other);
        };
        if (!covers(m_bufferDock) && !covers(m_replayDock)) raiseUnlessInTheWay(dock);
    };
    connect(m_debugger, &LaneDebugger::opened, this, [this, offer] { offer(m_lanesDock); });
    connect(source, &SourceView::firstKernelFound, this, [this, offer] { offer(m_sourceDock); });
    addDataDocks(context, lanescopeProgram);
    addAnalysisDocks(context);
    addCollectivesDock(context);
    addBookmarksDock();
    m_layouts = new DockLayouts(*this);
}

void Workspace::addAnalysisDocks(TraceContext& context) {
    auto* findings = new FindingsView(*m_analysis);
    auto* details = new AnalysisView(*m_analysis);
    m_findings->setDocumentMode(true);
    m_findings->addTab(findings, "Speed");
    m_findings->addTab(m_faults, "Faults");
    m_findingsDock = addDock("findings", "Findings", m_findings);
    m_analysisDock = addDock("analysis", "Analysis", details);
    m_compareDock = addDock("compare", "Compare", m_comparison);
    connect(m_findingsDock, &QDockWidget::visibilityChanged, findings, &AnalysisPanel::refresh,
            Qt::QueuedConnection);
    connect(m_analysisDock, &QDockWidget::visibilityChanged, details, &AnalysisPanel::refresh,
            Qt::QueuedConnection);
    for (SectionView* view : {&findings->sections(), &details->sections(), &m_comparison->sections()}) {
        connect(view, &SectionView::linkActivated, this,
                [this, &context](const report::Link& link) { follow(link, context); });
    }
    // The two share a place, in which the findings lead until something is selected.
    connect(&context, &TraceContext::traceChanged, this, [this] {
        if (isInSight(*m_argumentsDock) && tabifiedDockWidgets(m_argumentsDock).contains(m_findingsDock))
            m_findingsDock->raise();
    });
    connect(&context, &TraceContext::selectionChanged, this, [this, &context] {
        if (context.selection().event || context.selection().launch) raiseUnlessInTheWay(m_argumentsDock);
    });
}

void Workspace::follow(const report::Link& link, TraceContext& context) {
    if (link.element) {
        bringUp(m_bufferDock);
        return m_buffer->showPlace(
            {.launch = link.element->launch, .name = link.element->buffer, .index = link.element->index});
    }
    goTo(link.range);
    if (link.event) context.selectEvent(context.trace(), *link.event, TraceContext::Reveal::Yes);
}

void Workspace::addCollectivesDock(TraceContext& context) {
    auto* view = new CollectivesView(context);
    m_collectivesDock = addDock("collectives", "Collectives", view);
    connect(m_collectivesDock, &QDockWidget::visibilityChanged, view, &CollectivesView::refresh,
            Qt::QueuedConnection);
    connect(
        view, &CollectivesView::jobOpened, this, [this] { raiseUnlessInTheWay(m_collectivesDock); },
        Qt::QueuedConnection);
    connect(view, &CollectivesView::linkActivated, this,
            [this, &context](const report::Link& link) { follow(link, context); });
}

void Workspace::addDataDocks(TraceContext& context, const QString& lanescopeProgram) {
    auto* replay = new ReplayView(context, lanescopeProgram);
    m_bufferDock = addDock("buffer", "Buffer", m_buffer);
    m_replayDock = addDock("replay", "Replay", replay);
    connect(m_bufferDock, &QDockWidget::visibilityChanged, m_buffer, &BufferView::refresh,
            Qt::QueuedConnection);
    connect(m_replayDock, &QDockWidget::visibilityChanged, replay, &ReplayView::refresh,
            Qt::QueuedConnection);
    connect(m_buffer, &BufferView::writerWanted, this,
            [this](std::uint64_t launch, std::size_t region, std::uint64_t offset, std::uint64_t size) {
                bringUp(m_lanesDock);
                m_debugger->runToLastWrite(launch, region, offset, size);
            });
    connect(m_faults, &FaultsView::errorsCounted, this, [this](int count) {
        m_findings->setTabText(m_findings->indexOf(m_faults),
                               count > 0 ? QString("Faults (%1)").arg(count) : "Faults");
    });
    connect(m_faults, &FaultsView::elementWanted, this, [this](const checks::Finding& finding) {
        bringUp(m_bufferDock);
        const checks::ElementPlace& element = finding.element.value();
        m_buffer->showPlace(
            {.launch = finding.launch.value_or(0), .name = element.buffer, .index = element.index});
    });
    connect(m_faults, &FaultsView::laneWanted, this, [this](const checks::Finding& finding) {
        bringUp(m_lanesDock);
        const checks::LanePlace& lane = finding.lane.value();
        m_debugger->runTo({finding.launch.value_or(0), lane.thread, lane.lane, finding.location});
    });
}

void Workspace::debugLive(const LiveOptions& options, const QString& firstStop) {
    bringUp(m_consoleDock);
    bringUp(m_lanesDock);
    resizeDocks({m_lanesDock}, {height() * 3 / 4}, Qt::Vertical);
    m_debugger->openLive(options);
    if (firstStop.isEmpty()) return;
    m_debugger->execute("break " + firstStop);
    if (options.cores.empty()) m_debugger->execute(options.process ? "continue" : "run");
}

void Workspace::checkForFaults() {
    m_findings->setCurrentWidget(m_faults);
    m_faults->check(true);
}

void Workspace::addBookmarksDock() {
    auto* view = new BookmarksView(*m_bookmarks);
    m_bookmarksDock = addDock("bookmarks", "Bookmarks", view);
    connect(view, &BookmarksView::chosen, this, &Workspace::goTo);
    connect(m_timeline, &TimelineView::bookmarkWanted, this, [this, view](TimeRange range) {
        const int row = m_bookmarks->add(range);
        bringUp(m_bookmarksDock);
        view->editNote(row);
    });
    connect(m_bookmarks, &Bookmarks::changed, this, [this] {
        std::vector<TimelineScene::Mark> marks;
        for (const Bookmark& bookmark : m_bookmarks->all()) marks.push_back({bookmark.range, bookmark.note});
        m_timeline->setMarks(std::move(marks));
    });
}

void Workspace::goTo(TimeRange range) {
    const Time half = range.length() > 0 ? 0 : m_timeline->scene().scale.view().length() / 2;
    m_timeline->showRange(
        {std::max(range.begin, kMinTime + half) - half, std::min(range.end, kMaxTime - half) + half},
        half > 0 ? 0 : 0.5);
}

void Workspace::compareWith(const QStringList& baseline) {
    bringUp(m_compareDock);
    baseline.isEmpty() ? m_comparison->askForBaseline() : m_comparison->openBaseline(baseline);
}

const QList<QAction*>& Workspace::runActions() const {
    return m_lanes->runActions();
}

QList<QAction*> Workspace::dockActions() const {
    QList<QAction*> actions;
    for (const QDockWidget* dock : m_docks) actions << dock->toggleViewAction();
    return actions;
}

QList<QAction*> Workspace::makeGoToActions() {
    auto* timeline = new QAction("Go to the timeline", this);
    timeline->setShortcut(QKeySequence("Ctrl+T"));
    connect(timeline, &QAction::triggered, m_timeline, qOverload<>(&QWidget::setFocus));
    QList<QAction*> actions{timeline};
    for (QDockWidget* dock : m_docks) {
        actions << new QAction("Go to " + dock->windowTitle(), this);
        connect(actions.last(), &QAction::triggered, dock, [dock] {
            bringUp(dock);
            focusWithin(*dock->widget());
        });
    }
    return actions;
}

void Workspace::showFaults() {
    bringUp(m_findingsDock);
    checkForFaults();
}

void Workspace::findEvents() {
    bringUp(m_eventsDock);
    m_events->focusFilter();
}

void Workspace::putOutputAway() {
    QDockWidget* covered = std::exchange(m_underOutput, nullptr);
    if (covered && isInSight(*m_outputDock)) raiseUnlessInTheWay(covered);
}

void Workspace::showOutput() {
    bringUp(m_outputDock);
}

void Workspace::offerOutput() {
    layout()->activate();
    for (QDockWidget* dock : tabifiedDockWidgets(m_outputDock)) {
        if (isInSight(*dock)) m_underOutput = dock;
    }
    raiseUnlessInTheWay(m_outputDock);
}

/// Leaves a closed dock closed, and does not cover a dock that the user is working in.
void Workspace::raiseUnlessInTheWay(QDockWidget* dock) {
    const auto hasFocus = [this](const QDockWidget* other) {
        return other->isAncestorOf(window()->focusWidget());
    };
    if (!dock->isFloating() && std::ranges::none_of(tabifiedDockWidgets(dock), hasFocus)) dock->raise();
}

QDockWidget* Workspace::addDock(const char* name, const QString& title, QWidget* view) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setWidget(view);
    m_docks << dock;
    return dock;
}

}  // namespace lanescope
