#include "widgets/window/screenshot.h"

#include <QDockWidget>
#include <QSettings>

#include "core/base/error.h"
#include "widgets/analysis/analysis_source.h"
#include "widgets/analysis/analysis_views.h"
#include "widgets/analysis/compare_view.h"
#include "widgets/buffers/buffer_view.h"
#include "widgets/collectives/collectives_view.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_pages.h"
#include "widgets/lanes/lanes_view.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/dock_layouts.h"
#include "widgets/window/main_window.h"
#include "widgets/window/notices.h"
#include "widgets/window/picture.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

[[noreturn]] void fail(const QString& sentence) {
    throw Error(sentence.toStdString());
}

/// Nobody can zoom a picture, so a kernel that would be a sliver is shown among its neighbours.
void magnifySelection(TimelineView& timeline, const Selection& selection) {
    constexpr int kNarrowest = 6;
    constexpr double kMargin = 8;
    const std::optional<QRect> box = selection.event ? timeline.scene().box(*selection.event) : std::nullopt;
    if (!box || box->width() >= kNarrowest || selection.event->duration() == 0) return;
    timeline.showRange({selection.event->start, selection.event->end}, kMargin);
}

QWidget& viewNamed(const QString& name, MainWindow& window) {
    if (name == "window") return window;
    if (name == "timeline") return *window.workspace().centralWidget();
    QStringList names{"window", "timeline"};
    for (const QDockWidget* dock : window.workspace().findChildren<QDockWidget*>()) {
        names << dock->windowTitle().toLower().replace(' ', '-');
        if (names.last() == name) return *dock->widget();
    }
    fail(QString("'%1' is not a view; choose one of %2.").arg(name, names.join(", ")));
}

/// Lays it over the rest of the window, where it still gets all that it shows.
void singleOut(QWidget& view, MainWindow& window, QSize size) {
    view.setParent(window.centralWidget());
    view.setFixedSize(size);
    view.move(0, 0);
    view.show();
}

}  // namespace

void takeScreenshot(const WindowSetup& setup, const ScreenshotRequest& request) {
    requirePicturePath(request.output);
    QSettings unsaved(QString(), QSettings::IniFormat);
    applyStoredTheme(unsaved);
    QString problem;
    MainWindow window({setup.commandLine, setup.examplesFolder, setup.recover}, unsaved);
    Workspace& workspace = window.workspace();
    const QString viewName = request.view.section(':', 0, 0).toLower();
    QWidget& view = viewNamed(viewName, window);
    if (viewName == "compare" && request.baseline.isEmpty())
        fail("That view compares two runs; add --baseline FILE.");
    const auto note = [&problem](const QString& sentence) {
        if (problem.isEmpty()) problem = sentence;
    };
    const auto finishWork = [&] {
        waitUntilIdle(window);
        if (!problem.isEmpty()) fail(problem);
    };
    QObject::connect(&window, &MainWindow::failed, note);
    window.setFixedSize(request.size.expandedTo(kSmallestWindowPicture));
    const QString subject = request.view.section(':', 1);
    const auto layout = &view == &window ? DockLayouts::layoutNamed(subject) : std::nullopt;
    if (layout) workspace.layouts().choose(*layout);
    window.show();
    if (&view != &window) singleOut(view, window, request.size);
    window.openFilesOnce(QStringList(request.capture) + request.furtherFiles);
    finishWork();

    const TimeRange span = window.context().trace()->span();
    const TimeRange times = request.times.within(span).clippedTo(span);
    if (request.times.isGiven() && viewName != "timeline") window.context().setRange(times);
    if (!request.baseline.isEmpty()) workspace.compareWith({request.baseline});
    if ((viewName == "analysis" || request.view == "findings") &&
        workspace.analysis().state() == AnalysisSource::State::Held)
        workspace.analysis().start();

    LaneDebugger& debugger = workspace.debugger();
    // A launch without lanes is still worth a picture, unless there are commands to run on them.
    if (!request.laneCommands.isEmpty()) {
        QObject::connect(&debugger, &LaneDebugger::unavailable,
                         [&](const QString&, const QString& why) { note(why); });
    }
    if (request.launch) window.context().selectLaunch(*request.launch);
    finishWork();
    if (!request.baseline.isEmpty() && !workspace.comparison().baseline())
        fail(workspace.comparison().message().section('\n', 1));
    request.times.isGiven() ? workspace.timeline().showRange(times, 0)
                            : magnifySelection(workspace.timeline(), window.context().selection());
    if (auto* buffer = dynamic_cast<BufferView*>(&view)) {
        for (const QString& word : subject.split(':', Qt::SkipEmptyParts)) buffer->choose(word);
    } else if (const auto* lanes = dynamic_cast<LanesView*>(&view)) {
        for (const QString& word : subject.split(':', Qt::SkipEmptyParts)) lanes->pages().choose(word);
    } else if (auto* job = dynamic_cast<CollectivesView*>(&view)) {
        for (const QString& word : subject.split(':', Qt::SkipEmptyParts)) job->choose(word);
    } else if (subject == "faults" && (viewName == "findings" || &view == &window)) {
        workspace.checkForFaults();
    } else if (request.view.contains(':') && !layout) {
        auto* analysis = dynamic_cast<AnalysisView*>(&view);
        analysis ? analysis->chooseSubject(subject)
                 : fail(
                       "Only the views 'analysis', 'buffer', 'collectives', 'lanes' and 'findings:faults' "
                       "have subjects, and 'window' the layouts profile, inspect, debug and timeline.");
    }

    QString command;
    QObject::connect(&debugger, &LaneDebugger::commandFailed, [&](const QString& message) {
        note(QString("The lane command '%1' failed: %2").arg(command, message.section('\n', -1)));
    });
    for (const QString& next : request.laneCommands) {
        debugger.execute(command = next);
        finishWork();
    }
    window.warnings().refresh();
    finishWork();
    savePicture(view, request.output);
}

}  // namespace lanescope
