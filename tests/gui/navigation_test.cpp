// Getting around the timeline.

#include <QAction>
#include <QApplication>
#include <QContextMenuEvent>
#include <QMenu>
#include <QScrollBar>
#include <QTableView>

#include <QLineEdit>
#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "widgets/bookmarks/bookmark_file.h"
#include "widgets/common/trace_context.h"
#include "widgets/timeline/minimap.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Navigation : public WindowTest {
protected:
    const std::filesystem::path m_solver = sourcePath("tests/fixtures/faults/allocation-in-loop.lsc");

    const TimelineScene& scene() const { return timeline().scene(); }
    const Trace& trace() const { return *m_window->context().trace(); }
    PlacedEvent selected() const { return m_window->context().selection().event.value(); }
    TimeRange view() const { return scene().scale.view(); }

    /// Thirty threads with one event each.
    void openThreads() {
        std::string json = "[";
        for (int thread = 1; thread <= 30; ++thread)
            json += R"({"ph":"X","name":"e","pid":1,"ts":10,"dur":50,"tid":)" + std::to_string(thread) + "},";
        openFile(m_scratch.write("threads.json", json));
    }

    std::vector<std::string> titles(std::size_t most = 100) const {
        std::vector<std::string> all;
        for (const TrackLayout::Band& band : scene().layout.between(0, INT_MAX)) {
            if (all.size() < most)
                all.push_back(trackTitle(shownTrack(trace(), scene().counters, band.track)));
        }
        return all;
    }

    const TrackLayout::Band& band(const std::string& title) const {
        const std::vector<std::string> all = titles();
        return scene().layout.between(0, INT_MAX)[std::ranges::find(all, title) - all.begin()];
    }
    QPoint headerOf(const std::string& title) const { return {60, scene().toViewY(band(title).top) + 10}; }

    void chooseFromMenu(QPoint position, const QString& title) {
        QContextMenuEvent event(QContextMenuEvent::Mouse, position,
                                timeline().viewport()->mapToGlobal(position));
        QApplication::sendEvent(timeline().viewport(), &event);
        auto& menu = child<QMenu>(timeline());
        click(menu, menu.actionGeometry(&action(title, menu)).center());
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
};

TEST_F(Navigation, ASearchStepsThroughItsMatchesAndGoesRound) {
    openFile(m_solver);
    press(timeline(), Qt::Key_F, Qt::ControlModifier);
    auto& box = child<QWidget>("search");
    ASSERT_TRUE(box.hasFocus());
    type(box, "SMOO\n");
    EXPECT_EQ(labelText("matches"), "40 matches");
    const PlacedEvent first = selected();
    EXPECT_THAT(trace().text(first.name), HasSubstr("smooth"));
    EXPECT_TRUE(scene().search->matches(first.name));
    press(box, Qt::Key_F3);
    EXPECT_EQ(selected().id.position, first.id.position + 2);
    click(child<QWidget>("previousMatch"));
    press(box, Qt::Key_Return, Qt::ShiftModifier);
    EXPECT_EQ(selected().id.position, first.id.position + 78);
    type(box, "nothing\n");
    EXPECT_EQ(labelText("matches"), "0 matches");
    press(box, Qt::Key_Escape);
    EXPECT_FALSE(scene().search);
}

TEST_F(Navigation, APinnedTrackStaysWhileTheOthersScroll) {
    openThreads();
    const TrackId track = band("Thread 3").track;
    click(*timeline().viewport(), scene().pinBox(band("Thread 3")).center());
    EXPECT_THAT(titles(3), ElementsAre("Thread 3", "Process 1", "Thread 1"));
    const QPoint before = pointOf({track, 0});
    timeline().verticalScrollBar()->setValue(300);
    finishJobs();
    EXPECT_EQ(pointOf({track, 0}), before);
    const PlacedEvent pinned = trace().event({track, 0}).value();
    EXPECT_EQ(timeline().viewport()->grab().toImage().pixel(before),
              m_window->context().colorOf(pinned.kind, pinned.name).rgb());
    click(*timeline().viewport(), before);
    EXPECT_EQ(selected().id.track, track);
    chooseFromMenu(headerOf("Thread 3"), "Un&pin");
    EXPECT_THAT(titles(4), ElementsAre("Process 1", "Thread 1", "Thread 2", "Thread 3"));
}

TEST_F(Navigation, TracksAreMovedCollapsedAndReset) {
    openThreads();
    drag(*timeline().viewport(), headerOf("Thread 1"), headerOf("Thread 3") + QPoint(0, 15));
    EXPECT_THAT(titles(5), ElementsAre("Process 1", "Thread 2", "Thread 3", "Thread 1", "Thread 4"));
    chooseFromMenu(headerOf("Thread 3"), "Move &up");
    EXPECT_THAT(titles(3), ElementsAre("Process 1", "Thread 3", "Thread 2"));
    chooseFromMenu(headerOf("Thread 3"), "&Reset the tracks");
    EXPECT_THAT(titles(3), ElementsAre("Process 1", "Thread 1", "Thread 2"));
    openFile(m_solver);
    chooseFromMenu({60, 50}, "&Collapse all");
    EXPECT_THAT(titles(), Not(Contains("Queue depth")));
    chooseFromMenu({60, 50}, "&Expand all");
    EXPECT_THAT(titles(), Contains("Queue depth"));
}

TEST_F(Navigation, TheHistoryLeadsBackAndForward) {
    openFile(m_solver);
    const TimeRange opened = view();
    EXPECT_FALSE(action("&Back to the last view").isEnabled());
    press(timeline(), Qt::Key_Home);
    const TimeRange all = view();
    turnWheel(*timeline().viewport(), scene().trackArea().center(), 3);
    const TimeRange zoomed = view();
    press(timeline(), Qt::Key_Backspace);
    EXPECT_EQ(view(), all);
    action("&Back to the last view").trigger();
    EXPECT_EQ(view(), opened);
    press(timeline(), Qt::Key_Backspace, Qt::ShiftModifier);
    action("For&ward").trigger();
    EXPECT_EQ(view(), zoomed);
    EXPECT_FALSE(action("For&ward").isEnabled());
}

TEST_F(Navigation, TheMinimapShowsWhereTheWorkIsAndMovesTheView) {
    openFile(m_solver);
    auto& minimap = dynamic_cast<Minimap&>(child<QWidget>("minimap"));
    const std::vector<double>& shares = minimap.activity().devices;
    const double busy =
        std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(shares.size());
    EXPECT_NEAR(
        busy * static_cast<double>(trace().span().length()) / static_cast<double>(trace().totals().busy), 1,
        0.02);
    const Time length = view().length();
    click(minimap, minimap.strip().center());
    EXPECT_EQ(view().length(), length);
    EXPECT_LE(std::abs(view().begin + length / 2 - trace().span().begin - trace().span().length() / 2),
              trace().span().length() / 200);
    drag(minimap, minimap.strip().center(), minimap.strip().topLeft());
    EXPECT_EQ(view().begin, scene().scale.bounds().begin);
}

TEST_F(Navigation, TheRulerSnapsToEventsAndTheRangeIsSummed) {
    openFile(m_solver);
    m_window->context().selectLaunch(10);
    finishJobs();
    const PlacedEvent first = selected();
    const PlacedEvent second = trace().event({first.id.track, first.id.position + 1}).value();
    timeline().showRange({first.start, second.end}, 0.2);
    finishJobs();
    drag(*timeline().viewport(), scene().box(first)->topLeft() + QPoint(-2, 5),
         scene().box(second)->topRight() + QPoint(2, 5), Qt::ShiftModifier);
    EXPECT_EQ(m_window->context().range(), (TimeRange{first.start, second.end}));
    EXPECT_THAT(labelText("rangeSummary"), HasSubstr(" · 2 kernels, "));
    press(timeline(), Qt::Key_M);
    EXPECT_THAT(labelText("rangeSummary"),
                AllOf(HasSubstr("Selected 234 µs"), HasSubstr("device work in 100.0% · 1 kernel, 234 µs")));
    press(timeline(), Qt::Key_Escape);
    EXPECT_FALSE(child<QWidget>("rangeSummary").isVisible());
}

TEST_F(Navigation, CountersAreDerivedUntilTheyAreTurnedOff) {
    openFile(m_solver);
    float peak = 0;
    for (const DrawItem& sample : scene().frame.items(band("Device memory").track, 0))
        peak = std::max(peak, sample.highest);
    EXPECT_EQ(peak, 32 << 20);
    action("&Queue depth and memory tracks").trigger();
    EXPECT_THAT(titles(), Not(Contains("Device memory")));
    reopenWindow();
    openFile(m_solver);
    EXPECT_THAT(titles(), Not(Contains("Device memory")));
}

TEST_F(Navigation, BookmarksAreKeptAndFollowAMovedFile) {
    for (const std::filesystem::path& original :
         {m_solver, sourcePath("tests/fixtures/traces/pytorch.json")}) {
        openFile(original);
        EXPECT_THAT(scene().marks, IsEmpty());
        m_window->context().selectLaunch(0);
        finishJobs();
        const TimeRange marked{selected().start, selected().end};
        press(timeline(), Qt::Key_B);
        type(*QApplication::focusWidget(), "the <b>first</b>\n");
        reopenWindow();
        std::filesystem::copy_file(original, m_scratch / "renamed",
                                   std::filesystem::copy_options::overwrite_existing);
        openFile(m_scratch / "renamed");
        auto& table = child<QTableView>(dock("bookmarks"));
        EXPECT_THAT(column(table, 2), ElementsAre("the <b>first</b>"));
        clickCell(table, 0, 0);
        EXPECT_TRUE(view().overlaps(marked.begin, marked.end) && view().length() <= 2 * marked.length());
        press(table, Qt::Key_Delete);
        openFile(original);
        EXPECT_THAT(messageOf("bookmarks"), HasSubstr("No bookmarks"));
    }
}

TEST_F(Navigation, BookmarksOfTheFirstReleaseAreFoundAndLaterOnesLeftAlone) {
    // The name is a part of the format.
    const std::string name = "bookmarks/5b9bd2f3a109c5cbe3662d099d24e2eb.json";
    std::filesystem::create_directory(m_scratch / "bookmarks");
    std::filesystem::copy_file(sourcePath("tests/fixtures/bookmarks-1.json"), m_scratch / name);
    openFile(m_solver);
    ASSERT_EQ(scene().marks.size(), 2) << bookmarkFileName(trace(), {m_solver.c_str()}).toStdString();
    EXPECT_EQ(scene().marks[0].range, (TimeRange{1700000000000000001, 1700000000000000501}));
    EXPECT_EQ(scene().marks[0].note, "<b>the stall</b>");
    const std::filesystem::path imported =
        m_scratch.write("t.json", R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":1,"dur":1}])");
    openFile(imported);
    EXPECT_EQ(bookmarkFileName(trace(), {imported.c_str()}).toStdString(),
              "391eb282eebe2a209ee18f421ed00bef.json");

    for (const std::string text : {R"({"version": 2, "bookmarks": []})", R"({"version": 1, "bookm)"}) {
        m_scratch.write(name, text);
        openFile(m_solver);
        EXPECT_THAT(errorText(), HasSubstr("That file is left as it is"));
        press(timeline(), Qt::Key_B);
        EXPECT_EQ(scene().marks.size(), 1);
        EXPECT_EQ(m_scratch.read(name), text);
    }
}

TEST_F(Navigation, AFilterKeepsTracksWithThoseAboveAndBelowThem) {
    openFile(m_solver);
    const std::vector<std::string> all = titles();
    press(*m_window, Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    auto& filter = child<QLineEdit>("trackFilter");
    EXPECT_TRUE(filter.hasFocus());
    type(filter, "QUEUE d, nothing");
    EXPECT_THAT(titles(), ElementsAre(all.front(), HasSubstr("Device 0"), "Queue depth"));
    type(filter, "device 0");
    EXPECT_THAT(titles(), AllOf(Contains(HasSubstr("Stream")), Not(Contains(HasSubstr("thread")))));
    type(filter, "nothing");
    EXPECT_THAT(titles(), IsEmpty());

    m_window->context().selectLaunch(0);
    finishJobs();
    EXPECT_EQ(titles(), all);
    EXPECT_TRUE(filter.text().isEmpty());
}

}  // namespace
}  // namespace lanescope::test
