// `record` and `emulate` as launchers: statuses, streams, signals and bad input.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Launching : public testing::Test {
protected:
    ProcessResult run(std::vector<std::string> arguments, ProcessOptions options = {}) const {
        options.folder = m_folder.path();
        return runLanescope(std::move(arguments), std::move(options));
    }

    ProcessResult recordScript(const std::string& script) const {
        return run({"record", "--emulate", "--", "sh", "-c", script, m_program});
    }

    nlohmann::json summary() const {
        return nlohmann::json::parse(run({"summary", "capture.lsc", "--json"}).out);
    }

    ScratchFolder m_folder;
    std::string m_program = buildPath("tests/programs/system/cli_scale");
};

TEST_F(Launching, TheProgramKeepsItsArgumentsStreamsAndStatus) {
    const std::string script = R"(cat; printf '<%s>' "$@"; echo complaint >&2; exit 7)";
    for (const char* command : {"record", "emulate"}) {
        const ProcessResult result = run(
            {command, "--", "sh", "-c", script, "sh", "[a,b]", "", "--", "-o", "$HOME"}, {.input = "typed"});
        EXPECT_EQ(result.status, 7) << result;
        EXPECT_EQ(result.out, "typed<[a,b]><><--><-o><$HOME>");
        EXPECT_THAT(result.err, testing::StartsWith("complaint\n"));
    }
    EXPECT_EQ(summary()["ended"], "exit 7");
}

TEST_F(Launching, TheDashesMayBeLeftOut) {
    EXPECT_EQ(run({"emulate", "echo", "--arch", "x"}).out, "--arch x\n");
    EXPECT_EQ(run({"record", "--dump", "echo", "-o", "x"}).out, "-o x\n");
    EXPECT_TRUE(fs::exists(m_folder / "capture.lsc"));
}

TEST_F(Launching, ASignalGivesItsShellStatus) {
    EXPECT_EQ(run({"emulate", "--", "sh", "-c", "kill -KILL $$"}).status, 137);
    EXPECT_EQ(recordScript("kill -KILL $$").status, 137);
    EXPECT_EQ(summary()["ended"], "signal 9");
}

TEST_F(Launching, TerminationReachesTheProgramAndTheCaptureIsFinished) {
    EXPECT_EQ(recordScript(R"("$0"; kill -TERM $PPID; exec sleep 100)").status, 143);
    EXPECT_EQ(summary()["ended"], "signal 15");
    EXPECT_EQ(summary()["kernels"], 2);
}

TEST_F(Launching, ASecondTerminationKillsAProgramThatIgnoresTheFirst) {
    const ProcessResult result =
        recordScript("trap 'kill -TERM $PPID' TERM; kill -TERM $PPID; while :; do sleep 0.05; done");
    EXPECT_EQ(result.status, 137) << result;
}

TEST_F(Launching, GpuWorkLeftInTheBackgroundIsWaitedFor) {
    // The script ends as soon as the program has its runtime mapped.
    const ProcessResult result =
        recordScript(R"("$0" & while ! grep -q libamdhip64 /proc/$!/maps; do :; done)");
    EXPECT_EQ(result.out, "3 inf\n") << result;
    EXPECT_EQ(summary()["kernels"], 2);
}

TEST_F(Launching, ADaemonIsNotWaitedFor) {
    const ProcessResult result = recordScript("sleep 1000 & echo $!");
    EXPECT_EQ(::kill(std::stoi(result.out), SIGKILL), 0) << "It should have outlived the recording.";
}

TEST_F(Launching, AProgramThatCannotStartLeavesTheOldCaptureAlone) {
    m_folder.write("capture.lsc", "old");
    m_folder.write("notes.txt", "text");
    ::chmod(m_folder.write("garbage", "\x7f\x01\x02").c_str(), 0700);
    ::chmod(m_folder.write("orphan.sh", "#!/no/such/shell\n").c_str(), 0700);
    for (const char* command : {"record", "emulate"}) {
        EXPECT_TRUE(failsWith(run({command, "--", "./absent"}), 127, "'./absent' does not exist"));
        EXPECT_TRUE(failsWith(run({command, "--", "garbage"}), 127, "write './garbage'"));
        EXPECT_TRUE(failsWith(run({command, "--", "./orphan.sh"}), 127, "interpreter"));
        EXPECT_TRUE(failsWith(run({command, "--", "./notes.txt"}), 126, "chmod +x"));
        EXPECT_TRUE(failsWith(run({command, "--", "./garbage"}), 126, "not a program for this machine"));
        EXPECT_TRUE(failsWith(run({command, "--", "/"}), 126, "is a folder"));
    }
    EXPECT_EQ(m_folder.read("capture.lsc"), "old");
    EXPECT_FALSE(fs::exists(m_folder / "capture.lsc.partial"));
}

TEST_F(Launching, BadOptionsAreRefusedBeforeTheProgramRuns) {
    const auto record = [&](std::vector<std::string> options) {
        options.insert(options.begin(), "record");
        options.insert(options.end(), {"--", "echo", "it ran"});
        return run(options);
    };
    EXPECT_TRUE(failsWith(record({"-o", "absent/out.lsc"}), 125, "absent/out.lsc"));
    EXPECT_TRUE(failsWith(record({"-o", "."}), 125, "folder"));
    EXPECT_TRUE(failsWith(record({"--emulate=gfx906"}), 125, "--offload-arch for gfx90a"));
    EXPECT_TRUE(failsWith(record({"--dump=("}), 125, "("));
    EXPECT_TRUE(failsWith(record({"--dump", "saxpy"}), 125, "'='"));
    EXPECT_TRUE(failsWith(record({"--dump", "--launches", "5-2"}), 125, "'5-2' is not a range"));
    EXPECT_TRUE(failsWith(record({"--timing", "sundial"}), 125, "activity, events or off"));
    EXPECT_TRUE(failsWith(record({"--bogus"}), 125, "'--bogus' is not an option"));
    EXPECT_TRUE(failsWith(run({"record"}), 125, "Name the program"));
    EXPECT_TRUE(fs::is_empty(m_folder.path()));
}

TEST_F(Launching, AProgramWithNoGpuCallIsToldSo) {
    const ProcessResult result = run({"record", "--", "true"});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("no GPU call"));
}

TEST_F(Launching, TheOutputNameTakesTheRankOfTheInnermostLauncher) {
    run({"record", "-o", "rank%r.lsc", "--", "true"}, {.environment = {"SLURM_PROCID=1", "RANK=5"}});
    EXPECT_TRUE(fs::exists(m_folder / "rank5.lsc"));
}

TEST_F(Launching, RanksThatStartTogetherMakeTheFoldersOfAPattern) {
    const ProcessResult job = runProcess(
        {"sh", "-c", R"(for r in 0 1 2 3; do RANK=$r "$0" record -o runs/job/%r.lsc -- true & done; wait)",
         buildPath("bin/lanescope")},
        {.folder = m_folder.path()});
    for (const char* name : {"0.lsc", "1.lsc", "2.lsc", "3.lsc"})
        EXPECT_TRUE(fs::exists(m_folder / "runs/job" / name)) << job;
    EXPECT_TRUE(
        failsWith(run({"record", "-o", "runs/job/0.lsc/more/%r.lsc", "--", "true"}), 125, "not a directory"));
}

TEST_F(Launching, TheUsersOwnPreloadIsKept) {
    const ProcessResult result =
        run({"emulate", "--", "printenv", "LD_PRELOAD"}, {.environment = {"LD_PRELOAD=libm.so.6"}});
    // Only a sanitiser's runtime may come between them.
    EXPECT_THAT(result.out,
                testing::MatchesRegex(".*/libhsa-runtime64\\.so\\.1(:[^:]*asan[^:]*)?:libm\\.so\\.6\n"));
}

TEST_F(Launching, TheUsersOwnLayersComeFirst) {
    const ProcessResult result =
        run({"record", "--", "printenv", "OPENCL_LAYERS"}, {.environment = {"OPENCL_LAYERS=mine.so"}});
    EXPECT_THAT(result.out, testing::MatchesRegex("mine.so:/.*/liblanescope-recorder.so\n"));
}

TEST_F(Launching, RefusesTimesAndChoicesThatMakeNoSense) {
    for (const char* time : {"soon", "-1", "5 s", "1e99", "nan", "3days"})
        EXPECT_TRUE(failsWith(run({"record", std::string("--delay=") + time, "--", "true"}), 125,
                              "not a time for --delay"));
    EXPECT_TRUE(failsWith(run({"record", "--duration", "0ms", "--", "true"}), 125, "would record nothing"));
    EXPECT_TRUE(
        failsWith(run({"record", "--paused", "--delay", "1", "--", "true"}), 125, "give one of them"));
    EXPECT_TRUE(failsWith(run({"record", "--range", "", "--", "true"}), 125, "--range"));
    EXPECT_TRUE(failsWith(run({"record", "--env", "A=1", "--", "true"}), 125, "sets none"));
    EXPECT_TRUE(fs::is_empty(m_folder.path()));
}

TEST_F(Launching, OnlyARunningRecordingCanBeSwitched) {
    const ProcessResult live =
        run({"record", "--paused", "--", "sh", "-c",
             R"(for a in status start status; do "$0" recording $a capture.lsc.partial; done
                                       cp capture.lsc.partial copy.partial; "$0" recording stop copy)",
             buildPath("bin/lanescope")});
    EXPECT_EQ(live.out, "off\non\n") << live;
    EXPECT_EQ(live.status, 2) << "A copy of the file does not lead to the recording.";
    EXPECT_TRUE(failsWith(run({"recording", "stop", "capture.lsc"}), 2, "Nothing is being recorded"));
    EXPECT_TRUE(failsWith(run({"recording", "stop", "copy"}), 2, "has ended"));
    EXPECT_TRUE(failsWith(run({"recording", "rewind", "copy"}), 2, "start, stop or status"));
}

TEST_F(Launching, AnInstallationWorksFromAPathWithSpaces) {
    const fs::path prefix = m_folder / "my tools: gpu";
    fs::create_directories(prefix / "bin");
    fs::copy(buildPath("bin/lanescope"), prefix / "bin");
    fs::copy(buildPath("lib"), prefix / "lib", fs::copy_options::recursive);
    const std::string copy = prefix / "bin/lanescope";

    const ProcessResult result =
        runProcess({copy, "record", "--emulate", "--", m_program}, {.folder = m_folder.path()});
    EXPECT_EQ(result.out, "3 inf\n") << result;
    EXPECT_EQ(summary()["kernels"], 2);
    EXPECT_TRUE(
        failsWith(runProcess({copy, "screenshot", "capture.lsc", "-o", "x.png"}), 2, "has no window"));
}

}  // namespace
}  // namespace lanescope::test
