// The window on a capture that grows: one that a test writes event by event, and those of real recordings.

#include <fcntl.h>
#include <sys/stat.h>

#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QScrollBar>

#include "core/base/unique_fd.h"
#include "core/lsc/trace_builder.h"
#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "widgets/allocations/allocation_table.h"
#include "widgets/code/code_view.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/event_table.h"
#include "widgets/statistics/statistics_model.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr Time kSecond = 1'000'000'000;

class Live : public WindowTest {
protected:
    TraceContext& context() const { return m_window->context(); }
    TimeRange view() const { return timeline().scene().scale.view(); }
    QAbstractButton& button(const char* name) const { return child<QAbstractButton>(name); }
};

/// The test is the collector.
class Growing : public Live {
protected:
    /// Each lasts half of its second.
    void addKernel(Time second, const std::string& name = "step") {
        const Time start = second * kSecond;
        const KernelId kernel = m_builder->addKernel({.mangledName = name, .name = name});
        m_builder->addLaunch(
            {.callTime = start, .correlation = ++m_launches, .kernel = kernel, .stream = m_stream});
        m_builder->addEvent(m_stream, {.start = start,
                                       .end = start + kSecond / 2,
                                       .correlation = m_launches,
                                       .name = m_builder->intern(name),
                                       .kind = EventKind::Kernel});
    }

    void addKernels(Time first, Time end) {
        for (Time second = first; second < end; ++second) addKernel(second);
        m_builder->flush();
    }

    void waitForKernels() {
        const std::string count = std::to_string(m_launches);
        waitFor([&] { return labelText("captureFacts").starts_with(count + " kernels"); });
        finishJobs();
    }

    void follow() {
        m_window->openFile(m_builder->partialPath().c_str());
        waitForKernels();
    }

    std::optional<TraceBuilder> m_builder{m_scratch / "grown.lsc"};
    TrackId m_process = m_builder->addTrack({.kind = TrackKind::Process, .number = 7});
    TrackId m_stream = m_builder->addTrack({.kind = TrackKind::Stream, .parent = m_process, .number = 50});
    std::uint64_t m_launches = 0;
};

TEST_F(Growing, TheTimelineKeepsToTheEndUntilItIsMoved) {
    addKernels(0, 4);
    follow();
    EXPECT_LE(view().begin, 0);
    EXPECT_TRUE(button("follow").isChecked());
    EXPECT_FALSE(button("stop").isVisible());

    addKernels(4, 30);
    waitForKernels();
    EXPECT_TRUE(view().begin > 15 * kSecond && view().end > 29 * kSecond);
    EXPECT_EQ(timeline().scene().frame.items(m_stream, 0).back().position, 29);

    press(timeline(), Qt::Key_W);
    const TimeRange zoomed = view();
    EXPECT_FALSE(button("follow").isChecked());
    addKernels(30, 60);
    waitForKernels();
    EXPECT_EQ(view(), zoomed);

    click(button("follow"));
    EXPECT_GT(view().end, 59 * kSecond);
    EXPECT_EQ(view().length(), zoomed.length());

    press(timeline(), Qt::Key_A);
    const TimeRange panned = view();
    m_builder->finish();
    m_builder.reset();
    waitFor([&] { return !context().isLive(); });
    finishJobs();
    EXPECT_EQ(view(), panned);
    EXPECT_FALSE(button("follow").isVisible());
    EXPECT_EQ(m_settings.value("recentFiles").toStringList(), QStringList((m_scratch / "grown.lsc").c_str()));
    EXPECT_EQ(warningText(), "");
}

TEST_F(Growing, ACallThatHangsIsDrawnBeforeItEnds) {
    const TrackId thread = m_builder->addTrack(
        {.kind = TrackKind::Thread, .parent = m_process, .properties = {{"in call", "4000000000 clFinish"}}});
    const TrackId device = m_builder->addTrack({.kind = TrackKind::Device, .parent = m_process});
    m_stream = m_builder->addTrack({.kind = TrackKind::Stream, .parent = device});
    addKernels(0, 4);
    follow();
    const TimelineScene& scene = timeline().scene();
    const TrackLayout::Band* band = scene.layout.find(thread);
    ASSERT_NE(band, nullptr);
    const QRect box = scene.box(*band, 0, 4 * kSecond, kMaxTime) & scene.trackArea();
    EXPECT_GT(box.width(), 50);
    EXPECT_THAT(describePlace(scene, *context().trace(), box.center()).toStdString(), StartsWith("clFinish"));
    const QImage picture = timeline().viewport()->grab().toImage();
    EXPECT_NE(picture.pixel(box.topLeft() + QPoint(2, 2)), picture.pixel(box.topLeft() + QPoint(-3, 2)));

    m_builder.reset();
    waitFor([&] { return !context().isLive(); });
    finishJobs();
    EXPECT_GT(view().end, 4 * kSecond + kSecond / 2) << "The view of the device work takes in the hang.";
}

TEST_F(Growing, WhatIsSelectedAndInSightStaysWhenEarlierRecordsCome) {
    addKernels(10, 109);
    addKernel(109, "last");
    m_builder->flush();
    follow();
    const QColor color = context().colorOf(EventKind::Kernel, m_builder->intern("last"));
    click(*timeline().viewport(), pointOf({m_stream, 99}));
    EXPECT_THAT(labelText("subtitle"), StartsWith("Launch 99"));
    auto& events = child<QTableView>(dock("events"));
    auto& statistics = child<QTableView>(dock("statistics"));
    turnWheel(*events.viewport(), {9, 9}, 1);
    const auto topEvent = [&] { return static_cast<EventPageModel*>(events.model())->rows().front().event; };
    const PlacedEvent top = topEvent();

    // A name that was defined first sorts first among the totals.
    addKernel(1, "");
    addKernels(2, 4);
    waitForKernels();
    waitFor([&] { return labelText("count") == "103 events"; });
    finishJobs();
    EXPECT_EQ(context().selection().event.value().id, (EventId{m_stream, 102}));
    EXPECT_EQ(labelText("title"), "last");
    EXPECT_THAT(labelText("subtitle"), StartsWith("Launch 102"));
    EXPECT_EQ(topEvent().start, top.start);
    EXPECT_EQ(topEvent().id.position, top.id.position + 3);
    EXPECT_EQ(statistics.currentIndex().siblingAtColumn(StatisticsModel::Name).data(), "last");
    EXPECT_EQ(column(statistics, StatisticsModel::Count).front(), "101");
    EXPECT_EQ(context().colorOf(EventKind::Kernel, m_builder->intern("last")), color);
}

TEST_F(Growing, ANewTrackDoesNotPushThoseInSightDown) {
    for (std::int64_t number = 10; number < 40; ++number)
        m_builder->addEvent(m_builder->addTrack({TrackKind::Stream, m_process, number}), {0, 1});
    addKernels(0, 2);
    follow();
    timeline().verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
    const int y = pointOf({m_stream, 0}).y();
    m_builder->addEvent(m_builder->addTrack({TrackKind::Thread, m_process, 1}), {0, 1});
    addKernels(2, 3);
    waitForKernels();
    EXPECT_EQ(pointOf({m_stream, 0}).y(), y);
}

TEST_F(Growing, ACollectorThatDiesLeavesItsPartialFileOpen) {
    addKernels(0, 3);
    follow();
    click(*timeline().viewport(), pointOf({m_stream, 1}));
    m_builder.reset();
    waitFor([&] { return !context().isLive(); });
    finishJobs();
    EXPECT_THAT(warningText(), HasSubstr("ends early"));
    EXPECT_THAT(labelText("subtitle"), StartsWith("Launch 1"));
}

/// The program does what the test tells it, on PoCL.
class Recording : public Live {
protected:
    Recording() {
        m_scratch.write("twice.h", "#define TWICE(x) (2 * (x))\n");
        ::mkfifo((m_scratch / "pipe").c_str(), 0600);
        m_pipe = UniqueFd(::open((m_scratch / "pipe").c_str(), O_RDWR | O_CLOEXEC));
    }

    QDialog& fillIn() { return fillDialog(m_program, "pipe", m_environment.join('\n')); }

    void tell(const std::string& line) const {
        ASSERT_EQ(::write(m_pipe.get(), (line + '\n').data(), line.size() + 1), line.size() + 1);
    }

    /// Waits until the program says that it has done it.
    void run(const std::string& line) {
        tell(line);
        const auto& output = child<QPlainTextEdit>(child<QWidget>("output"));
        waitFor([&] {
            return output.toPlainText().contains(("done " + line + '\n').c_str()) || !m_window->isRecording();
        });
        ASSERT_TRUE(m_window->isRecording()) << output.toPlainText().toStdString();
    }

    void waitForFacts(const std::string& start) {
        waitFor([&] { return labelText("captureFacts").starts_with(start); });
        finishJobs();
    }

    void waitForState(const char* state) {
        waitFor([&] {
            return labelText("recordingState").find(state) != std::string::npos &&
                   button("pause").isEnabled();
        });
    }

    void selectLaunch(std::uint64_t number) {
        context().selectLaunch(number);
        finishJobs();
    }

    std::string m_program = buildPath("tests/programs/paced");
    QStringList m_environment{"OCL_ICD_VENDORS=pocl.icd",
                              ("POCL_CACHE_DIR=" + buildPath("tests/pocl-cache").string()).c_str()};
    UniqueFd m_pipe;
};

TEST_F(Recording, FromTheDialogGrowsPausesAndEndsOnTheFinishedFile) {
    // What an earlier run left is not taken for this one's.
    TraceBuilder(m_scratch / "paced.lsc").flush();
    click(child<QWidget>(fillIn(), "record"));
    waitFor([&] { return timeline().isVisible(); });
    EXPECT_FALSE(context().isEmulated());
    ASSERT_NO_FATAL_FAILURE(run("3"));
    waitForFacts("3 kernels");
    EXPECT_TRUE(isInSight(child<QWidget>("output")));
    waitFor([&] { return child<QTableView>(child<QWidget>("events")).isVisible(); });
    selectLaunch(2);
    EXPECT_EQ(argument({"Kernel arguments", "number"}), "2");

    waitForState("Recording");
    click(button("pause"));
    waitForState("Paused");
    ASSERT_NO_FATAL_FAILURE(run("10"));
    waitFor([&] { return !timeline().scene().pauses(TrackId{0}).empty(); });
    EXPECT_THAT(describeCaveats(*context().trace()).toStdString(), HasSubstr("recording is off"));
    EXPECT_EQ(button("pause").text(), "Resume");
    click(button("pause"));
    waitForState("Recording");
    ASSERT_NO_FATAL_FAILURE(run("2"));
    waitForFacts("5 kernels");

    tell("exit");
    settle();
    EXPECT_FALSE(context().isLive());
    EXPECT_THAT(labelText("captureFacts"), testing::AllOf(StartsWith("5 kernels"), HasSubstr("exit 0")));
    EXPECT_EQ(argument({"Kernel arguments", "number"}), "2");
    EXPECT_THAT(labelText("scope"), HasSubstr("recording was off for"));
    EXPECT_TRUE(isInSight(child<QWidget>("statistics")));
    selectLaunch(3);
    EXPECT_EQ(argument({"Kernel arguments", "number"}), "13");
}

TEST_F(Recording, InATerminalIsFollowedAndCanBeResumed) {
    QProcess terminal;
    terminal.setWorkingDirectory(m_scratch.path().c_str());
    terminal.start("env", m_environment + QStringList{m_setup.commandLine, "record", "--paused", "-o",
                                                      "a.lsc", "--", m_program.c_str(), "pipe"});
    tell("4");
    waitFor([&] { return terminal.canReadLine() || terminal.state() == QProcess::NotRunning; });
    ASSERT_EQ(terminal.readLine(), "done 4\n");
    m_window->openFile((m_scratch / "a.lsc.partial").c_str());
    waitForState("Paused");
    click(button("pause"));
    waitForState("Recording");
    tell("6");
    waitForFacts("6 kernels");
    EXPECT_TRUE(context().isLive());

    tell("exit");
    waitFor([&] { return !context().isLive(); });
    EXPECT_THAT(labelText("captureFacts"), HasSubstr("exit 0"));
    EXPECT_THAT(m_window->windowTitle().toStdString(), StartsWith("a.lsc –"));
    terminal.waitForFinished(-1);
    EXPECT_EQ(terminal.exitCode(), 0);
}

TEST_F(Recording, OfOpenClShowsArgumentsProgramsAllocationsAndCallSites) {
    const QDialog& dialog = fillIn();
    press(child<QWidget>(dialog, "backtrace"), Qt::Key_Space);
    type(child<QWidget>(dialog, "exclude"), "clFinish");
    click(child<QWidget>(dialog, "record"));
    for (const char* line : {"broken", "kinds", "exit"}) tell(line);
    settle();
    auto& text = child<CodeView>(dock("programs"), "programText");
    EXPECT_EQ(child<QComboBox>("programChoice").currentText(), "Program 3 (failed)");
    EXPECT_THAT(column(text, CodeView::Code), Contains(HasSubstr("absent")));
    EXPECT_EQ(child<QComboBox>("partChoice").currentText(), "Build log");

    selectLaunch(0);
    EXPECT_EQ(argument({"Kernel arguments", "whole"}), "buffer 1, 256 B");
    EXPECT_EQ(argument({"Kernel arguments", "part"}), "sub-buffer 3 of buffer 1, 64 B");
    EXPECT_THAT(argument({"Kernel arguments", "picture"}), StartsWith("image 2, 8 × 4 CL_RGBA"));
    EXPECT_THAT(argument({"Kernel arguments", "shared"}), StartsWith("SVM allocation 4 + 16 (0x"));
    EXPECT_EQ(argument({"Kernel arguments", "scratch"}), "128 B of local memory");
    EXPECT_THAT(argument({"Times", "Queued"}), HasSubstr("s"));
    EXPECT_THAT(argument({"Call site"}), StartsWith("setting.h:"));
    EXPECT_THAT(messageOf("lanes"), HasSubstr("was not dumped"));

    EXPECT_THAT(column(text, CodeView::Code).at(text.currentLine().value()),
                StartsWith("kernel void kinds("));
    EXPECT_EQ(labelText("buildOptions"), "Options: -I . -DUNUSED=1");
    press(child<QComboBox>(dock("programs"), "partChoice"), Qt::Key_Down);
    EXPECT_THAT(column(text, CodeView::Code), ElementsAre("#define TWICE(x) (2 * (x))"));

    auto& allocations = child<QTableView>(dock("allocations"));
    EXPECT_THAT(column(allocations, AllocationTable::Size), ElementsAre("256 B", "128 B", "64 B", "512 B"));
    EXPECT_EQ(detail("capture", {"Calls left out", "clFinish"}), "2");
    EXPECT_THAT(detail("capture", {"Run", "Command"}), testing::EndsWith("paced pipe"));
    type(child<QLineEdit>(dock("events")), "Barrier");
    EXPECT_THAT(column(child<QTableView>(dock("events")), EventPageModel::Kind),
                ElementsAre("call", "command"));
    EXPECT_THAT(column(child<QTableView>(dock("events")), EventPageModel::Track).front(),
                StartsWith("pacer"));
}

}  // namespace
}  // namespace lanescope::test
