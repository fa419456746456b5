// The findings, the analysis and the comparison; reports and screenshots; the bandwidth test.

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QDockWidget>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "widgets/analysis/report_table.h"
#include "widgets/bandwidth/bandwidth_view.h"
#include "widgets/common/trace_context.h"
#include "widgets/plots/series_plot.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Answers : public WindowTest {
protected:
    static std::filesystem::path fault(const std::string& name) {
        return sourcePath("tests/fixtures/faults/" + name + ".lsc");
    }

    static std::string textIn(const QWidget& view) {
        QString text;
        for (const QLabel* label : view.findChildren<QLabel*>()) {
            if (label->isVisible()) text += label->text() + '\n';
        }
        return text.toStdString();
    }

    void choose(QComboBox& box, const QString& title) {
        ASSERT_GE(box.findText(title, Qt::MatchContains), 0);
        press(box, Qt::Key_Home);
        while (!box.currentText().contains(title)) press(box, Qt::Key_Down);
    }
};

TEST_F(Answers, TheFindingsLeadAndShowTheirWorstCase) {
    openFile(fault("synchronise"));
    QWidget& findings = *child<QDockWidget>("findings").widget();
    ASSERT_TRUE(isInSight(findings));
    EXPECT_THAT(textIn(findings),
                AllOf(HasSubstr("1. Synchronising drains the device"), HasSubstr("What the trace lacks")));
    click(child<QWidget>(findings, "showFinding"));
    const TimeRange view = timeline().scene().scale.view();
    const PlacedEvent kernel = m_window->context().selection().event.value();
    EXPECT_LT(view.length(), 3'000'000);
    EXPECT_TRUE(view.overlaps(kernel.start, kernel.end));
    EXPECT_TRUE(isInSight(findings));

    timeline().setFocus();
    click(*timeline().viewport(), pointOf(kernel.id));
    EXPECT_TRUE(isInSight(child<QDockWidget>("arguments")));
    m_window->context().setRange(TimeRange{kernel.start, kernel.end});
    EXPECT_THAT(textIn(dock("findings")), AllOf(HasSubstr("computed for 100.0%"), HasSubstr("No advice")));
    openFile(fault("clean"));
    EXPECT_THAT(textIn(findings), AllOf(HasSubstr("from its first work"), HasSubstr("No advice")));
}

TEST_F(Answers, TheAnalysisSortsLeadsToTheTimelineAndCopies) {
    openFile(fault("tiny-launches"));
    QWidget& analysis = dock("analysis");
    EXPECT_EQ(child<SeriesPlot>(analysis).contents().curves.at(0).name, "Compute");
    choose(child<QComboBox>(analysis), "Occupancy");
    auto& table = child<ReportTable>(analysis);
    EXPECT_THAT(column(table, 0), ElementsAre("relax", "nudge", "smooth"));
    QHeaderView& header = *table.horizontalHeader();
    click(*header.viewport(), {header.sectionViewportPosition(3) + 15, 8});
    EXPECT_THAT(column(table, 3), ElementsAre("32", "256", "256"));
    clickCell(table, 0, 0);
    press(table, Qt::Key_Return);
    EXPECT_THAT(m_window->context().trace()->text(m_window->context().selection().event.value().name),
                HasSubstr("nudge"));

    child<QAction>(table, "copyTable").trigger();
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                AllOf(testing::StartsWith("Kernel\tCount\tTime\t"), HasSubstr("\nnudge\t8,000\t")));
    action("Copy the &mangled name", table).trigger();
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("5nudgeEPf"));
}

TEST_F(Answers, StatisticsPlotAKernelOverTheRun) {
    openFile(fault("tiny-launches"));
    click(child<QWidget>(dock("statistics"), "overRun"));
    const auto& plot = child<SeriesPlot>(dock("statistics"));
    EXPECT_TRUE(plot.isVisible());
    EXPECT_THAT(plot.contents().curves.at(0).y,
                AllOf(testing::SizeIs(testing::Gt(2)), testing::Each(testing::DoubleNear(234'000, 5000))));
}

TEST_F(Answers, NoCopiedNameIsAFormula) {
    openFile(
        m_scratch.write("t.json", R"json([{"ph":"X","name":"=HYPERLINK(1)","pid":1,"tid":1,"ts":1,"dur":3},
        {"ph":"X","name":"-2+3","pid":1,"tid":1,"ts":5,"dur":2}, {"ph":"X","name":"-2.5 ms","pid":1,"tid":1,"ts":8,"dur":1}])json"));
    for (const char* name : {"statistics", "events"}) {
        child<QAction>(dock(name), "copyTable").trigger();
        EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                    AllOf(HasSubstr("'=HYPERLINK(1)\t"), HasSubstr("'-2+3\t"), Not(HasSubstr("'-2.5"))));
    }
}

TEST_F(Answers, AnEarlierRunIsComparedWithEachThatIsOpened) {
    openFile(fault("slower"));
    EXPECT_THAT(messageOf("compare"), HasSubstr("Nothing to compare"));
    click(child<QWidget>(dock("compare"), "panelButton"));
    chooseFile(m_scratch.write("notes.txt", "no trace"));
    EXPECT_THAT(messageOf("compare"), HasSubstr("cannot be compared"));
    action("&Compare with an earlier run…").trigger();
    chooseFile(fault("clean"));
    EXPECT_THAT(column(child<ReportTable>(dock("compare")), 1), ElementsAre("slower", "same"));
    openFile(fault("clean-again"));
    EXPECT_THAT(textIn(dock("compare")), HasSubstr("No kernel changed"));
}

TEST_F(Answers, AReportHasTheRangeAndTheBookmarks) {
    openFile(fault("synchronise"));
    m_window->context().setRange(timeline().scene().scale.view());
    press(timeline(), Qt::Key_B);
    type(*QApplication::focusWidget(), "look <here>\n");
    action("Write a re&port…").trigger();
    chooseFile(m_scratch / "report");
    EXPECT_THAT(m_scratch.read("report.html"),
                AllOf(HasSubstr("In these "), HasSubstr("look &#60;here&#62;")));
    action("Write a re&port…").trigger();
    chooseFile(m_scratch / "report.pdf");
    EXPECT_THAT(m_scratch.read("report.pdf"), testing::StartsWith("%PDF-"));
}

TEST_F(Answers, AScreenshotIsCopiedOrSavedAtItsSize) {
    openFile(fault("clean"));
    action("Cop&y a screenshot").trigger();
    EXPECT_EQ(QApplication::clipboard()->image().size(), m_window->size());
    const QSize sizeBefore = timeline().size();
    const TimeRange viewBefore = timeline().scene().scale.view();
    for (const bool saves : {false, true}) {
        action("Screens&hot…").trigger();
        auto& dialog = child<QDialog>();
        choose(child<QComboBox>(dialog, "subject"), "timeline");
        choose(child<QComboBox>(dialog, "times"), "whole");
        type(child<QSpinBox>(dialog, "width"), "2000");
        type(child<QSpinBox>(dialog, "height"), "300");
        click(child<QWidget>(dialog, saves ? "save" : "copy"));
        if (saves) chooseFile(m_scratch / "shot");
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        EXPECT_EQ(
            (saves ? QImage((m_scratch / "shot.png").c_str()) : QApplication::clipboard()->image()).size(),
            QSize(2000, 300));
    }
    EXPECT_EQ(timeline().size(), sizeBefore);
    EXPECT_EQ(timeline().scene().scale.view(), viewBefore);
}

TEST_F(Answers, TheBandwidthDockPlotsAgainstSizeAndTime) {
    click(child<QWidget>("bandwidthCard"));
    auto& view = dynamic_cast<BandwidthView&>(dock("bandwidth"));
    const auto waitForIt = [&] { waitFor([&] { return !view.isRunning(); }); };
    waitForIt();
    choose(child<QComboBox>("bandwidthDevice"), "OpenCL");
    choose(child<QComboBox>("bandwidthSize"), "256 KiB");
    click(child<QWidget>("bandwidthSweep"));
    waitForIt();
    const report::Plot& plot = child<SeriesPlot>(view).contents();
    ASSERT_EQ(plot.curves.size(), 7);
    EXPECT_THAT(plot.curves[5].x, ElementsAre(32 << 10, 64 << 10, 128 << 10, 256 << 10));
    EXPECT_THAT(labelText("bandwidthStatus"),
                AllOf(HasSubstr("Every element was right"), HasSubstr("cache")));

    choose(child<QComboBox>("bandwidthDevice"), "emulated");
    click(child<QWidget>("bandwidthStress"));
    waitFor([&] { return !plot.curves.empty() && plot.curves[0].x.size() > 1; });
    click(child<QWidget>("bandwidthStop"));
    waitForIt();
    EXPECT_EQ(plot.title, "Emulated bandwidth over time");
    EXPECT_EQ(column(child<ReportTable>(view), 0).size(), 7);
    EXPECT_THAT(labelText("bandwidthStatus"),
                AllOf(HasSubstr("Every element was right"), HasSubstr("emulated")));
}

}  // namespace
}  // namespace lanescope::test
