#include <fmt/format.h>
#include <gmock/gmock.h>

#include <QComboBox>
#include <QDockWidget>
#include <QHelpEvent>
#include <QTableView>
#include <QTest>
#include <QToolTip>

#include "tests/gui/window_test.h"
#include "tests/support/made_job.h"
#include "tests/support/paths.h"
#include "widgets/collectives/grid_view.h"
#include "widgets/collectives/operation_pane.h"
#include "widgets/common/panel.h"
#include "widgets/common/trace_context.h"

namespace lanescope::test {
namespace {

using testing::HasSubstr;

constexpr Time kMilli = 1'000'000;

class CollectivesDock : public WindowTest {
protected:
    /// Rank 5 is late in every fourth step. The second operation of each step is a group, among pairs of
    /// ranks.
    void openJob(std::uint32_t ranks, Time steps, std::optional<std::uint32_t> missing = {}) {
        std::filesystem::create_directory(m_scratch / "job");
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            MadeRank made(m_scratch / fmt::format("job/{}.lsc", rank), {rank, ranks});
            for (Time step = 0; step < steps; ++step) {
                const Time start = (step + 1) * 10 * kMilli;
                made.call({.kernel = TimeRange{start + (rank == 5 && step % 4 == 0 ? 3 * kMilli : 0),
                                               start + 4 * kMilli}});
                made.group({{.count = 64,
                             .on = {2 + rank / 2, rank % 2, 2},
                             .kernel = TimeRange{start + 5 * kMilli, start + 6 * kMilli}}});
            }
            if (missing && rank != missing) made.call({});
            made.finish();
        }
        openFile(m_scratch / "job");
        settle();
    }

    GridView& grid() { return child<GridView>("operations"); }
    std::string paneText() {
        return static_cast<OperationPane&>(child<QWidget>("operation")).lines().join('\n').toStdString();
    }
    const Selection& selection() { return m_window->context().selection(); }
    std::string selectedName() {
        return std::string(m_window->context().trace()->text(selection().event.value().name));
    }

    void choose(const char* box, const QString& text) {
        auto& choice = child<QComboBox>(dock("collectives"), box);
        for (choice.setCurrentIndex(0);
             !choice.currentText().startsWith(text) && choice.currentIndex() + 1 < choice.count();)
            press(choice, Qt::Key_Down);
        settle();
    }
};

TEST_F(CollectivesDock, ComesUpForAJobAndNamesTheStraggler) {
    openJob(8, 12);
    EXPECT_TRUE(isInSight(*child<QDockWidget>("collectives").widget()));
    EXPECT_THAT(labelText("jobVerdict"),
                HasSubstr("Rank 5 holds the others up: it was late 3 of 24 times, by 9.00 ms"));
    EXPECT_EQ(grid().chosen().value().row, 5);
    EXPECT_THAT(paneText(), HasSubstr("Waiting 2.62 ms on average, transfer 1.00 ms"));

    const QPoint late = grid().boxOf({5, 0}).value().center();
    const QPoint early = grid().boxOf({4, 5}).value().center();
    const QImage picture = grid().grab().toImage();
    EXPECT_GT(picture.pixelColor(late).lightness(), picture.pixelColor(early).lightness() + 60);
    QHelpEvent help(QEvent::ToolTip, late, grid().mapToGlobal(late));
    QApplication::sendEvent(&grid(), &help);
    EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("Late by 3.00 ms"));
}

TEST_F(CollectivesDock, ACellLeadsToItsCallAndKernelAndBack) {
    openJob(8, 12);
    // The call is in a group, whose end launches its kernel.
    click(grid(), grid().boxOf({2, 2}).value().center());
    EXPECT_THAT(paneText(), HasSubstr("AllReduce (sum) of 64 × float32"));
    EXPECT_EQ(selectedName(), "ncclAllReduce");
    ASSERT_EQ(selection().work.size(), 1);
    const PlacedEvent kernel = selection().work[0];
    EXPECT_EQ(kernel.duration(), kMilli);
    EXPECT_EQ(argument({"Call", "rank"}), "0");

    press(grid(), Qt::Key_Left);
    press(grid(), Qt::Key_Left);
    EXPECT_THAT(paneText(), HasSubstr("Operation 0: collective 0 of communicator 0"));
    m_window->context().selectEvent(kernel, TraceContext::Reveal::No);
    settle();
    EXPECT_EQ(grid().chosen(), (GridPlace{2, 2}));
}

TEST_F(CollectivesDock, FoldsALargeJobAndZoomsIntoIt) {
    openJob(96, 100);
    const collectives::GridWindow whole = grid().grid().window;
    EXPECT_EQ(whole.columns.count, 100 * 49);
    EXPECT_LT(whole.width, whole.columns.count / 10);
    EXPECT_EQ(grid().grid().greatest, 3 * kMilli);

    const QPoint point = grid().boxOf({5, 40 * 49}).value().center();
    turnWheel(grid(), point, 8);
    settle();
    const collectives::GridWindow near = grid().grid().window;
    EXPECT_LT(near.columns.count, whole.columns.count / 10);
    EXPECT_TRUE(grid().boxOf({5, 40 * 49}));
    drag(grid(), point, point - QPoint(60, 0));
    settle();
    EXPECT_GT(grid().grid().window.columns.first, near.columns.first);
    press(grid(), Qt::Key_Home);
    EXPECT_EQ(grid().grid().window.columns, whole.columns);

    choose("communicator", "Communicator 0");
    choose("order", "Latest first");
    EXPECT_EQ(grid().grid().window.columns.count, 100);
    EXPECT_EQ(grid().chosen().value().row, 0);
    choose("measure", "Transfer");
    EXPECT_EQ(grid().grid().greatest, 4 * kMilli);
}

TEST_F(CollectivesDock, MarksAMissingRankWhoseCellLeadsToItsLastCall) {
    openJob(8, 4, 3);
    EXPECT_THAT(labelText("jobVerdict"),
                HasSubstr("Rank 3 (process 1003 on node) never arrived at collective 4"));
    EXPECT_THAT(paneText(), HasSubstr("7 of its 8 ranks have it"));
    click(grid(), grid().boxOf({3, 20}).value().center());
    EXPECT_EQ(selectedName(), "ncclGroupEnd");
    EXPECT_EQ(grid().chosen(), (GridPlace{3, 20}));
}

TEST_F(CollectivesDock, HasTablesAndATrafficMapAndFollowsTheSelectedRange) {
    openJob(8, 12);
    const auto table = [&]() -> QTableView& { return child<QTableView>(dock("collectives")); };
    choose("subject", "Operations");
    EXPECT_EQ(table().model()->rowCount(), 60);
    choose("subject", "Bandwidth");
    EXPECT_THAT(column(table(), 0), testing::ElementsAre("AllReduce, 2 ranks", "AllReduce, 8 ranks"));
    choose("subject", "Traffic");
    const collectives::Grid& traffic = child<GridView>("traffic").grid();
    EXPECT_EQ(std::pair(traffic.at(0, 1).value, traffic.at(0, 2).value), std::pair(12 * 1256.0, 12 * 1000.0));

    choose("subject", "Ranks against");
    const Time start = m_window->context().trace()->span().begin;
    m_window->context().setRange(TimeRange{start, start + 19 * kMilli});
    settle();
    EXPECT_EQ(grid().grid().window.columns.count, 10);
}

TEST_F(CollectivesDock, SaysWhyItIsEmptyAndShowsALogWithoutTimesByItsLines) {
    openFile(sourcePath("tests/fixtures/format-1.lsc"));
    EXPECT_THAT(messageOf("collectives"), HasSubstr("no call to NCCL or RCCL"));

    openFile(m_scratch.write("nccl.log",
                             "starting\nnode:1:1 [0] NCCL INFO AllReduce: opCount 0 sendbuff 0x10 recvbuff "
                             "0x10 count 8 datatype 7 op 0 root 0 comm 0xc0 [nranks=1] stream (nil)\n"));
    dock("collectives");
    settle();
    EXPECT_THAT(labelText("jobVerdict"), HasSubstr("shows only the order"));
    EXPECT_THAT(column(child<QTableView>(dock("events")), 0), testing::ElementsAre("line 2"));
}

}  // namespace
}  // namespace lanescope::test
