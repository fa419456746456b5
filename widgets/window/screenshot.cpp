#include "widgets/window/screenshot.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QSaveFile>
#include <QSettings>
#include <QSvgGenerator>

#include "core/base/error.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/main_window.h"
#include "widgets/window/notices.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

[[noreturn]] void fail(const QString& sentence) {
    throw Error(sentence.toStdString());
}

[[noreturn]] void failToWrite(const QSaveFile& file) {
    fail(QString("Cannot write '%1': %2; choose another output.")
             .arg(file.fileName(), file.errorString().toLower()));
}

/// Layouts settle over several rounds of events, and a view that changes its size reads again.
void waitUntilIdle(const MainWindow& window) {
    constexpr int kQuietRounds = 3;
    for (int quiet = 0; quiet < kQuietRounds; quiet = window.isBusy() ? 0 : quiet + 1) {
        QCoreApplication::processEvents(window.isBusy() ? QEventLoop::WaitForMoreEvents
                                                        : QEventLoop::AllEvents);
    }
}

/// Nobody can zoom a picture, so a kernel that would be a sliver is shown among its neighbours.
void magnifySelection(TimelineView& timeline, const Selection& selection) {
    constexpr int kNarrowest = 6;
    constexpr double kMargin = 8;
    const std::optional<QRect> box = selection.event ? timeline.scene().box(*selection.event) : std::nullopt;
    if (!box || box->width() >= kNarrowest || selection.event->duration() == 0) return;
    timeline.showRange({selection.event->start, selection.event->end}, kMargin);
}

void drawSvg(QWidget& window, QIODevice& file) {
    QSvgGenerator generator;
    generator.setOutputDevice(&file);
    generator.setTitle("Lanescope");
    generator.setDescription({});
    generator.setResolution(window.logicalDpiX());
    generator.setSize(window.size());
    generator.setViewBox(window.rect());
    window.render(&generator);
}

}  // namespace

void takeScreenshot(const WindowSetup& setup, const ScreenshotRequest& request) {
    const QString format = QFileInfo(request.output).suffix().toLower();
    if (format != "png" && format != "svg") {
        fail(QString("'%1' names no picture format; end it in .png or .svg.").arg(request.output));
    }
    if (QSaveFile probe(request.output); !probe.open(QIODevice::WriteOnly)) failToWrite(probe);

    QSettings unsaved(QString(), QSettings::IniFormat);
    applyStoredTheme(unsaved);
    QString problem;
    MainWindow window(setup, unsaved);
    const auto note = [&problem](const QString& sentence) {
        if (problem.isEmpty()) problem = sentence;
    };
    const auto finishWork = [&] {
        waitUntilIdle(window);
        if (!problem.isEmpty()) fail(problem);
    };
    QObject::connect(&window, &MainWindow::failed, note);
    window.setFixedSize(request.size);
    window.show();
    window.openFilesOnce(QStringList(request.capture) + request.furtherFiles);
    finishWork();

    LaneDebugger& debugger = window.workspace().debugger();
    // A launch without lanes is still worth a picture, unless there are commands to run on them.
    if (!request.laneCommands.isEmpty()) {
        QObject::connect(&debugger, &LaneDebugger::unavailable,
                         [&](const QString&, const QString& why) { note(why); });
    }
    if (request.launch) window.context().selectLaunch(*request.launch);
    finishWork();
    magnifySelection(window.workspace().timeline(), window.context().selection());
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

    QSaveFile file(request.output);
    if (!file.open(QIODevice::WriteOnly)) failToWrite(file);
    if (format == "svg") {
        drawSvg(window, file);
    } else if (!window.grab().save(&file, "PNG")) {
        failToWrite(file);
    }
    if (!file.commit()) failToWrite(file);
}

}  // namespace lanescope
