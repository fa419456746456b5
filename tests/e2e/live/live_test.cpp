// Live lanes: through a real GDB on a host program, through what cuda-gdb said on an H200, and through what
// ROCgdb's source says that it says.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <thread>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/console/console.h"
#include "core/live/live_session.h"
#include "core/live/mi_record.h"
#include "core/live/mi_values.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::HasSubstr;

void expectInOrder(const ProcessResult& result, std::initializer_list<std::string_view> pieces) {
    std::size_t from = 0;
    for (const std::string_view piece : pieces) {
        from = result.out.find(piece, from);
        ASSERT_NE(from, std::string::npos) << piece << '\n' << result;
    }
}

class Live : public testing::Test {
protected:
    std::string script(const std::string& name, const std::string& body) {
        const std::string path = m_scratch / name;
        std::ofstream(path) << "#!/bin/sh\n" << body << '\n';
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
        return path;
    }

    std::string standIn(const std::string& name, const std::string& transcript) {
        return script(name, fmt::format("exec python3 '{}' '{}'",
                                        sourcePath("tests/e2e/live/replay_debugger.py").string(),
                                        sourcePath(transcript).string()));
    }

    ProcessResult debug(const std::string& debugger, const std::string& commands,
                        const std::vector<std::string>& flags = {}) const {
        std::vector<std::string> words{"lanes", "--debugger", debugger};
        words.insert(words.end(), flags.begin(), flags.end());
        words.insert(words.end(), {"--", m_program, "a $b"});
        return runLanescope(words, {.input = commands});
    }

    ScratchFolder m_scratch;
    std::string m_program = buildPath("tests/programs/host_program");
};

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long pieces go on over two lines.

TEST_F(Live, FollowsWhatCudaGdbSaidOnARealGpu) {
    const std::filesystem::path folder = sourcePath("tests/fixtures/cuda-gdb");
    const Bytes commands = readFile(folder / "commands.txt");
    const ProcessResult result =
        debug(standIn("cuda-gdb", "tests/fixtures/cuda-gdb/transcript.mi"),
              fmt::format("set substitute-path /tmp/divergent '{}'\n{}", folder.string(), asText(commands)));
    expectInOrder(
        result,
        {"Thread 1001 \"branch\" hit Breakpoint 1, with lanes [1 3 5 7 9 11 13 15 17 19 21 23 25 27 29 31], "
         "odd (number=1) at divergent.cu:5\n5\t    int doubled = 2 * number;\n",
         "in epoll_wait ()\n", "  1006 CUDA Warp 0:1006 (1,0,0)/2 ",
         "[Switching to thread 1003, lane 1 (CUDA Lane 0:1003/1 (0,0,0)[65,0,0])]\n", "$1 = 5\n",
         "  2    I     CUDA Lane 0:1003/2 (0,0,0)[66,0,0] (inactive)\n  3    A     CUDA Lane 0:1003/3 "
         "(0,0,0)[67,0,0] odd (number=67) at divergent.cu:5\n",
         "  5    U     CUDA Lane 0:1003/5 (0,0,0)[?,?,?]  (unused)\n$2 = 64\n$3 = 65\n$4 = 66\n$5 = 67\n$6 = "
         "68\n",
         "Thread 1003, lane 4 has target id 'CUDA Lane 0:1003/4 (0,0,0)[68,0,0]'\n#0  odd (number=65) at "
         "divergent.cu:5\n#1  0x",
         ") at divergent.cu:12\n", "$7 = 0x41\n",
         "6\t    return doubled + 1;\ndoubled = 130\nR4             0x41\n",
         "<odd(int)+64>:\tIADD3 R4,R3,0x1,RZ\n", "Run till exit from #0  odd", "$8 = 0\nNo lanes.\n",
         "Thread 1002 \"spin\" hit Breakpoint 2, with lane 3, spin (flag=0x", "$9 = \"(0,0,0)/1\"\n"});
    EXPECT_EQ(result.err,
              "warning: Current lane is inactive.\nLane 64 does not exist on this thread.\nCannot access "
              "memory at address 0x0\n");
}

TEST_F(Live, FollowsRocgdbsRecords) {
    const ProcessResult result = debug(standIn("rocgdb", "tests/fixtures/rocgdb/written.mi"),
                                       "break odd\nrun\ninfo threads\ninfo lanes -all 3-5\nlane apply all "
                                       "-active -q print number\nthread find 68\nlane 5\n");
    expectInOrder(result, {"Breakpoint 1 (odd) pending.\n[Switching to thread 7, lane 1 (AMDGPU Lane "
                           "1:1:1:2/1 (0,0,0)[65,0,0])]\n",
                           "Thread 7 \"branch\" hit Breakpoint 1, with lanes [1 3], odd (number=65) at "
                           "divergent_kernels.hip:13\n",
                           "  1    Thread 0x7ffff7e96000 (LWP 700) ", "* 7    AMDGPU Wave 1:1:1:2 (0,0,0)/1 ",
                           "  3    A     AMDGPU Lane 1:1:1:2/3 (0,0,0)[67,0,0] odd (number=67) at "
                           "divergent_kernels.hip:13\n  4    I ",
                           "(unused)\n$1 = 65\n$2 = 67\nThread 7, lane 4 has target id"});
    EXPECT_EQ(result.err, "Lane 5 does not exist on this thread.\n");
}

// NOLINTEND(bugprone-suspicious-missing-comma)

TEST_F(Live, DrivesARealGdbOnAHostProgram) {
    const ProcessResult result =
        debug("gdb",
              "break twice if value == 21\nrun\nnext\ninfo locals\nprint $_lane_count\ninfo "
              "lanes\nbacktrace\nfinish\nwatch status\ncontinue\ndelete\ncontinue\nwho-wrote status\n");
    expectInOrder(result,
                  {"^error,a $b\n", "hit Breakpoint 1, twice (value=21) at host_program.cpp:",
                   "return doubled;\ndoubled = 42\n$1 = 0\nNo lanes.\n#0  twice", " in main (argc=2, ",
                   "Value returned is $2 = 42\n", "New value = 42\n", "[The program exited with code 42]\n"});
    EXPECT_THAT(result.err, HasSubstr("Only a saved launch can answer that"));
}

TEST_F(Live, InterruptsAProgramThatNeverEnds) {
    const auto session = openLiveSession({.debugger = "gdb", .command = {m_program, "for", "ever"}});
    Console console(*session);
    console.execute("tbreak twice");
    console.execute("run");
    EXPECT_EQ(console.execute("continue&").output, "Continuing.\n");
    EXPECT_THAT(console.execute("info threads").output, HasSubstr("(running)"));
    EXPECT_THAT(console.execute("interrupt").output, HasSubstr("received signal SIGINT"));
    EXPECT_THAT(console.execute("backtrace").output, HasSubstr("main (argc=3"));
}

TEST_F(Live, KeepsNoWatchpointWhoseConditionIsRefused) {
    const ProcessResult result =
        debug("gdb", "break twice\nrun\nwatch doubled if nothing\ninfo watchpoints\n");
    EXPECT_THAT(result.err, HasSubstr("No symbol \"nothing\""));
    EXPECT_THAT(result.out, testing::EndsWith("No watchpoints.\n"));
}

TEST_F(Live, OpensACoreDump) {
    const std::string core = m_scratch / "a core";
    runProcess({"gdb", "-nx", "-batch", "-ex", "break twice", "-ex", "run", "-ex", "generate-core-file core",
                m_program},
               {.folder = m_scratch.path()});
    std::filesystem::rename(m_scratch / "core", core);
    expectInOrder(debug("gdb", "backtrace\n", {"--core", core}), {"twice (value=21)", "main (argc=1"});

    // Two are merged by the tool beside the debugger.
    script("roccoremerge", R"(cp "$2" "$1")");
    expectInOrder(
        debug(script("rocgdb", R"(exec gdb "$@")"), "backtrace\n", {"--core", core, "--core", m_program}),
        {"twice (value=21)"});
    EXPECT_THAT(debug("gdb", "", {"--core", m_program}).err, HasSubstr("gdb could not open the core dump: "));
}

TEST_F(Live, SaysWhenTheDebuggerIsMissingDiesOrHangs) {
    const ProcessResult missing = debug(m_scratch / "rocgdb", "");
    EXPECT_THAT(missing.err, HasSubstr("Live lanes need rocgdb"));
    EXPECT_EQ(missing.status, 2);
    EXPECT_THAT(debug(script("dies", "echo 'no libpython' >&2; exit 3"), "").err,
                HasSubstr("dies exited with status 3, and the session is over. It last said: no libpython"));
    EXPECT_THAT(debug(script("hangs", "exec sleep 600"), "", {"--debugger-timeout", "100ms"}).err,
                HasSubstr("hangs did not answer"));

    const ProcessResult killed =
        debug(script("brief", R"(sed -u '/-exec-run/Q' | gdb "$@")"), "run\nprint 1\n");
    EXPECT_THAT(killed.err, HasSubstr("brief exited with status 0, and the session is over."));
    EXPECT_EQ(killed.status, 1);

    const std::stop_source abandon;
    abandon.request_stop();
    EXPECT_THROW(openLiveSession({.debugger = script("quiet", "exec cat >/dev/null"), .command = {m_program}},
                                 abandon.get_token()),
                 Cancelled);
}

TEST(MiValues, TakeNoWideIntegerForZero) {
    const LaneReading reading = live::readingOf("1267650600228229401496703205376");
    EXPECT_EQ(reading.number, 0x1p100);
    EXPECT_EQ(reading.integer, std::nullopt);
}

TEST(MiRecord, KeepsTextAsTextAndSurvivesDamage) {
    const std::string line =
        R"(12^done,a="x\"\\\n\303\251",list=[item={b="0x10"},item={b="7"}],plain=["p","q"])";
    const live::MiRecord record = live::parseMiRecord(line);
    EXPECT_EQ(record.token, 12);
    EXPECT_EQ(record.value["a"].text, "x\"\\\né");
    EXPECT_EQ(record.value["list"].items.at(0)["b"].number(), 16);
    EXPECT_EQ(record.value["plain"].items.at(1).text, "q");
    for (std::size_t length = 7; length < line.size(); ++length)
        EXPECT_EQ(live::parseMiRecord(line.substr(0, length)).value.text, "done");
    EXPECT_EQ(live::parseMiRecord("^done,a=" + std::string(100'000, '[')).kind, '^');
    EXPECT_THROW(live::quoteForMi("1\n-gdb-exit"), Error);
}

}  // namespace
}  // namespace lanescope::test
