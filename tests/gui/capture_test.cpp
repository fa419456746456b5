// From the capture dialog to the lanes, with the real recorder and HIP runtime on the emulated GPU.

#include <QAbstractButton>
#include <QComboBox>
#include <QDialog>
#include <QImage>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <algorithm>
#include <csignal>

#include "tests/gui/window_test.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/ssh_server.h"
#include "widgets/capture/capture_request.h"
#include "widgets/code/code_view.h"
#include "widgets/common/shell_words.h"
#include "widgets/common/trace_context.h"
#include "widgets/lanes/lane_strip.h"
#include "widgets/lanes/register_models.h"
#include "widgets/timeline/timeline_view.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string halves() {
    return buildPath("tests/programs/system/halves");
}

class Capturing : public WindowTest {
protected:
    /// Fills in the dialog and clicks Record. It does not wait for the program.
    void record(const std::string& program, const QString& arguments, bool dump = true) {
        const QDialog& dialog = fillDialog(program, arguments, "GREETING=<b>hello</b>");
        // Left to itself, the dialog emulates for a HIP program only where there is no AMD GPU.
        if (std::filesystem::exists("/dev/kfd")) press(child<QWidget>(dialog, "gpu"), Qt::Key_Down);
        if (dump) press(child<QWidget>(dialog, "dump"), Qt::Key_Down);
        click(child<QWidget>(dialog, "record"));
    }

    void waitForOutput(const char* text) {
        const auto& output = child<QPlainTextEdit>(child<QWidget>("output"));
        waitFor([&] { return output.toPlainText().contains(text) || !m_window->isRecording(); });
        ASSERT_TRUE(m_window->isRecording()) << output.toPlainText().toStdString();
    }

    QAbstractButton& stopButton() { return child<QAbstractButton>("stop"); }

    void clickKernel() {
        settle();
        const std::shared_ptr<const Trace> trace = m_window->context().trace();
        ASSERT_TRUE(trace) << errorText();
        click(*timeline().viewport(), pointOf(trace->kernelEventOf(trace->launch(0)).value().id));
    }

    /// The source view's row that holds `text`.
    int sourceRow(const char* text) {
        const std::vector<std::string> lines = column(child<CodeView>("source"), CodeView::Code);
        const auto holdsText = [&](const std::string& line) { return line.find(text) != std::string::npos; };
        return static_cast<int>(std::ranges::find_if(lines, holdsText) - lines.begin());
    }

    /// A letter for each lane in the table: active, inactive or unused.
    std::string laneStates() {
        std::string letters;
        for (const std::string& state : column(child<QTableView>("laneTable"), LaneTableModel::State)) {
            letters += state.front();
        }
        return letters;
    }

    std::string runCommand(const QString& command) {
        const QWidget& console = dock("console");
        type(child<QLineEdit>(console), command);
        press(child<QLineEdit>(console), Qt::Key_Return);
        const QString transcript = child<QPlainTextEdit>(console).toPlainText();
        return transcript.mid(transcript.lastIndexOf(command)).toStdString();
    }
};

TEST_F(Capturing, FromTheDialogToArgumentsAndLanes) {
    record(halves(), "7");
    ASSERT_NO_FATAL_FAILURE(clickKernel());
    EXPECT_THAT(child<QPlainTextEdit>(dock("output")).toPlainText().toStdString(),
                HasSubstr("<b>hello</b> out[3] = 21"));
    EXPECT_EQ(labelText("title"), "halves");
    EXPECT_THAT(argument({"Kernel arguments", "out"}), HasSubstr("device allocation 1"));
    EXPECT_EQ(argument({"Kernel arguments", "scale", "factor"}), "7");
    EXPECT_EQ(argument({"Kernel arguments", "scale", "bias"}), "0.5");
    EXPECT_EQ(argument({"Geometry", "Work-group"}), "69 × 1 × 1");
    EXPECT_THAT(argument({"Event", "Duration"}), HasSubstr("emulated"));
    EXPECT_EQ(laneStates(), std::string(64, 'a'));

    // The second wave, in each branch.
    const std::string unused(59, 'u');
    auto& source = child<CodeView>("source");
    press(child<QSpinBox>("wave"), Qt::Key_Up);
    EXPECT_EQ(laneStates(), "aaaaa" + unused);
    EXPECT_EQ(column(child<QTableView>("laneTable"), LaneTableModel::WorkItem)[4], "[68,0,0]");
    EXPECT_EQ(column(child<QTableView>("laneTable"), LaneTableModel::FirstValue)[4], "68");
    clickCell(source, sourceRow("// odd"), CodeView::Gutter);
    clickCell(source, sourceRow("// even"), CodeView::Gutter);
    std::map<int, std::string> statesByRow;
    for (int branch = 0; branch < 2; ++branch) {
        press(*m_window, Qt::Key_F5);
        statesByRow[source.currentLine().value_or(-1)] = laneStates();
    }
    EXPECT_THAT(statesByRow, ElementsAre(std::pair(sourceRow("// odd"), "iaiai" + unused),
                                         std::pair(sourceRow("// even"), "aiaia" + unused)));

    // The console and the docks share one session.
    auto& strip = child<LaneStrip>();
    click(strip, strip.cellOf(3).center());
    EXPECT_THAT(runCommand("lane"), HasSubstr("[67,0,0]"));
    auto& input = child<QLineEdit>(dock("console"));
    click(input);
    type(input, "info la");
    press(input, Qt::Key_Tab);
    EXPECT_EQ(input.text(), "info lanes ");
    runCommand("lane 2");
    EXPECT_EQ(child<QTableView>("laneTable").currentIndex().row(), 2);

    press(*m_window, Qt::Key_F5, Qt::ShiftModifier);
    EXPECT_EQ(laneStates(), std::string(64, 'a'));
    press(*m_window, Qt::Key_F11);
    EXPECT_EQ(child<CodeView>("disassembly").currentLine(), 1);
    press(*m_window, Qt::Key_F10);
    EXPECT_EQ(source.currentLine(), sourceRow("const int item"));

    clickCell(source, sourceRow("// odd"), CodeView::Gutter);
    clickCell(source, sourceRow("// even"), CodeView::Gutter);
    press(*m_window, Qt::Key_F5);
    EXPECT_THAT(labelText("report"), HasSubstr("Restart runs it again"));
}

TEST_F(Capturing, AHungKernelIsStoppedKeptAndInterruptedInItsReplay) {
    record(halves(), "2 hang");
    ASSERT_NO_FATAL_FAILURE(waitForOutput("out[3] = 6\nhanging"));
    click(stopButton());
    settle();
    EXPECT_THAT(labelText("captureFacts"), HasSubstr("signal 15"));
    const Trace& trace = *m_window->context().trace();
    ASSERT_EQ(trace.launchCount(), 2);
    press(timeline(), Qt::Key_Home);
    click(*timeline().viewport(), pointOf(trace.callOf(trace.launch(1)).value().id));
    ASSERT_EQ(messageOf("lanes"), "");

    pressWithoutWaiting(*m_window, Qt::Key_F5);
    waitFor([&] { return labelText("report").starts_with("Running"); });
    const TimeRange view = timeline().scene().scale.view();
    pressWithoutWaiting(timeline(), Qt::Key_W);
    EXPECT_LT(timeline().scene().scale.view().length(), view.length());
    press(*m_window, Qt::Key_F6);
    EXPECT_EQ(labelText("report"), "Interrupted.");
    EXPECT_EQ(child<CodeView>("source").currentLine(), sourceRow("while (true)"));

    // Closing does not wait for the kernel either.
    pressWithoutWaiting(*m_window, Qt::Key_F5);
    reopenWindow();
}

TEST_F(Capturing, WithoutADumpThereAreArgumentsButNoLanes) {
    record(halves(), "2", false);
    ASSERT_NO_FATAL_FAILURE(clickKernel());
    EXPECT_EQ(argument({"Kernel arguments", "scale", "factor"}), "2");
    EXPECT_THAT(messageOf("lanes"), HasSubstr("dump"));
}

TEST_F(Capturing, ASecondStopKillsAProgramThatIgnoresTheFirst) {
    record("sh", "-c 'trap \"echo refused\" TERM; echo ready; while :; do sleep 0.1; done'");
    ASSERT_NO_FATAL_FAILURE(waitForOutput("ready"));
    click(stopButton());
    ASSERT_NO_FATAL_FAILURE(waitForOutput("refused"));
    EXPECT_EQ(stopButton().text(), "Kill");
    click(stopButton());
    settle();
    EXPECT_THAT(labelText("captureFacts"), HasSubstr("signal 9"));
    EXPECT_THAT(warningText(), HasSubstr("no GPU call"));
    EXPECT_TRUE(isInSight(child<QWidget>("output")));
    EXPECT_THAT(messageOf("events"), StartsWith("No events"));
}

TEST_F(Capturing, ClosingFinishesTheCaptureOfAProgramThatPrintsWithoutPause) {
    record("yes", "again");
    ASSERT_NO_FATAL_FAILURE(waitForOutput("again\nagain"));
    EXPECT_FALSE(m_window->close());
    waitFor([&] { return !m_window->isVisible(); });
    reopenWindow();
    openFile(m_scratch / "yes.lsc");
    EXPECT_THAT(labelText("captureFacts"), HasSubstr("signal 15"));
}

TEST_F(Capturing, RecordsOnAnotherMachineBehindAPrefixAndCanStopIt) {
    const SshServer server;
    const QByteArray searchPath = qgetenv("PATH");
    qputenv("PATH", server.searchPath().c_str());
    const QDialog& dialog = fillDialog(
        "sh",
        joinShellWords({"-c", R"("$0" 3; echo "$GREETING from $WHERE"; exec sleep 600)", halves().c_str()}),
        "GREETING=hello");
    type(child<QWidget>(dialog, "host"), "two words");
    EXPECT_THAT(labelText("verdict"), HasSubstr("USER@NAME"));
    type(child<QWidget>(dialog, "host"), SshServer::kHost);
    type(child<QWidget>(dialog, "prefix"), R"(env WHERE="${SSH_CONNECTION%% *}")");
    type(child<QWidget>(dialog, "output"), (m_scratch / "far.lsc").c_str());
    for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Down}) press(child<QWidget>(dialog, "gpu"), key);
    ASSERT_TRUE(child<QWidget>(dialog, "record").isEnabled()) << labelText("verdict");
    click(child<QWidget>(dialog, "record"));
    qputenv("PATH", searchPath);

    ASSERT_NO_FATAL_FAILURE(waitForOutput("hello from 127.0.0.1"));
    click(stopButton());
    settle();
    ASSERT_TRUE(m_window->context().trace()) << errorText();
    EXPECT_GT(m_window->context().trace()->launchCount(), 0);
    EXPECT_THAT(labelText("captureFacts"), HasSubstr("signal 15"));
}

TEST_F(Capturing, TheDialogNamesWhatIsWrongAndRemembersItsEntries) {
    const QDialog& dialog = openDialog();
    const auto verdictOn = [&](const char* field, const QString& text) {
        type(child<QWidget>(dialog, field), text);
        const std::string verdict = labelText("verdict");
        EXPECT_EQ(child<QWidget>(dialog, "record").isEnabled(), verdict.empty()) << verdict;
        return verdict;
    };
    EXPECT_THAT(verdictOn("folder", m_scratch.path().c_str()), HasSubstr("Choose the program"));
    EXPECT_THAT(verdictOn("program", "./absent"), HasSubstr("no program"));
    EXPECT_THAT(verdictOn("program", m_scratch.write("notes.txt", "").c_str()), HasSubstr("not executable"));
    EXPECT_EQ(verdictOn("program", halves().c_str()), "");
    EXPECT_THAT(verdictOn("arguments", "'two words"), HasSubstr("quote"));
    EXPECT_EQ(verdictOn("arguments", "'two words'"), "");
    EXPECT_THAT(verdictOn("environment", "NAME"), HasSubstr("NAME=value"));
    EXPECT_EQ(verdictOn("environment", "NAME=a=b"), "");
    EXPECT_THAT(verdictOn("output", "absent/out.lsc"), HasSubstr("no folder"));
    EXPECT_EQ(verdictOn("output", "out.lsc"), "");
    for (const Qt::Key key : {Qt::Key_End, Qt::Key_Up}) press(child<QWidget>(dialog, "dump"), key);
    EXPECT_THAT(verdictOn("dumpLaunches", "9-2"), HasSubstr("FIRST-LAST"));
    EXPECT_EQ(verdictOn("dumpLaunches", "2-9"), "");
    EXPECT_THAT(verdictOn("duration", "-1"), HasSubstr("seconds"));
    EXPECT_EQ(verdictOn("duration", "1.5"), "");
    EXPECT_THAT(verdictOn("exclude", "(Get"), HasSubstr("no regular expression"));
    EXPECT_EQ(verdictOn("exclude", "Get"), "");
    press(child<QWidget>(dialog, "start"), Qt::Key_Down);
    EXPECT_THAT(verdictOn("delay", "soon"), HasSubstr("seconds"));
    EXPECT_EQ(verdictOn("delay", "2"), "");
    press(child<QWidget>(dialog, "start"), Qt::Key_Down);
    EXPECT_THAT(verdictOn("range", ""), HasSubstr("range"));
    EXPECT_EQ(verdictOn("range", "one step"), "");
    press(child<QWidget>(dialog, "backtrace"), Qt::Key_Space);
    press(child<QWidget>(dialog, "program"), Qt::Key_Escape);
    EXPECT_THAT(CaptureRequest::load(m_settings).recordArguments().join(' ').toStdString(),
                HasSubstr("--range=one step --duration 1.5 --exclude=Get --backtrace --dump --launches 2-9"));

    reopenWindow();
    const QDialog& again = openDialog();
    EXPECT_EQ(child<QLineEdit>(again, "program").text().toStdString(), halves());
    EXPECT_EQ(child<QLineEdit>(again, "arguments").text(), "'two words'");
    EXPECT_EQ(child<QPlainTextEdit>(again, "environment").toPlainText(), "NAME=a=b");
    EXPECT_EQ(child<QComboBox>(again, "dump").currentText(), "A range of launches");
    EXPECT_EQ(child<QLineEdit>(again, "dumpLaunches").text(), "2-9");
}

TEST(ShellWords, AreSplitButNeverExpanded) {
    const QStringList words{"a b", "$HOME", "*", "", "it's", "\"", "\\n"};
    EXPECT_EQ(splitShellWords(R"(a\ b $HOME  * '' "it's" "\"" "\n")"), words);
    EXPECT_EQ(splitShellWords(joinShellWords(words)), words);
}

TEST(Screenshot, DrawsALaunchAfterLaneCommands) {
    const ScratchFolder scratch;
    const auto run = [&](const std::vector<std::string>& arguments) {
        return runLanescope(arguments, {.folder = scratch.path()});
    };
    ASSERT_EQ(run({"record", "--emulate", "--dump", "-o", "a.lsc", "--", halves(), "7"}).status, 0);
    const auto draw = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), buildPath("bin/lanescope-gui"));
        return runProcess(arguments, {.folder = scratch.path()});
    };
    EXPECT_EQ(run({"screenshot", "a.lsc", "-o", "first.png", "--launch", "0", "--size", "1366x768"}).status,
              0);
    EXPECT_EQ(draw({"--screenshot", "second.png", "--launch", "0", "--size", "1366x768", "--ex", "thread 2",
                    "a.lsc"})
                  .status,
              0);
    const QImage first((scratch / "first.png").c_str());
    const QImage second((scratch / "second.png").c_str());
    EXPECT_EQ(first.size(), QSize(1366, 768));
    EXPECT_EQ(second.size(), first.size());
    EXPECT_NE(first, second);
    EXPECT_EQ(draw({"--screenshot", "a.svg", "--launch", "0", "a.lsc"}).status, 0);
    EXPECT_THAT(scratch.read("a.svg"), HasSubstr(">Kernel arguments<"));

    const std::string before = scratch.read("first.png");
    for (const auto& [arguments, complaint] : std::map<std::vector<std::string>, std::string>{
             {{"--screenshot", "first.png", "--launch", "5", "a.lsc"}, "launch"},
             {{"--screenshot", "first.png", "--launch", "0", "--ex", "thread 9", "a.lsc"}, "thread 9"},
             {{"--screenshot", "first.png", "--size", "3x3", "a.lsc"}, "WIDTHxHEIGHT"},
             {{"--screenshot", "first.png", "a.svg"}, "a.svg"},
             {{"--screenshot", "first.gif", "a.lsc"}, ".png or .svg"},
             {{"--screenshot", "absent/a.png", "a.lsc"}, "Cannot write"}}) {
        const ProcessResult result = draw(arguments);
        EXPECT_EQ(result.status, 2) << result;
        EXPECT_THAT(result.err, HasSubstr(complaint));
        EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result;
    }
    EXPECT_EQ(scratch.read("first.png"), before);
}

TEST(Screenshot, RecoversWhatADeadCollectorLeftInItsSpool) {
    const ScratchFolder scratch;
    const ProcessOptions inScratch{.environment = {"TMPDIR=" + scratch.path().string()},
                                   .folder = scratch.path()};
    // The collector is stopped before the program starts, so the launch is in the spool alone.
    const ProcessResult recorded = runLanescope({"record", "--emulate", "-o", "a.lsc", "--", "sh", "-c",
                                                 "kill -STOP $PPID; \"$0\" 7; kill -KILL $PPID", halves()},
                                                inScratch);
    ASSERT_EQ(recorded.status, 128 + SIGKILL) << recorded;
    const ProcessResult drawn = runProcess(
        {buildPath("bin/lanescope-gui"), "--screenshot", "a.svg", "--launch", "0", "a.lsc.partial"},
        inScratch);
    ASSERT_EQ(drawn.status, 0) << drawn;
    EXPECT_THAT(scratch.read("a.svg"), HasSubstr(">halves<"));
}

}  // namespace
}  // namespace lanescope::test
