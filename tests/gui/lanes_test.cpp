// The lane views, by mouse and keyboard.

#include <QComboBox>
#include <QCoreApplication>
#include <QDialog>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTabBar>
#include <fstream>

#include "tests/gui/window_test.h"
#include "tests/support/marked_line.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "widgets/code/code_view.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/divergence_slider.h"
#include "widgets/lanes/grid_map.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/lanes/lane_pages.h"
#include "widgets/lanes/register_models.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/workspace.h"

namespace lanescope::test {
namespace {

using testing::HasSubstr;

class Lanes : public WindowTest {
protected:
    void open(const std::string& program, std::uint64_t launch, const std::string& argument = "") {
        const std::filesystem::path file = m_scratch / "run.lsc";
        runLanescope({"record", "--emulate", "--dump", "-o", file, "--",
                      buildPath("tests/programs/" + program), argument});
        openFile(file);
        m_window->context().selectLaunch(launch);
        finishJobs();
    }

    const LaneSnapshot& now() { return *m_window->workspace().debugger().snapshot(); }

    void enter(const char* dockName, const char* name, const QString& text) {
        auto& edit = child<QLineEdit>(dock(dockName), name);
        type(edit, text);
        press(edit, Qt::Key_Return);
    }

    void turnTo(LanePages::Page page) {
        auto& tabs = child<QTabBar>("lanePages");
        click(tabs, tabs.tabRect(page).center());
    }

    /// In the selected row of the variables.
    QVariant cell(const QString& title, int role = Qt::DisplayRole) {
        const auto& table = child<QTableView>("variableTable");
        for (int column = 0; column < table.model()->columnCount(); ++column) {
            if (table.model()->headerData(column, Qt::Horizontal) == title)
                return table.currentIndex().siblingAtColumn(column).data(role);
        }
        return "no such column";
    }
    std::string value(const QString& title) { return cell(title).toString().toStdString(); }

    void debugLive(const QString& debugger, const QString& arguments = {}) {
        pressWithoutWaiting(*m_window, Qt::Key_D, Qt::ControlModifier | Qt::ShiftModifier);
        auto& dialog = child<QDialog>();
        child<QComboBox>(dialog, "debugger").setCurrentText(debugger);
        type(child<QLineEdit>(dialog, "command"),
             '"' + QString::fromStdString(buildPath("tests/programs/host_program")) + "\" " + arguments);
        type(child<QLineEdit>(dialog, "stopAt"), "twice");
        pressWithoutWaiting(dialog, Qt::Key_Return);
    }
};

TEST_F(Lanes, AWrongElementLeadsToItsLaneAndTheVariableAtFault) {
    open("opencl_pipeline", 32, "nan");
    auto& buffers = child<QComboBox>(dock("buffer"));
    finishJobs();
    buffers.setFocus();
    if (!buffers.currentText().startsWith("out")) press(buffers, Qt::Key_Down);
    click(child<QWidget>("nextNan"));
    click(child<QWidget>("whoWrote"));
    ASSERT_TRUE(isInSight(child<QDockWidget>("lanes")));
    EXPECT_THAT(labelText("report"), HasSubstr("the only write"));
    EXPECT_EQ(labelText("recompiled"), "Recompiled for gfx90a");
    const std::uint32_t division = markedLine("tests/e2e/data/programs/stages.cl", "nan");
    EXPECT_EQ(child<CodeView>("source").currentLine(), division);
    EXPECT_EQ(value("i"), "77");
    EXPECT_THAT(value("share"), HasSubstr("nan"));

    press(*m_window, Qt::Key_F10, Qt::ControlModifier);
    press(*m_window, Qt::Key_F10, Qt::ControlModifier);
    EXPECT_EQ(now().place().location.value().line, division);
    EXPECT_THAT(value("share"), testing::Not(HasSubstr("nan")));
    enter("lanes", "expression", "in[i] - floor");
    EXPECT_EQ(value("in[i] - floor"), "0");
    EXPECT_NE(value("floor"), "0");
    clickCell(child<QTableView>("variableTable"), static_cast<int>(now().lane) - 1, LaneRowsModel::State);
    EXPECT_EQ(value("floor"), "0");
    press(*m_window, Qt::Key_F10);
    EXPECT_TRUE(cell("share", kChangedRole).toBool());
    EXPECT_FALSE(cell("floor", kChangedRole).toBool());
}

TEST_F(Lanes, AWaveIsPickedAndDraggedThroughTime) {
    open("system/divergent", 0);
    turnTo(LanePages::Grid);
    auto& map = child<GridMap>();
    click(map, map.cellOfWave(1).center().toPoint());
    EXPECT_EQ(now().wave.thread, 2);
    click(map, map.cellOf({}).center().toPoint());
    EXPECT_EQ(now().wave.thread, 1);
    enter("lanes", "workItem", "69");
    EXPECT_EQ(labelText("report"), "The launch has no work-item (69,0,0).");
    enter("lanes", "workItem", "67");
    EXPECT_EQ(now().lane, 3);
    EXPECT_NEAR(child<CodeView>("source").countOf(12)->activeShare, 34.0 / 69, 1e-9);

    enter("console", nullptr, "tbreak 14");
    press(*m_window, Qt::Key_F5);
    const std::uint64_t inOdd = now().wave.step;
    auto& slider = child<DivergenceSlider>();
    const QImage picture = slider.grab().toImage();
    EXPECT_EQ(picture.pixel(slider.pointOf(inOdd - 12, 1)), picture.pixel(slider.pointOf(20, 2)));
    EXPECT_NE(picture.pixel(slider.pointOf(inOdd - 12, 2)), picture.pixel(slider.pointOf(20, 2)));
    turnTo(LanePages::Calls);
    clickCell(child<QTableView>("calls"), 1, 0);
    EXPECT_EQ(value("item"), "67");

    press(slider, Qt::Key_End);
    EXPECT_EQ(column(child<QTableView>("ldsTable"), 1).at(2), "150");
    drag(slider, slider.pointOf(700, 0), slider.pointOf(inOdd, 0));
    EXPECT_NEAR(static_cast<double>(now().wave.step), static_cast<double>(inOdd), 2);
    EXPECT_EQ(column(child<QTableView>("ldsTable"), 1).at(2), "unset");
    turnTo(LanePages::Variables);
    const QVariant plain = cell("number", Qt::BackgroundRole);
    click(child<QWidget>("colorByValue"), {8, 8});
    EXPECT_NE(cell("number", Qt::BackgroundRole), plain);

    m_window->context().selectLaunch(2);
    finishJobs();
    turnTo(LanePages::Accesses);
    auto& accesses = child<QTableView>("accesses");
    EXPECT_EQ(column(accesses, 2).at(0), "bank conflicts, 32.0 times");
    clickCell(accesses, 0, 0);
    press(accesses, Qt::Key_Return);
    EXPECT_EQ(now().place().location.value().line, 45);
}

TEST_F(Lanes, TheLastReportReturnsAfterSlowCommandsThatMakeNone) {
    open("system/divergent", 0);
    enter("lanes", "workItem", "69");
    const std::string report = labelText("report");
    ASSERT_NE(report, "");
    // As an arrow key that is held down does, where a debugger is slow to answer.
    LaneDebugger& debugger = m_window->workspace().debugger();
    std::uint32_t presses = 0;
    const auto pressAgain = [&] { debugger.selectLane(++presses % 20); };
    const auto repeating = QObject::connect(&debugger, &LaneDebugger::snapshotChanged, pressAgain);
    while (presses < 5) pressAgain();
    waitFor([&] { return labelText("report") != report; });
    QObject::disconnect(repeating);
    EXPECT_THAT(labelText("report"), HasSubstr("Running…"));
    finishJobs();
    EXPECT_EQ(labelText("report"), report);
}

TEST_F(Lanes, ASmallDockShowsSourceAndDisassemblyInTurn) {
    open("system/divergent", 0);
    QWidget& view = dock("lanes");
    const auto shows = [&](const char* name) { return child<CodeView>(view, name).isVisible(); };
    EXPECT_TRUE(shows("source") && !shows("disassembly"));
    click(child<QWidget>(view, "showDisassembly"));
    EXPECT_TRUE(!shows("source") && shows("disassembly"));
    m_window->resize(2200, 1300);
    press(*m_window, Qt::Key_4, Qt::AltModifier);
    EXPECT_TRUE(shows("source") && shows("disassembly"));
    EXPECT_FALSE(child<QWidget>(view, "showSource").isVisible());
}

TEST_F(Lanes, WithoutACaptureTheTimelineHasNoRangeToSelect) {
    debugLive("no-such-gdb");
    finishJobs();
    ASSERT_TRUE(timeline().isVisible());
    drag(*timeline().viewport(), {200, 20}, {-5, 20}, Qt::ShiftModifier);
    EXPECT_FALSE(m_window->context().range());
}

TEST_F(Lanes, TheSameDocksDriveALiveProgram) {
    debugLive("gdb", "for ever");
    finishJobs();
    ASSERT_EQ(messageOf("lanes"), "");
    press(*m_window, Qt::Key_F8);
    EXPECT_EQ(value("doubled"), "42");
    EXPECT_FALSE(action("&Export…").isEnabled());
    EXPECT_TRUE(action("&Debug layout").isEnabled());
    enter("console", nullptr, "continue&");
    EXPECT_TRUE(now().isRunning);
    press(*m_window, Qt::Key_F6);
    waitFor([&] { return !now().isRunning; });
    action("&End the live session").trigger();
    EXPECT_FALSE(m_window->workspace().isVisible());
}

TEST_F(Lanes, ADebuggerThatIsMissingOrHangsLeavesTheWindowFree) {
    debugLive("no-such-gdb");
    finishJobs();
    EXPECT_THAT(messageOf("lanes"), HasSubstr("No program 'no-such-gdb' was found"));

    const std::string hangs = m_scratch / "hangs";
    std::ofstream(hangs) << "#!/bin/sh\nexec cat >/dev/null\n";
    std::filesystem::permissions(hangs, std::filesystem::perms::owner_all);
    debugLive(QString::fromStdString(hangs));
    waitFor([&] { return messageOf("lanes").starts_with("Starting the debugger"); });
    action("&End the live session").trigger();
    finishJobs();
    EXPECT_FALSE(m_window->workspace().debugger().isLive());
}

}  // namespace
}  // namespace lanescope::test
