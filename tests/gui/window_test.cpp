#include "tests/gui/window_test.h"

#include <qabstractitemmodeltester.h>
#include <qtestkeyboard.h>
#include <qtestmouse.h>
#include <qtestsupport_widgets.h>

#include <QApplication>
#include <QDialog>
#include <QDockWidget>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTabBar>
#include <QTableView>
#include <QTreeWidget>

#include "tests/support/paths.h"
#include "widgets/common/background_job.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/notices.h"
#include "widgets/window/workspace.h"

namespace lanescope::test {

WindowTest::WindowTest()
    : m_settings((m_scratch / "settings.ini").c_str(), QSettings::IniFormat),
      m_setup{.commandLine = buildPath("bin/lanescope").c_str(),
              .bookmarksFolder = (m_scratch / "bookmarks").c_str()} {
    reopenWindow();
}

void WindowTest::reopenWindow() {
    if (m_window) m_window->close();
    m_window.reset();
    applyStoredTheme(m_settings);
    m_window = std::make_unique<MainWindow>(m_setup, m_settings);
    for (QTableView* view : m_window->findChildren<QTableView*>()) {
        new QAbstractItemModelTester(view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                     view);
    }
    m_window->resize(1366, 768);
    m_window->show();
    m_window->activateWindow();
    settle();
}

void WindowTest::openFile(const std::filesystem::path& path) {
    m_window->openFile(path.c_str());
    settle();
}

void WindowTest::waitFor(const std::function<bool()>& condition) {
    if (!QTest::qWaitFor(condition, 300'000)) throw std::runtime_error("The window has hung.");
}

void WindowTest::settle() {
    waitFor([&] { return !m_window->isRecording(); });
    finishJobs();
}

void WindowTest::finishJobs() {
    // Finished work can start more, and a layout takes some rounds of events.
    int quietRounds = 0;
    waitFor([&] {
        // A recording is polled for as long as it runs, which on a busy machine leaves no quiet round.
        const bool busy = m_window->isRecording()
                              ? hasBusyJobs(m_window->workspace()) || hasBusyJobs(m_window->context())
                              : hasBusyJobs(*m_window);
        return (quietRounds = busy ? 0 : quietRounds + 1) > 2;
    });
}

QDialog& WindowTest::openDialog() {
    click(child<QWidget>("captureCard"));
    return child<QDialog>();
}

QDialog& WindowTest::fillDialog(const std::string& program, const QString& arguments,
                                const QString& environment) {
    QDialog& dialog = openDialog();
    type(child<QWidget>(dialog, "program"), program.c_str());
    type(child<QWidget>(dialog, "arguments"), arguments);
    type(child<QWidget>(dialog, "folder"), m_scratch.path().c_str());
    type(child<QWidget>(dialog, "environment"), environment);
    return dialog;
}

QAction& WindowTest::action(const QString& title, const QObject& parent) {
    const QList<QAction*> all = parent.findChildren<QAction*>();
    const auto found = std::ranges::find(all, title, &QAction::text);
    if (found == all.end()) throw std::logic_error("There is no action " + title.toStdString());
    return **found;
}

void WindowTest::chooseFile(const std::filesystem::path& path) {
    auto& dialog = child<QFileDialog>();
    child<QLineEdit>(dialog, "fileNameEdit").setText(path.c_str());
    dialog.setOption(QFileDialog::DontConfirmOverwrite);
    static_cast<QDialog&>(dialog).accept();
    settle();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

QWidget& WindowTest::dock(const char* name) {
    const auto& found = child<QDockWidget>(name);
    for (QTabBar* bar : m_window->findChildren<QTabBar*>()) {
        for (int tab = 0; bar->isVisible() && tab < bar->count(); ++tab) {
            if (bar->tabText(tab) != found.windowTitle() || tab == bar->currentIndex()) continue;
            click(*bar, bar->tabRect(tab).center());
        }
    }
    return *found.widget();
}

TimelineView& WindowTest::timeline() const {
    return m_window->workspace().timeline();
}

QPoint WindowTest::pointOf(EventId event) const {
    const TimelineScene& scene = timeline().scene();
    return (scene.box(m_window->context().trace()->event(event).value()).value() & scene.trackArea())
        .center();
}

void WindowTest::click(QWidget& widget, QPoint position) {
    ASSERT_TRUE(widget.isVisible() && widget.isEnabled());
    QTest::mouseClick(&widget, Qt::LeftButton, {}, position);
    finishJobs();
}

void WindowTest::clickCell(QAbstractItemView& view, int row, int column) {
    const QModelIndex index = view.model()->index(row, column);
    ASSERT_TRUE(index.isValid());
    view.scrollTo(index);
    click(*view.viewport(), view.visualRect(index).center());
}

void WindowTest::press(QWidget& widget, Qt::Key key, Qt::KeyboardModifiers modifiers) {
    pressWithoutWaiting(widget, key, modifiers);
    finishJobs();
}

void WindowTest::pressWithoutWaiting(QWidget& widget, Qt::Key key, Qt::KeyboardModifiers modifiers) {
    // There is no window manager to hand the keyboard back after a dialog.
    widget.activateWindow();
    waitFor([&] { return widget.isActiveWindow(); });
    QTest::keyClick(&widget, key, modifiers);
}

void WindowTest::type(QWidget& editor, const QString& text) {
    QTest::keyClick(&editor, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&editor, Qt::Key_Delete);
    for (const QChar character : text)
        character == '\n' ? QTest::keyClick(&editor, Qt::Key_Return) : QTest::keyClicks(&editor, character);
    finishJobs();
}

void WindowTest::drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(&widget, Qt::LeftButton, modifiers, from);
    QMouseEvent move(QEvent::MouseMove, to, widget.mapToGlobal(to), Qt::NoButton, Qt::LeftButton, modifiers);
    QApplication::sendEvent(&widget, &move);
    finishJobs();
    QTest::mouseRelease(&widget, Qt::LeftButton, modifiers, to);
    finishJobs();
}

void WindowTest::turnWheel(QWidget& widget, QPoint position, int notches) {
    QWheelEvent wheel(position, widget.mapToGlobal(position), {}, {0, 120 * notches}, {}, {},
                      Qt::NoScrollPhase, false);
    QApplication::sendEvent(&widget, &wheel);
    finishJobs();
}

std::string WindowTest::messageOf(const char* dockName) {
    return dynamic_cast<Panel&>(dock(dockName)).message().toStdString();
}

std::string WindowTest::labelText(const char* name) const {
    return child<QLabel>(name).text().toStdString();
}

std::string WindowTest::errorText() const {
    return static_cast<Banner&>(child<QWidget>("errorBanner")).text().toStdString();
}

std::string WindowTest::warningText() const {
    return m_window->warnings().text().toStdString();
}

std::string WindowTest::detail(const char* dockName, const QStringList& path) {
    const QTreeWidgetItem* item = child<QTreeWidget>(dock(dockName)).invisibleRootItem();
    for (const QString& name : path) {
        int index = 0;
        while (index < item->childCount() && item->child(index)->text(0) != name) ++index;
        item = item->child(index);
        if (!item) return "no row named " + name.toStdString();
    }
    return item->text(1).toStdString();
}

std::vector<std::string> WindowTest::column(const QAbstractItemView& view, int column) {
    std::vector<std::string> cells(view.model()->rowCount());
    for (int row = 0; std::string& cell : cells) {
        cell = view.model()->index(row++, column).data().toString().toStdString();
    }
    return cells;
}

}  // namespace lanescope::test

int main(int argc, char** argv) {
    testing::InitGoogleMock(&argc, argv);
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    return RUN_ALL_TESTS();
}
