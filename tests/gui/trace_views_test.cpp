// The timeline, the docks and the window around them, on captures whose every event is known.

#include <QComboBox>
#include <QCoreApplication>
#include <QDockWidget>
#include <QHeaderView>
#include <QHelpEvent>
#include <QLabel>
#include <QLineEdit>
#include <QScrollBar>
#include <QTextDocumentFragment>
#include <QToolTip>
#include <latch>
#include <numeric>

#include "core/base/error.h"
#include "core/lsc/trace_builder.h"
#include "tests/gui/window_test.h"
#include "widgets/allocations/allocation_table.h"
#include "widgets/common/detail_tree.h"
#include "widgets/common/theme.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/event_table.h"
#include "widgets/plots/histogram_plot.h"
#include "widgets/statistics/statistics_model.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr TrackId kProcess{0};
constexpr TrackId kThread{1};
constexpr TrackId kStream{3};
constexpr Time kOrigin = 4'000'000'000'000'000'000;
constexpr Time kPeriod = 100'000;

class Views : public WindowTest {
protected:
    /// Launch i is called at i × 100 µs for 10 µs, and starts 20 µs later. Even ones are "gemm" for 50 µs,
    /// and odd ones "relu" for 20 µs. `amend` may add more.
    std::filesystem::path write(int launches, const std::function<void(TraceBuilder&)>& amend = {}) {
        TraceBuilder builder(m_scratch / "known.lsc");
        builder.addTrack({.kind = TrackKind::Process, .number = 41, .name = "train"});
        builder.addTrack({.kind = TrackKind::Thread, .parent = kProcess, .number = 41});
        const TrackId device = builder.addTrack({.kind = TrackKind::Device, .parent = kProcess});
        builder.addTrack({.kind = TrackKind::Stream, .parent = device});
        const SignatureId signature = builder.addSignature({.fields = {{.name = "index"}}});
        for (int i = 0; i < launches; ++i) {
            const std::string name = i % 2 == 0 ? "gemm" : "relu";
            const Time time = kOrigin + i * kPeriod;
            const std::uint64_t correlation = i + 1;
            builder.addEvent(kThread,
                             {.start = time,
                              .end = time + 10'000,
                              .correlation = correlation,
                              .name = builder.intern("hipLaunchKernel"),
                              .signature = signature,
                              .kind = EventKind::Call},
                             std::array{Value::number(i)});
            builder.addEvent(kStream, {.start = time + 20'000,
                                       .end = time + (i % 2 == 0 ? 70'000 : 40'000),
                                       .correlation = correlation,
                                       .name = builder.intern(name),
                                       .kind = EventKind::Kernel});
            builder.addLaunch({.callTime = time,
                               .correlation = correlation,
                               .kernel = builder.addKernel({.mangledName = name, .name = name}),
                               .stream = kStream,
                               .argumentsMissing = "The code object was not found."});
        }
        if (amend) amend(builder);
        builder.finish();
        return m_scratch / "known.lsc";
    }

    QWidget& canvas() const { return *timeline().viewport(); }
    const TimelineScene& scene() const { return timeline().scene(); }
    TimeRange view() const { return scene().scale.view(); }
    EventId selected() const { return m_window->context().selection().event.value().id; }
    QTableView& eventTable() { return child<QTableView>(dock("events")); }
    QTableView& statisticsTable() { return child<QTableView>(dock("statistics")); }

    void clickHeader(QTableView& table, int section) {
        QHeaderView* header = table.horizontalHeader();
        click(*header->viewport(), {header->sectionViewportPosition(section) + 20, 8});
    }

    /// As it reads on the screen.
    std::string toolTipAt(QPoint position) const {
        QHelpEvent help(QEvent::ToolTip, position, canvas().mapToGlobal(position));
        QCoreApplication::sendEvent(&canvas(), &help);
        return QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().toStdString();
    }
};

TEST_F(Views, OneSelectionJoinsThem) {
    openFile(write(6));
    EXPECT_THAT(messageOf("arguments"), StartsWith("Nothing is selected"));
    EXPECT_THAT(messageOf("lanes"), StartsWith("This capture has no dumps"));
    EXPECT_THAT(messageOf("output"), StartsWith("No program output"));

    click(canvas(), pointOf({kStream, 3}));
    EXPECT_EQ(labelText("title"), "relu");
    EXPECT_EQ(argument({"Event", "Duration"}), "20.0 µs");
    EXPECT_EQ(argument({"Event", "Issued by"}), "hipLaunchKernel, 20.0 µs earlier");
    EXPECT_EQ(argument({"Kernel arguments"}), "unknown");
    EXPECT_EQ(statisticsTable().currentIndex().data(), "relu");
    EXPECT_EQ(eventTable().currentIndex().row(), 7);

    clickCell(eventTable(), 4, EventPageModel::Name);
    EXPECT_EQ(selected(), (EventId{kThread, 2}));
    EXPECT_EQ(argument({"Call", "index"}), "2");
    press(timeline(), Qt::Key_Period);
    EXPECT_EQ(argument({"Call", "index"}), "3");
    press(timeline(), Qt::Key_Escape);
    EXPECT_THAT(messageOf("arguments"), StartsWith("Nothing is selected"));
}

TEST_F(Views, AnArrowLeadsFromACallToItsKernel) {
    openFile(write(6));
    const QRect kernel = scene().box(m_window->context().trace()->event({kStream, 2}).value()).value();
    const auto arrowHead = [&] {
        return canvas().grab().toImage().pixelColor(kernel.left(), kernel.top() - 6);
    };
    EXPECT_NE(arrowHead(), theme().text);
    click(canvas(), pointOf({kThread, 2}));
    EXPECT_EQ(arrowHead(), theme().text);
}

TEST_F(Views, TheTimelineZoomsAboutThePointerAndPans) {
    openFile(write(100));
    const TimeRange whole = view();
    const QPoint pointer = pointOf({kStream, 40});
    const Time under = scene().timeAt(pointer.x());
    turnWheel(canvas(), pointer, 6);
    const TimeRange zoomed = view();
    EXPECT_LT(zoomed.length(), whole.length() / 5);
    EXPECT_LE(std::abs(scene().timeAt(pointer.x()) - under), 2);

    drag(canvas(), pointer, pointer - QPoint(100, 0));
    EXPECT_EQ(view().length(), zoomed.length());
    EXPECT_LE(std::abs(scene().timeAt(pointer.x() - 100) - under), 2);
    const TimeRange dragged = view();
    press(timeline(), Qt::Key_A);
    EXPECT_LT(view().begin, dragged.begin);
    press(timeline(), Qt::Key_W);
    EXPECT_LT(view().length(), zoomed.length());

    turnWheel(canvas(), pointer, 100);
    EXPECT_EQ(view().length(), TimeScale::kShortestView);
    press(timeline(), Qt::Key_Home);
    EXPECT_LE(view().begin, kOrigin);
    EXPECT_GE(view().end, kOrigin + 99 * kPeriod);
}

TEST_F(Views, ARangeRestrictsEventsAndStatistics) {
    openFile(write(6));
    EXPECT_THAT(column(statisticsTable(), StatisticsModel::Total), ElementsAre("150 µs", "60.0 µs"));
    drag(canvas(), {scene().xOf(kOrigin + 90'000), 5}, {scene().xOf(kOrigin + 380'000), 5});
    EXPECT_THAT(column(statisticsTable(), StatisticsModel::Name), ElementsAre("gemm", "relu"));
    EXPECT_THAT(column(statisticsTable(), StatisticsModel::Count), ElementsAre("1", "2"));
    EXPECT_THAT(labelText("count"), StartsWith("6 of 12 events"));

    clickCell(statisticsTable(), 1, StatisticsModel::Name);
    const Histogram& plotted = dynamic_cast<HistogramPlot&>(child<QWidget>("histogram")).contents().histogram;
    EXPECT_EQ(plotted.first, 20'000);
    EXPECT_EQ(std::reduce(plotted.counts.begin(), plotted.counts.end()), 2);
    press(timeline(), Qt::Key_Escape);
    EXPECT_EQ(labelText("count"), "12 events");
}

TEST_F(Views, ManyEventsCostAsMuchAsThePixelsAndRowsInSight) {
    openFile(write(20'000));
    const std::span<const DrawItem> items = scene().frame.items(kStream, 0);
    EXPECT_LE(items.size(), 2 * canvas().width());
    std::uint64_t drawn = 0;
    for (const DrawItem& item : items) drawn += item.count;
    EXPECT_EQ(drawn, 20'000);
    EXPECT_THAT(toolTipAt(pointOf({kStream, 10'000})), HasSubstr("events are folded here"));

    QTableView& table = eventTable();
    EXPECT_LT(table.model()->rowCount(), 40);
    turnWheel(*table.viewport(), {9, 9}, -2);
    EXPECT_EQ(column(table, EventPageModel::Start).front(), "300.000 µs");
    press(table, Qt::Key_End);
    EXPECT_EQ(selected(), (EventId{kStream, 19'999}));
    press(table, Qt::Key_Up);
    EXPECT_EQ(selected(), (EventId{kThread, 19'999}));
}

TEST_F(Views, EventsSortAndFilter) {
    openFile(write(100));
    QTableView& table = eventTable();
    clickHeader(table, EventPageModel::Duration);
    EXPECT_THAT(column(table, EventPageModel::Duration), Each("10.0 µs"));
    clickHeader(table, EventPageModel::Duration);
    EXPECT_THAT(column(table, EventPageModel::Name), Each("gemm"));
    type(child<QLineEdit>(dock("events")), "RELU");
    EXPECT_EQ(labelText("count"), "50 of 200 events");
    EXPECT_THAT(column(table, EventPageModel::Name), Each("relu"));
    press(child<QComboBox>(dock("events")), Qt::Key_End);
    EXPECT_EQ(labelText("count"), "0 of 200 events · change the filter");

    press(statisticsTable(), Qt::Key_Return);
    EXPECT_EQ(labelText("count"), "50 of 200 events");
    EXPECT_THAT(column(table, EventPageModel::Name), Each("gemm"));
}

TEST_F(Views, OverlappingKernelsAreBothSelectable) {
    openFile(write(1, [](TraceBuilder& builder) {
        builder.addEvent(kStream, {.start = kOrigin + 30'000,
                                   .end = kOrigin + 80'000,
                                   .name = builder.intern("late"),
                                   .kind = EventKind::Kernel});
    }));
    click(canvas(), pointOf({kStream, 0}));
    EXPECT_EQ(labelText("title"), "gemm");
    click(canvas(), pointOf({kStream, 1}));
    EXPECT_EQ(labelText("title"), "late");
}

TEST_F(Views, GapsAreSaidAndNamesStayText) {
    const std::string markup = "<h1>a</h1>&amp;\x1b";
    const std::string shown = "<h1>a</h1>&amp;\\x1b";
    openFile(write(2, [&](TraceBuilder& builder) {
        builder.info().emulatedArch = "gfx90a";
        builder.info().losses["dropped by a full spool"] = 12;
        builder.info().warnings = {markup};
        const StringId name = builder.intern(markup);
        builder.addEvent(
            kThread,
            {.start = kOrigin + 50'000, .end = kOrigin + 90'000, .name = name, .kind = EventKind::Call});
        builder.addEvent(kStream,
                         {.start = kOrigin + 95'000, .end = kOrigin, .name = name, .kind = EventKind::Copy});
    }));
    EXPECT_THAT(warningText(), StartsWith("12 records lost, 1 untimed"));
    EXPECT_THAT(toolTipAt(pointOf({kThread, 1})), testing::AllOf(StartsWith(shown), HasSubstr("(emulated)")));
    click(canvas(), pointOf({kThread, 1}));
    EXPECT_EQ(labelText("title"), shown);
    EXPECT_THAT(labelText("scope"), HasSubstr("emulated times"));
    EXPECT_THAT(column(eventTable(), EventPageModel::Duration), testing::Contains("untimed"));
    for (const QLabel* label : m_window->findChildren<QLabel*>()) {
        if (label->text().contains("<h1>")) {
            EXPECT_EQ(label->textFormat(), Qt::PlainText);
        }
    }
}

TEST_F(Views, MarkersNestAndUnfinishedThingsSaySo) {
    TrackId markers{};
    openFile(write(4, [&](TraceBuilder& builder) {
        markers = builder.addTrack({.kind = TrackKind::Markers, .parent = kThread});
        const auto add = [&](TrackId track, EventKind kind, const char* name, Time start, Time end,
                             EventFlags flags = {}) {
            builder.addEvent(track, {.start = kOrigin + start,
                                     .end = kOrigin + end,
                                     .name = builder.intern(name),
                                     .kind = kind,
                                     .flags = flags});
        };
        add(markers, EventKind::Marker, "forward", 30'000, 130'000);
        add(markers, EventKind::Marker, "epoch", 0, 400'000, EventFlags::NeverReturned);
        add(kThread, EventKind::Call, "hipDeviceSynchronize", 320'000, 400'000, EventFlags::NeverReturned);
    }));
    EXPECT_GT(pointOf({markers, 1}).y(), pointOf({markers, 0}).y());
    EXPECT_THAT(toolTipAt(pointOf({markers, 0})), HasSubstr("never closed"));
    EXPECT_THAT(toolTipAt(pointOf({kThread, 4})), HasSubstr("never returned"));
    EXPECT_THAT(detail("capture", {"Gaps", "Never returned"}), StartsWith("hipDeviceSynchronize"));
    click(canvas(), pointOf({markers, 1}));
    EXPECT_EQ(argument({"Event", "Name"}), "forward");
    press(child<QComboBox>(dock("statistics")), Qt::Key_M);
    EXPECT_THAT(column(statisticsTable(), StatisticsModel::Total), ElementsAre("400 µs", "100 µs"));
    press(child<QComboBox>(dock("events")), Qt::Key_M);
    EXPECT_THAT(column(eventTable(), EventPageModel::Name), ElementsAre("epoch", "forward"));
}

TEST_F(Views, APauseNeverLooksIdle) {
    openFile(write(4, [](TraceBuilder& builder) {
        builder.addEvent(kProcess, {.start = kOrigin + 145'000,
                                    .end = kOrigin + 195'000,
                                    .name = builder.intern("Recording off"),
                                    .kind = EventKind::Pause});
    }));
    const int y = pointOf({kThread, 0}).y() - 8;
    const QPoint paused(scene().xOf(kOrigin + 163'000), y);
    const QImage picture = canvas().grab().toImage();
    EXPECT_EQ(picture.pixelColor(scene().xOf(kOrigin + 263'000), y), theme().base);
    EXPECT_NE(picture.pixelColor(paused), theme().base);
    EXPECT_THAT(toolTipAt(paused), StartsWith("Recording was off for 50.0 µs"));
    EXPECT_THAT(labelText("count"), HasSubstr("recording was off for 50.0 µs"));
    EXPECT_EQ(detail("capture", {"Gaps", "Recording off"}), "50.0 µs, in 1 pause");
}

TEST_F(Views, AGraphLaunchLeadsToEachOfItsKernelsAndBack) {
    constexpr std::uint32_t kKernels = 300;
    openFile(write(1, [](TraceBuilder& builder) {
        const Time time = kOrigin + kPeriod;
        builder.addEvent(kThread, {.start = time,
                                   .end = time + 50'000,
                                   .correlation = 9,
                                   .name = builder.intern("hipGraphLaunch"),
                                   .kind = EventKind::Call});
        for (std::uint32_t part = 0; part < kKernels; ++part) {
            const std::string name = "node" + std::to_string(part);
            const Time start = time + 60'000 + 2000 * part;
            builder.addLaunch({time, 9, part, builder.addKernel({name, name}), kStream});
            builder.addEvent(kStream, {.start = start,
                                       .end = start + 2000,
                                       .correlation = 9,
                                       .name = builder.intern(name),
                                       .part = part,
                                       .kind = EventKind::Kernel});
        }
    }));
    click(canvas(), pointOf({kThread, 1}));
    EXPECT_THAT(labelText("subtitle"), StartsWith("300 kernels"));
    const QRect last = scene().box(m_window->context().trace()->event({kStream, kKernels}).value()).value();
    EXPECT_EQ(canvas().grab().toImage().pixelColor(last.left(), last.bottom() + 1), theme().text);

    auto& tree = child<DetailTree>(dock("arguments"));
    const auto follow = [&](const QString& value) {
        const QTreeWidgetItem* item =
            tree.findItems(value, Qt::MatchStartsWith | Qt::MatchRecursive, DetailTree::ValueColumn).at(0);
        tree.scrollToItem(item);
        click(*tree.viewport(), {tree.viewport()->width() - 20, tree.visualItemRect(item).center().y()});
    };
    follow("node299");
    EXPECT_THAT(labelText("subtitle"), StartsWith("Launch 300"));
    follow("hipGraphLaunch");
    EXPECT_EQ(selected(), (EventId{kThread, 1}));
}

TEST_F(Views, ManyAllocationsAreSortedSummedAndShownInTime) {
    constexpr std::uint64_t kCount = 20'000;
    openFile(write(4, [](TraceBuilder& builder) {
        for (std::uint64_t i = 1; i <= kCount; ++i) {
            const Time time = kOrigin + 10 * static_cast<Time>(i);
            builder.addAllocation(
                {{.address = i << 20, .size = i == 77 ? 1024U : 8U, .kind = MemoryKind::Device, .ordinal = i},
                 kProcess,
                 time,
                 i == 5 ? std::nullopt : std::optional(time + 15)});
        }
    }));
    auto& table = child<QTableView>(dock("allocations"));
    EXPECT_EQ(labelText("allocationTotals"),
              "20,000 allocations · at most 1.02 KiB at once · 1 never freed, with 8 B");
    EXPECT_LT(table.model()->rowCount(), 40);
    press(table, Qt::Key_End);
    EXPECT_EQ(table.currentIndex().data(), "device allocation 20000");
    clickHeader(table, AllocationTable::Size);
    clickHeader(table, AllocationTable::Size);
    clickCell(table, 0, AllocationTable::Name);
    EXPECT_EQ(table.currentIndex().data(), "device allocation 77");
    press(table, Qt::Key_Return);
    EXPECT_TRUE(view().overlaps(kOrigin + 770, kOrigin + 785) && view().length() < 100);
    press(child<QComboBox>(dock("allocations")), Qt::Key_End);
    EXPECT_THAT(column(table, AllocationTable::Freed), ElementsAre("never"));
}

TEST_F(Views, TheCaptureTellsOfItsDevicesAndOfWhatItLeftOut) {
    openFile(write(2, [](TraceBuilder& builder) {
        builder.info().excluded = {{"hipGetDevice", 1200}, {"hipGetLastError", std::nullopt}};
        builder.updateTrack(kProcess,
                            {TrackKind::Process,
                             {},
                             41,
                             "train",
                             {{"version libamdhip64", "6.3"}, {"variable HIP_VISIBLE_DEVICES", "3,1"}}});
        builder.addTrack(
            {TrackKind::Device, kProcess, 1, "MI250", {{property::kPciAddress, "0000:c1:00.0"}}});
    }));
    const QString process = "train (process 41)";
    EXPECT_EQ(detail("capture", {process, "Device 1", "PCI address"}), "0000:c1:00.0");
    EXPECT_EQ(detail("capture", {process, "Versions", "libamdhip64"}), "6.3");
    EXPECT_EQ(detail("capture", {process, "Variables", "HIP_VISIBLE_DEVICES"}), "3,1");
    EXPECT_EQ(detail("capture", {"Calls left out", "hipGetDevice"}), "1,200");
    EXPECT_EQ(detail("capture", {"Calls left out", "Not counted", "hipGetLastError"}), "");
    EXPECT_EQ(detail("capture", {"Gaps"}), "none");
}

TEST_F(Views, StatisticsAreFilteredByName) {
    openFile(write(6));
    type(child<QWidget>("statisticsFilter"), "REL");
    EXPECT_THAT(column(statisticsTable(), StatisticsModel::Name), ElementsAre("relu"));
    EXPECT_THAT(labelText("spread"), HasSubstr("P99 20.0 µs"));
    type(child<QWidget>("statisticsFilter"), "(");
    EXPECT_EQ(labelText("spread"), "");
    openFile(write(4));
    EXPECT_THAT(column(statisticsTable(), StatisticsModel::Name), ElementsAre("gemm", "relu"));
}

TEST_F(Views, StatisticsFitTheirDock) {
    openFile(write(6));
    EXPECT_EQ(statisticsTable().horizontalScrollBar()->maximum(), 0);
    EXPECT_THAT(labelText("spread"), HasSubstr("P99 50.0 µs"));
}

TEST_F(Views, AFileThatIsNoCaptureLeavesTheOpenOneUp) {
    openFile(write(2));
    openFile(m_scratch.write("notes.txt", "These are only some notes, and no capture at all."));
    EXPECT_THAT(errorText(), HasSubstr("notes.txt"));
    click(canvas(), pointOf({kStream, 1}));
    EXPECT_EQ(labelText("title"), "relu");
}

TEST_F(Views, NoDockKeepsAClosedCapture) {
    openFile(write(2, [](TraceBuilder& builder) {
        builder.addEvent(kThread, {.start = kOrigin + 5 * kPeriod,
                                   .end = kOrigin + 6 * kPeriod,
                                   .name = builder.intern("hipMalloc"),
                                   .kind = EventKind::Call,
                                   .flags = EventFlags::Failed});
    }));
    ASSERT_TRUE(m_window->findChild<QWidget*>("showCall"));
    click(canvas(), pointOf({kStream, 1}));
    const std::weak_ptr<const Trace> trace = m_window->context().trace();
    action("C&lose").trigger();
    finishJobs();
    EXPECT_EQ(trace.use_count(), 0);
}

TEST_F(Views, ASourceOfCountlessLinesIsCut) {
    openFile(write(1, [](TraceBuilder& builder) {
        const std::string source(3'000'000, '\n');
        builder.addProgram({.source = builder.addBlob(std::as_bytes(std::span(source)))});
    }));
    const QAbstractItemModel& lines = *child<QTableView>("programText").model();
    ASSERT_EQ(lines.rowCount(), 1'000'001);
    EXPECT_EQ(lines.index(1'000'000, 1).data().toString(), "The rest is not shown.");
}

TEST_F(Views, TheWindowAnswersWhileAFileOpens) {
    std::latch mayGoOn(1);
    m_setup.recover = [&](const std::filesystem::path&) {
        mayGoOn.wait();
        throw Error("The spool is gone.");
    };
    reopenWindow();
    m_window->openFile(write(2).c_str());
    waitFor([&] { return child<QWidget>("cancelOpening").isVisible(); });
    EXPECT_FALSE(timeline().isVisible());
    mayGoOn.count_down();
    settle();
    EXPECT_TRUE(timeline().isVisible());
    EXPECT_THAT(errorText(), HasSubstr("could not be recovered. The spool is gone."));
}

TEST_F(Views, TheLayoutAndRecentFilesAreRemembered) {
    openFile(write(2));
    click(child<QWidget>(child<QDockWidget>("lanes"), "qt_dockwidget_closebutton"));
    const QPoint separator = timeline().geometry().topRight() + QPoint(3, 40);
    const int widthBefore = timeline().width();
    drag(*timeline().parentWidget(), separator, separator - QPoint(150, 0));
    const int width = timeline().width();
    EXPECT_EQ(width, widthBefore - 150);

    reopenWindow();
    click(child<QWidget>("recentFile"));
    EXPECT_TRUE(timeline().isVisible());
    EXPECT_EQ(timeline().width(), width);
    EXPECT_FALSE(child<QDockWidget>("lanes").isVisible());
}

}  // namespace
}  // namespace lanescope::test
