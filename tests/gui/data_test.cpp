// The buffer dock, the faults, the replay dock and the first difference.

#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>
#include <QTextBlock>

#include "tests/gui/window_test.h"
#include "tests/support/marked_line.h"
#include "tests/support/process.h"
#include "widgets/analysis/report_table.h"
#include "widgets/buffers/element_table.h"
#include "widgets/buffers/heat_map.h"
#include "widgets/buffers/history_table.h"
#include "widgets/common/detail_tree.h"
#include "widgets/common/panel.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_debugger.h"
#include "widgets/plots/value_plot.h"
#include "widgets/replay/replay_view.h"
#include "widgets/window/workspace.h"

#include <numeric>
#include "widgets/common/theme.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Data : public WindowTest {
protected:
    std::filesystem::path record(const std::string& fault, const std::string& program = "system/pipeline") {
        const std::filesystem::path file = m_scratch / (fault + ".lsc");
        runLanescope({"record", "--emulate", "--dump", "-o", file, "--",
                      buildPath("tests/programs/" + program), fault});
        return file;
    }

    void select(std::uint64_t launch) {
        m_window->context().selectLaunch(launch);
        finishJobs();
    }

    void turnTo(QWidget& view, int page) {
        auto& tabs = child<QTabBar>(view);
        click(tabs, tabs.tabRect(page).center());
    }

    void enter(const char* name, const QString& text) {
        auto& edit = child<QWidget>(dock("buffer"), name);
        type(edit, text);
        press(edit, Qt::Key_Return);
    }

    std::string label(const char* name) { return child<QLabel>(dock("buffer"), name).text().toStdString(); }
    ElementTable& table() { return child<ElementTable>("elements"); }
    std::string currentCell() { return table().currentIndex().data().toString().toStdString(); }
};

TEST_F(Data, AClickOnAPointerShowsItsMemory) {
    openFile(record("nan"));
    select(0);
    auto& tree = child<DetailTree>(dock("arguments"));
    const QModelIndex in = tree.model()->index(0, DetailTree::ValueColumn, tree.model()->index(0, 0));
    click(*tree.viewport(), tree.visualRect(in).center());
    ASSERT_TRUE(isInSight(child<QDockWidget>("buffer")));
    EXPECT_EQ(label("facts"), "250 × float · min 1 · max 250 · mean 125.5 · 0 changed");

    enter("index", "249");
    EXPECT_EQ(currentCell(), "250");
    enter("shape", "-1x10");
    enter("index", "3, 4");
    EXPECT_EQ(table().model()->columnCount(), 10);
    EXPECT_EQ(currentCell(), "35");
    enter("type", "uint32");
    EXPECT_EQ(currentCell(), std::to_string(std::bit_cast<std::uint32_t>(35.0F)));
    enter("shape", "99x99");
    EXPECT_THAT(label("status"), HasSubstr("needs more than"));
    enter("shape", "");
    turnTo(dock("buffer"), 1);
    EXPECT_EQ(child<ElementTable>("hex").model()->index(0, 3).data().toString(), "3f");
}

TEST_F(Data, ANanIsFoundMarkedAndExported) {
    openFile(record("nan"));
    select(32);
    QWidget& view = dock("buffer");
    EXPECT_THAT(label("facts"), HasSubstr("1 NaN"));
    click(child<QWidget>(view, "nextNan"));
    EXPECT_EQ(table().currentElement(), 77);
    EXPECT_EQ(table().currentIndex().data(Qt::ForegroundRole).value<QColor>(), theme().error);
    click(child<QWidget>(view, "nextChange"));
    EXPECT_EQ(table().currentElement(), 78);

    turnTo(view, 2);
    auto& plot = child<ValuePlot>("plot");
    EXPECT_EQ(plot.bins().bins.at(77).nans, 1);
    turnWheel(child<QWidget>(plot), plot.rect().center(), 3);
    EXPECT_LT(plot.bins().bins.size(), 100);
    turnTo(view, 3);
    const std::vector<std::uint64_t>& counts = child<ValuePlot>("valueCounts").counts();
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}), 249);
    turnTo(view, 4);
    auto& map = child<HeatMap>();
    EXPECT_EQ(map.image().pixelColor(77 % 16, 77 / 16), theme().error);
    click(map, (map.imageRect().topLeft() + QPointF(2, 2)).toPoint());
    EXPECT_EQ(table().currentElement(), 0);

    click(child<QWidget>(view, "export"));
    chooseFile(m_scratch / "out.csv");
    finishJobs();
    EXPECT_THAT(m_scratch.read("out.csv"), HasSubstr("nan"));
}

TEST_F(Data, TheHistoryLeadsToLaunchesAndCopies) {
    openFile(record("none"));
    select(1);
    turnTo(dock("buffer"), 5);
    auto& history = child<HistoryTable>();
    EXPECT_EQ(column(history, 3).at(0), "hipMemcpy");
    clickCell(history, 2, 3);
    EXPECT_EQ(m_window->context().selection().launch, 3);
    ASSERT_TRUE(isInSight(history));
    clickCell(history, 0, 3);
    EXPECT_EQ(m_window->context().selection().event.value().kind, EventKind::Call);
    EXPECT_TRUE(isInSight(history));
}

TEST_F(Data, AWriterIsFoundWhileACopyIsSelected) {
    openFile(record("none"));
    select(1);
    turnTo(dock("buffer"), 5);
    clickCell(child<HistoryTable>(), 0, 3);
    ASSERT_FALSE(m_window->context().selection().launch);
    turnTo(dock("buffer"), 0);
    click(child<QWidget>("nextChange"));
    click(child<QWidget>("whoWrote"));
    EXPECT_EQ(m_window->context().selection().launch, 1);
    EXPECT_THAT(labelText("report"), HasSubstr("the only write"));
}

TEST_F(Data, AFaultLeadsToItsElementLaneAndLine) {
    for (const char* program : {"system/pipeline", "opencl_pipeline"}) {
        openFile(record("nan", program));
        QWidget& findings = dock("findings");
        auto& tabs = static_cast<QTabWidget&>(findings);
        EXPECT_EQ(tabs.tabText(1), "Faults (1)");
        click(*tabs.tabBar(), tabs.tabBar()->tabRect(1).center());
        click(child<QWidget>(findings, "interpret"));
        click(child<QWidget>(findings, "showElement"));
        EXPECT_EQ(m_window->context().selection().launch, 32);
        EXPECT_EQ(currentCell(), "nan");

        click(child<QWidget>(dock("findings"), "showLane"));
        const LaneSnapshot& lanes = *m_window->workspace().debugger().snapshot();
        EXPECT_EQ(lanes.wave.thread, 2);
        EXPECT_EQ(lanes.lane, 13);
        EXPECT_EQ(lanes.wave.place.location.value().line,
                  markedLine("tests/e2e/data/programs/stages.cl", "nan"));
    }
}

TEST_F(Data, AKernelIsEditedRunAndCompared) {
    for (const char* program : {"system/pipeline", "opencl_pipeline"}) {
        openFile(record("none", program));
        select(30);
        QWidget& view = dock("replay");
        const auto run = [&] {
            click(child<QWidget>(view, "run"));
            return child<QPlainTextEdit>(view, "result").toPlainText().toStdString();
        };
        EXPECT_THAT(run(), HasSubstr("bit for bit"));
        auto& editor = child<QPlainTextEdit>(view, "editor");
        ASSERT_THAT(editor.textCursor().block().text().toStdString(), HasSubstr("void shift("));
        editor.setPlainText(editor.toPlainText().replace("0.25f", "0.25001f"));
        EXPECT_THAT(run(),
                    AllOf(HasSubstr("did not reproduce"), HasSubstr("out[0]"), HasSubstr("times that")));
        type(child<QWidget>(view, "tolerance"), "1e-4");
        EXPECT_THAT(run(), HasSubstr("within the tolerance"));
        click(child<QWidget>(view, "revert"));
        child<QLineEdit>(view, "tolerance").clear();
    }
}

TEST_F(Data, AnExtractionOutlastsItsSelection) {
    openFile(record("none"));
    select(30);
    auto& view = static_cast<ReplayView&>(dock("replay"));
    view.extractTo((m_scratch / "launch").c_str());
    m_window->context().clearSelection();
    finishJobs();
    EXPECT_THAT(child<QPlainTextEdit>(view, "result").toPlainText().toStdString(),
                HasSubstr("Wrote the launch"));
    EXPECT_EQ(runLanescope({"replay", m_scratch / "launch", "--on", "emulator"}).status, 0);
}

TEST_F(Data, TheReplayDocksColoursFollowTheThemeAndAreNoEdit) {
    openFile(record("none"));
    select(30);
    QWidget& view = dock("replay");
    const QTextDocument& text = *child<QPlainTextEdit>(view, "editor").document();
    const auto colorOfVoid = [&] {
        const QTextCursor word = text.find("void");
        for (const QTextLayout::FormatRange& range : word.block().layout()->formats()) {
            if (range.start + range.length == word.positionInBlock())
                return range.format.foreground().color();
        }
        return QColor();
    };
    EXPECT_EQ(colorOfVoid(), theme().keyword);
    action("&Light theme").trigger();
    settle();
    EXPECT_EQ(colorOfVoid(), theme().keyword);
    EXPECT_FALSE(child<QPushButton>(view, "revert").isEnabled());
}

TEST_F(Data, TheReplayDockTakesClicksWhileItReadsTheNextLaunch) {
    openFile(record("none"));
    select(30);
    QWidget& view = dock("replay");
    auto& editor = child<QPlainTextEdit>(view, "editor");
    editor.appendPlainText("// edited");
    QObject::connect(
        &m_window->context(), &TraceContext::selectionChanged, &view,
        [&] {
            emit child<QComboBox>(view, "files").activated(0);
            for (const char* name : {"revert", "extract", "run"}) child<QPushButton>(view, name).click();
        },
        Qt::SingleShotConnection);
    select(31);
    EXPECT_EQ(messageOf("replay"), "");
    EXPECT_TRUE(editor.toPlainText().endsWith("// edited"));
}

TEST_F(Data, TheComparisonLeadsToTheFirstElementThatDiffers) {
    const std::filesystem::path earlier = record("none");
    openFile(record("drift"));
    m_window->workspace().compareWith({earlier.c_str()});
    finishJobs();
    auto& elements = child<ReportTable>(dock("compare"));
    ASSERT_EQ(column(elements, 0).at(0), "out[77]");
    clickCell(elements, 0, 0);
    press(elements, Qt::Key_Return);
    EXPECT_EQ(m_window->context().selection().launch, 30);
    EXPECT_EQ(table().currentElement(), 77);
}

}  // namespace
}  // namespace lanescope::test
