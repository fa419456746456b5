// The main window's menus and tool bar.

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "core/analysis/summary.h"
#include "core/base/text.h"
#include "widgets/common/panel.h"
#include "widgets/common/plain_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/live_dialog.h"
#include "widgets/timeline/search_bar.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/command_palette.h"
#include "widgets/window/dock_layouts.h"
#include "widgets/window/export_bar.h"
#include "widgets/window/main_window.h"
#include "widgets/window/recording_controls.h"
#include "widgets/window/screenshot_dialog.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

constexpr const char* kThemeKey = "window/theme";
constexpr const char* kCountersKey = "window/counters";

constexpr const char* kTimelineHelp = R"(<h3>On the timeline</h3><table cellpadding="3">
<tr><td>Wheel, W and S, + and −</td><td>Zoom</td></tr>
<tr><td>Drag, Shift+wheel, A and D, ← and →</td><td>Pan</td></tr>
<tr><td>Wheel over the track names, ↑ and ↓</td><td>Scroll the tracks</td></tr>
<tr><td>Click; double-click</td><td>Select an event; zoom to it</td></tr>
<tr><td>Comma and full stop</td><td>Previous and next event</td></tr>
<tr><td>Drag on the ruler, Shift+drag</td><td>Select and measure a range of time</td></tr>
<tr><td>M; B</td><td>Select the range of the selected event; add a bookmark</td></tr>
<tr><td>Backspace; Shift+Backspace</td><td>Go back to the last view; go forward</td></tr>
<tr><td>Ctrl+F; F3; Shift+F3</td><td>Search; next match; previous match</td></tr>
<tr><td>Drag a track's name; right-click</td><td>Move the track; pin, move or collapse it</td></tr>
<tr><td>F; Home</td><td>Fit the selection; fit everything</td></tr>
<tr><td>End</td><td>Follow a running recording</td></tr>
<tr><td>Esc</td><td>Clear the range, then the selection</td></tr></table>)";

QString describeCapture(const Trace& trace) {
    const Summary summary = summarize(trace);
    std::string text = formatCount(summary.kernels, "kernel") + " · " +
                       formatCount(summary.copies, "copy", "copies") + " · " +
                       formatCount(summary.apiCalls, "call");
    // A generic trace has none of those.
    if (summary.kernels + summary.copies + summary.apiCalls == 0 && trace.eventCount() > 0)
        text = formatCount(trace.eventCount(), "event");
    if (summary.failedCalls > 0) text += " (" + formatCount(summary.failedCalls) + " failed)";
    if (summary.spanNs > 0) text += " · " + formatDuration(summary.spanNs);
    if (trace.dumpCount() > 0) text += ", with dumping";
    if (trace.info().ending.kind != Ending::Kind::Unknown) text += " · " + summary.ended;
    return displayText(text);
}

/// Ends the tool bar with the capture's totals, and with a badge if its times are emulated.
void addCaptureFacts(QToolBar& tools, const TraceContext& context) {
    auto* facts = new ElidedLabel("dim");
    facts->setObjectName("captureFacts");
    facts->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    facts->setContentsMargins(8, 0, 10, 0);
    facts->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    tools.addWidget(facts);
    QLabel* badge = plainLabel({}, "badge");
    badge->setToolTip(
        "Device times are those of an interpreter on a CPU, and say nothing of a real GPU's speed.");
    QAction* badgeSlot = tools.addWidget(badge);
    const auto refresh = [facts, badge, badgeSlot, &context] {
        const std::shared_ptr<const Trace>& trace = context.trace();
        facts->setText(trace ? describeCapture(*trace) : QString());
        badge->setText(trace ? "Emulated " + displayText(trace->info().emulatedArch.substr(0, 32))
                             : QString());
        badgeSlot->setVisible(context.isEmulated());
    };
    for (const auto signal : {&TraceContext::traceChanged, &TraceContext::traceGrew})
        QObject::connect(&context, signal, facts, refresh);
}

}  // namespace

void MainWindow::makeMenus() {
    m_toolBar = makeToolRow();
    m_toolBar->setMovable(false);
    m_toolBar->toggleViewAction()->setVisible(false);
    addToolBar(m_toolBar);
    makeFileMenu();
    makeViewMenu();
    makeLanesMenu();
    makeToolsMenu();
    makeWindowMenu();
    makeHelpMenu();
    connect(m_controls, &RecordingControls::activeChanged, m_toolBar->addWidget(m_controls),
            &QAction::setVisible);
    addCaptureFacts(*m_toolBar, *m_context);
}

void MainWindow::makeFileMenu() {
    QMenu* menu = menuBar()->addMenu("&File");
    QAction* capture = menu->addAction(themedIcon("record", &Theme::error), "&Capture…",
                                       QKeySequence("Ctrl+N"), this, &MainWindow::askForCapture);
    QAction* open =
        menu->addAction(themedIcon("open"), "&Open…", QKeySequence("Ctrl+O"), this, &MainWindow::askForFile);
    QAction* openFolder =
        menu->addAction("Open a &folder…", QKeySequence("Ctrl+Shift+O"), this, &MainWindow::askForFolder);
    m_recentMenu = menu->addMenu("Open &recent");
    QAction* closeFile = menu->addAction("C&lose", QKeySequence("Ctrl+W"), this, &MainWindow::closeCapture);
    menu->addSeparator();
    menu->addActions(m_controls->commands());
    menu->addSeparator();
    m_workspaceActions << menu->addAction("&Export…", QKeySequence("Ctrl+E"), this,
                                          [this] { m_export->ask({}, m_openPaths); });
    QAction* exportRange =
        menu->addAction("Export the &selected range…", QKeySequence("Ctrl+Shift+E"), this, [this] {
            if (const std::optional<TimeRange>& range = m_context->range())
                m_export->ask(*range, m_openPaths);
        });
    for (const auto signal : {&TraceContext::rangeChanged, &TraceContext::traceChanged})
        connect(m_context, signal, this,
                [this, exportRange] { exportRange->setEnabled(m_context->range().has_value()); });
    exportRange->setEnabled(false);
    m_workspaceActions << menu->addAction("Write a re&port…", QKeySequence("Ctrl+R"), this,
                                          &MainWindow::askForReport);
    menu->addAction("Screens&hot…", QKeySequence("Ctrl+Shift+S"), this,
                    [this] { (new ScreenshotDialog(*this, *m_workspace, *m_context))->open(); });
    menu->addAction("Cop&y a screenshot", QKeySequence("Ctrl+Shift+C"), this,
                    [this] { QApplication::clipboard()->setPixmap(grab()); });
    menu->addSeparator();
    menu->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
    m_idleActions = {capture, open, openFolder, m_recentMenu->menuAction(), closeFile};

    for (QAction* action : {capture, open}) {
        m_toolBar->addAction(action);
        auto* button = static_cast<QToolButton*>(m_toolBar->widgetForAction(action));
        // On a small screen, a recording's controls need the room.
        const auto fit = [button](bool isRecording) {
            button->setToolButtonStyle(isRecording ? Qt::ToolButtonIconOnly : Qt::ToolButtonTextBesideIcon);
        };
        connect(m_controls, &RecordingControls::activeChanged, button, fit);
        fit(false);
    }
    m_toolBar->addSeparator();
}

void MainWindow::makeViewMenu() {
    QMenu* menu = menuBar()->addMenu("&View");
    TimelineView* timeline = &m_workspace->timeline();
    const auto add = [&](const char* icon, const char* title, const QKeySequence& key,
                         std::function<void()> command) {
        QAction* action = menu->addAction(title, key, this, std::move(command));
        m_workspaceActions << action;
        if (!icon) return action;
        action->setIcon(themedIcon(icon));
        action->setToolTip(QString("%1 (%2)").arg(action->toolTip(), key.toString()));
        m_toolBar->addAction(action);
        return action;
    };
    add("zoom-in", "Zoom &in", QKeySequence("Ctrl++"), [timeline] { timeline->zoomIn(); });
    add("zoom-out", "Zoom &out", QKeySequence("Ctrl+-"), [timeline] { timeline->zoomOut(); });
    add(nullptr, "Fit the &selection", QKeySequence("Ctrl+1"), [timeline] { timeline->fit(); });
    add("zoom-fit", "Fit &everything", QKeySequence("Ctrl+0"), [timeline] { timeline->fitAll(); });
    QAction* back =
        add("back", "&Back to the last view", QKeySequence("Ctrl+["), [timeline] { timeline->goBack(); });
    QAction* forward =
        add("forward", "For&ward", QKeySequence("Ctrl+]"), [timeline] { timeline->goForward(); });
    connect(timeline, &TimelineView::sceneChanged, this, [timeline, back, forward] {
        back->setEnabled(timeline->history().canGoBack());
        forward->setEnabled(timeline->history().canGoForward());
    });
    menu->addSeparator();
    add("previous", "&Previous event", QKeySequence("Alt+Left"),
        [timeline] { timeline->selectNeighbour(-1); });
    add("next", "&Next event", QKeySequence("Alt+Right"), [timeline] { timeline->selectNeighbour(1); });
    add("bookmark", "Add a book&mark", QKeySequence("Ctrl+B"), [timeline] { timeline->markPlace(); });
    auto* search = new SearchBar(*m_context, *timeline);
    m_workspaceActions << m_toolBar->addWidget(search);
    add(nullptr, "Se&arch", QKeySequence("Ctrl+F"), [search] { search->takeFocus(); });
    add(nullptr, "Ne&xt match", QKeySequence("F3"),
        [search] { search->step(NameSearch::Direction::Forward); });
    add(nullptr, "Pre&vious match", QKeySequence("Shift+F3"),
        [search] { search->step(NameSearch::Direction::Backward); });
    add(nullptr, "&Filter the events", QKeySequence("Ctrl+Shift+F"), [this] { m_workspace->findEvents(); });
    add(nullptr, "Filter the &tracks", QKeySequence("Ctrl+Shift+T"),
        [this] { m_workspace->findChild<QWidget*>("trackFilter")->setFocus(); });
    add(nullptr, "&Clear the range", {}, [this] { m_context->setRange(std::nullopt); });
    menu->addSeparator();
    QAction* counters = menu->addAction("&Queue depth and memory tracks");
    counters->setCheckable(true);
    connect(timeline, &TimelineView::countersShownChanged, counters, &QAction::setChecked);
    timeline->setCountersShown(m_settings.value(kCountersKey, true).toBool());
    connect(counters, &QAction::triggered, this, [this, timeline](bool shown) {
        m_settings.setValue(kCountersKey, shown);
        timeline->setCountersShown(shown);
    });

    QAction* light = menu->addAction("&Light theme");
    light->setCheckable(true);
    light->setChecked(theme().kind == ThemeKind::Light);
    connect(light, &QAction::toggled, this, [this](bool isLight) {
        m_settings.setValue(kThemeKey, isLight ? "light" : "dark");
        applyStoredTheme(m_settings);
    });
}

void MainWindow::makeLanesMenu() {
    QMenu* menu = menuBar()->addMenu("&Lanes");
    menu->addActions(m_workspace->runActions());
    menu->addSeparator();
    // The dialog keeps what was typed for the next time.
    menu->addAction("&Debug a live program…", QKeySequence("Ctrl+Shift+D"), this, [this] {
        auto* dialog = findChild<LiveDialog*>();
        if (dialog == nullptr) {
            dialog = new LiveDialog(this);
            connect(dialog, &QDialog::accepted, this, [this, dialog] {
                showPage(m_workspace);
                m_workspace->debugLive(dialog->options(), dialog->firstStop());
            });
        }
        dialog->open();
    });
    LaneDebugger* debugger = &m_workspace->debugger();
    QAction* end = menu->addAction("&End the live session", this, [this, debugger] {
        debugger->endLive();
        if (m_pages->currentWidget() == m_workspace) showRestingPage();
    });
    end->setEnabled(false);
    for (const auto signal : {&LaneDebugger::opening, &LaneDebugger::snapshotChanged})
        connect(debugger, signal, end, [end, debugger] { end->setEnabled(debugger->isLive()); });
}

void MainWindow::makeToolsMenu() {
    QMenu* menu = menuBar()->addMenu("&Tools");
    m_workspaceActions << menu->addAction("&Compare with an earlier run…", QKeySequence("Ctrl+D"), this,
                                          [this] { m_workspace->compareWith({}); });
    m_workspaceActions << menu->addAction("Check for &faults", QKeySequence("Ctrl+Shift+K"), this,
                                          [this] { m_workspace->showFaults(); });
    menu->addAction(themedIcon("gauge"), "Memory &bandwidth test", this, &MainWindow::showBandwidthTest);
}

void MainWindow::makeWindowMenu() {
    QMenu* menu = menuBar()->addMenu("&Window");
    auto* palette = new CommandPalette(*menuBar());
    menu->addAction("&Command palette…", palette, [palette] { palette->open(); })
        ->setShortcuts({QKeySequence("Ctrl+Shift+P"), QKeySequence("Ctrl+K")});
    menu->addSeparator();
    m_toolBar->addSeparator();
    DockLayouts* layouts = &m_workspace->layouts();
    auto* choice = new QActionGroup(menu);
    for (int number = 1; const DockLayouts::Words& words : DockLayouts::kLayouts) {
        const QKeySequence key(QString("Alt+%1").arg(number++));
        QAction* action = menu->addAction(QString("&%1 layout").arg(words.title), key, layouts,
                                          [layouts, words] { layouts->choose(words.layout); });
        action->setIconText(words.title);
        action->setToolTip(QString("%1 (%2)").arg(words.purpose, key.toString()));
        action->setActionGroup(choice);
        action->setCheckable(true);
        const auto refresh = [action, layouts, words] {
            action->setChecked(layouts->current() == words.layout);
        };
        connect(layouts, &DockLayouts::chosen, action, refresh);
        refresh();
        m_toolBar->addAction(action);
        m_dockActions << action;
    }
    m_dockActions << menu->addAction("&Reset layout", QKeySequence("Alt+0"), layouts, &DockLayouts::reset);
    menu->addSeparator();
    QMenu* goTo = menu->addMenu("&Go to");
    goTo->addActions(m_workspace->makeGoToActions());
    QMenu* docks = menu->addMenu("&Open or close a dock");
    docks->addActions(m_workspace->dockActions());
    m_dockActions << goTo->menuAction() << docks->menuAction();
}

void MainWindow::makeHelpMenu() {
    QMenu* menu = menuBar()->addMenu("&Help");
    menu->addAction("&Mouse and keys", Qt::Key_F1, this,
                    [this] { QMessageBox::about(this, "Mouse and keys", kTimelineHelp); });
    menu->addAction("&About Lanescope", this, [this] {
        QMessageBox::about(
            this, "About Lanescope",
            "<h3>Lanescope " + QCoreApplication::applicationVersion() +
                "</h3><p>A GPU profiler and debugger.</p><p>The window uses Qt, and QCustomPlot, "
                "which is under the GNU GPL, version 3 or later.</p>");
    });
}

void applyStoredTheme(const QSettings& settings) {
    applyTheme(settings.value(kThemeKey) == "light" ? ThemeKind::Light : ThemeKind::Dark);
}

}  // namespace lanescope
