// Dumps that real programs can afford, and the folders and files that are made from them.

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "core/lsc/trace_builder.h"
#include "tests/e2e/data/data_test.h"
#include "tests/support/hip_runtime_test.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Memory : public HipRuntimeTest, protected DataCommands {
protected:
    Recording scenario(const std::string& name, const std::string& parameter, const Strings& flags,
                       const Strings& environment = {}) const {
        return record({program("data_memory"), name, parameter}, flags, "run.lsc", environment);
    }

    static Dump dumpOf(const Recording& recording, std::uint64_t launch) {
        return recording.trace->dumpOf(recording.trace->launch(launch)).value();
    }
    bool replays(int launch) const {
        return json({"replay", "run.lsc", "--launch", std::to_string(launch)})["matches"] == true;
    }
};

TEST_P(Memory, AConstantBufferIsStoredAndChargedOnce) {
    scenario("constant", "1,4", {"--dump"});
    const std::uintmax_t once = std::filesystem::file_size(m_folder / "run.lsc");
    const Recording recording = scenario("constant", "100,4", {"--dump", "--dump-budget", "5M"});
    EXPECT_LT(std::filesystem::file_size(m_folder / "run.lsc"), once + 100'000);
    EXPECT_EQ(dumpOf(recording, 99).skipped, "");
    EXPECT_TRUE(replays(99));
}

TEST_P(Memory, WhatIsBeyondTheBudgetIsSkippedAndSaid) {
    const Recording recording = scenario("constant", "3,4", {"--dump", "--dump-budget=1MiB"});
    EXPECT_THAT(recording.run.out, StartsWith("2.5\n"));
    EXPECT_THAT(recording.run.err, HasSubstr("raise it with --dump-budget"));
    EXPECT_THAT(dumpOf(recording, 2).skipped, HasSubstr("--dump-budget"));
    EXPECT_THAT(run({"record", "--dump-budget", "lots", "--", "true"}).err,
                HasSubstr("'lots' is not a size"));
}

TEST_P(Memory, OfAPoolThatDoesNotFitThePartsBehindAStructsPointersAreSaved) {
    const Recording recording = scenario("pool", "-1", {"--dump", "--dump-budget", "12M"});
    const Dump dump = dumpOf(recording, 0);
    ASSERT_EQ(dump.regions.size(), 4) << "Two windows, and two variables.";
    EXPECT_EQ(dump.regions[0].wholeSize, 24 << 20);
    EXPECT_EQ(dump.regions[0].offsetInWhole, 4 << 20);
    EXPECT_EQ(dump.regions[1].offsetInWhole, 16 << 20);
    EXPECT_TRUE(replays(0));
    EXPECT_EQ(json({"buffer", "run.lsc", "view.in", "--launch", "0"})["elements"][1]["before"], "1048577");
}

TEST_P(Memory, DumpOnNanNeedsATypeForUntypedBuffersAndFindsTheSameOnTheDevice) {
    const Recording untyped = scenario("pool", "2", {"--dump-on-nan"});
    EXPECT_EQ(untyped.trace->dumpCount(), 0);
    EXPECT_THAT(untyped.run.err, HasSubstr("--dtype"));
    for (const std::string where : {"host", "device"}) {
        const Recording recording =
            scenario("pool", "2", {"--dump-on-nan", "--dtype", "float", "--launches", "1-3"},
                     {"LANESCOPE_DUMP_SCAN=" + where});
        EXPECT_THAT(recording.run.err, testing::Not(HasSubstr("done on the host")));
        EXPECT_EQ(recording.events(EventKind::Kernel).size(), 20) << "The scan is not the program's work.";
        ASSERT_EQ(recording.trace->dumpCount(), 1) << recording.run;
        EXPECT_TRUE(replays(2)) << "The input is that from before the launch.";
        const Json finding = json({"check", "run.lsc", "--quick"}, 1)["findings"][0];
        EXPECT_EQ(finding["buffer"], "view.out");
        EXPECT_EQ(finding["index"], 100);
    }
}

TEST_P(Memory, KernelsInsideAGraphAreDumpedBetweenItsOtherNodes) {
    const Recording recording = scenario("graph", "", {"--dump"});
    EXPECT_EQ(recording.run.out, "0.125\n");
    ASSERT_EQ(recording.trace->launchCount(), 4);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    Strings inputs;
    for (int launch = 0; launch < 4; ++launch) {
        EXPECT_TRUE(replays(launch));
        inputs.push_back(json(
            {"buffer", "run.lsc", "view.in", "--launch", std::to_string(launch)})["elements"][0]["before"]);
    }
    EXPECT_THAT(inputs, ElementsAre("8", "4", "1", "0.5"));
}

TEST_P(Memory, SubstitutedCodeSharesTheProgramsVariables) {
    const std::string code = buildPath("tests/code/data_memory_doubled.co");
    const Recording recording =
        scenario("constant", "4,1", {"--code", "sample=" + code, "--code", "absent=" + code});
    EXPECT_EQ(recording.run.out, "6.5\ncalls 4\n") << recording.run;
    EXPECT_THAT(recording.run.err, HasSubstr("--code absent: the program used no HIP kernel of this name"));
    const Recording other = scenario(
        "constant", "4,1", {"--code", "sample=" + buildPath("tests/code/replayed_changed.co").string()});
    EXPECT_THAT(other.run.out, StartsWith("3.5\n"));
    EXPECT_THAT(other.run.err, HasSubstr("ran unchanged, because"));
}

TEST_P(Memory, SubstitutedCodeStaysWhenAGraphsNodeIsSetAgain) {
    const std::string code = "fetch=" + buildPath("tests/code/data_fetch_doubled.co").string();
    for (const Strings& flags : {Strings{"--code", code}, Strings{"--code", code, "--dump"}}) {
        const Recording recording = scenario("set-again", "", flags);
        EXPECT_EQ(recording.run.out, "4\n6\n4\n") << recording.run;
        ASSERT_EQ(recording.trace->launchCount(), 3);
        for (const int launch : {1, 2})
            EXPECT_EQ(recording.trace->launch(launch).kernel, recording.trace->launch(0).kernel);
    }
}

INSTANTIATE_FOR_HIP_RUNTIMES(Memory);

class Extracted : public testing::Test, protected DataCommands {
protected:
    void SetUp() override {
        record({buildPath("tests/programs/system/data_memory"), "kinds"}, {"--dump"});
        ASSERT_EQ(run({"extract", "run.lsc", "-o", "bug"}).status, 0);
    }

    void edit(const std::function<void(Json&)>& change) const {
        Json config = Json::parse(m_folder.read("bug/kernel_config.json"));
        change(config);
        m_folder.write("bug/kernel_config.json", config.dump());
    }
};

TEST_F(Extracted, ANullBufferWritesNoFileAndKeepsItsIndex) {
    std::set<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(m_folder / "bug"))
        files.insert(entry.path().filename());
    EXPECT_THAT(files, testing::IsSupersetOf({"kernel.co", "input_1.bin", "input_3.bin", "output_3.bin",
                                              "input_4.bin", "input_5.bin"}));
    EXPECT_FALSE(files.contains("input_0.bin") || files.contains("input_2.bin"));
    EXPECT_EQ(Json::parse(m_folder.read("bug/kernel_config.json"))["args"][3]["input"], "input_3.bin");
    EXPECT_EQ(json({"replay", "bug"})["matches"], true);
    EXPECT_EQ(replayOnDevice({"bug"})["matches"], true);
    EXPECT_THAT(run({"extract", "run.lsc", "-o", "bug"}).err, HasSubstr("already there"));
}

TEST_F(Extracted, AnEditedValueIsUsedAndDamageIsNamed) {
    edit([](Json& config) { config["args"][2]["value"] = 3; });
    EXPECT_EQ(json({"replay", "bug"}, 1)["differences"][0]["buffers"][0]["elements"][0]["replayed"], "16");
    m_folder.write("bug/input_3.bin", "short");
    EXPECT_THAT(run({"replay", "bug"}).err, HasSubstr("'input_3.bin' has 5 bytes, and should have 32"));
    edit([](Json& config) { config["code"] = "../run.lsc"; });
    EXPECT_THAT(run({"replay", "bug"}).err, HasSubstr("not inside the folder"));
    m_folder.write("bug/kernel_config.json", "{\"format\": ");
    const ProcessResult cut = run({"replay", "bug"});
    EXPECT_EQ(cut.status, 2);
    EXPECT_THAT(cut.err, HasSubstr("it is not JSON"));
}

TEST_F(Extracted, BuffersAreExportedForNumPyAndSpreadsheets) {
    for (const std::string name : {"in.npy", "in.csv", "in.bin"})
        ASSERT_EQ(run({"buffer", "bug", "in", "--shape", "2x3", "--stride", "8", "-o", name}).status, 0);
    ASSERT_EQ(run({"buffer", "bug", "out", "--dtype", "{float a; int b}", "-o", "pairs.npy"}).status, 0);
    const char* script =
        "import numpy as n; print(n.load('in.npy').tolist(), n.fromfile('in.bin', 'f4')[5], "
        "n.load('pairs.npy')['a'].tolist())";
    EXPECT_EQ(runProcess({"/usr/bin/python3", "-c", script}, {.folder = m_folder.path()}).out,
              "[[0.0, 2.0, 4.0], [6.0, 8.0, 10.0]] 10.0 [12.0, 18.0, 24.0, 30.0]\n");
    EXPECT_THAT(m_folder.read("in.csv"), HasSubstr("6,8,10"));
    EXPECT_THAT(run({"buffer", "bug", "in", "--shape", "9x9"}).err,
                HasSubstr("needs more than the 64 bytes"));
    EXPECT_THAT(run({"buffer", "bug", "missing"}).err, HasSubstr("middle"));
}

class Dumped : public testing::Test, protected DataCommands {
protected:
    void scenario(const std::string& name, int parameter, const std::string& output = "run.lsc") const {
        record({buildPath("tests/programs/system/data_memory"), name, std::to_string(parameter)}, {"--dump"},
               output);
    }
};

TEST_F(Dumped, ADifferenceIsSaidWithTheLargestErrorBeyondTheTolerance) {
    scenario("apart", 0, "a.lsc");
    scenario("apart", 1);
    EXPECT_THAT(run({"diff", "a.lsc", "run.lsc"}).out, HasSubstr("(float) differ, by up to 8."));
    EXPECT_THAT(run({"diff", "a.lsc", "run.lsc", "--tolerance", "1e-3"}).out,
                HasSubstr("(float) differs, by up to 0.5."));
}

TEST_F(Dumped, AToleranceDoesNotRestOnAGuessedType) {
    scenario("guessed", 3, "a.lsc");
    scenario("guessed", 7);
    EXPECT_EQ(json({"diff", "a.lsc", "run.lsc", "--tolerance", "1e-9"})["first_difference"], 0);
    EXPECT_EQ(
        json({"diff", "a.lsc", "run.lsc", "--tolerance", "1e-9", "--dtype", "float"})["first_difference"],
        nullptr);
}

TEST_F(Dumped, FillsAndCopiesFromVariablesWriteJustTheirOwnBytes) {
    for (const auto& [index, errors] :
         {std::pair(16383, 1), {16384, 0}, {49151, 0}, {49152, 1}, {65535, 0}}) {
        scenario("patchy", index);
        EXPECT_EQ(json({"check", "run.lsc", "--only", "uninitialized"}, errors)["errors"], errors) << index;
    }
}

TEST_F(Dumped, ARangeOfLaunchesPastTheLastIsSaidToBeUnchecked) {
    scenario("apart", 0);
    EXPECT_THAT(json({"check", "run.lsc", "--launches", "1-9"})["unchecked"].dump(),
                HasSubstr("no launch 1 or later"));
}

TEST_F(Dumped, OnlyChecksThatNeedTheInterpreterRunIt) {
    scenario("apart", 0);
    EXPECT_THAT(run({"check", "run.lsc", "--only", "leak"}).out, HasSubstr(" 0 run on the interpreter"));
    EXPECT_THAT(run({"check", "run.lsc", "--only", "race"}).out, HasSubstr(" 1 run on the interpreter"));
}

TEST_F(Dumped, CompilingLeavesNothingBehindAndWorksWithSigchldIgnored) {
    scenario("apart", 0);
    const ScratchFolder temporary;
    const ProcessResult result = runProcess(
        {
            "bash",
            "-c",
            R"(trap '' CHLD; exec "$0" replay run.lsc --launch 0 --code "$1")",
            buildPath("bin/lanescope"),
            sourcePath("tests/e2e/data/programs/memory.hip"),
        },
        {.environment = {"TMPDIR=" + temporary.path().string(), "CPATH=" + sourcePath("").string()},
         .folder = m_folder.path()});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
}

TEST_F(Dumped, AFillOfAnySizeIsCheckedAtOnce) {
    constexpr std::uint64_t kHuge = std::uint64_t{1} << 60;
    TraceBuilder builder(m_folder / "run.lsc");
    const TrackId process = builder.addTrack({TrackKind::Process, {}, 7});
    builder.addAllocation({{0x1000, 2 * kHuge, MemoryKind::Device}, process});
    builder.addEvent(builder.addTrack({TrackKind::Thread, process, 7}),
                     {.start = 1,
                      .end = 2,
                      .name = builder.intern("hipMemset"),
                      .signature = builder.addSignature({{{"dst", "", ValueKind::Pointer}, {"sizeBytes"}}}),
                      .kind = EventKind::Call},
                     std::array{Value::number(0x1000), Value::number(kHuge)});
    builder.finish();
    const ProcessResult result = runProcess({"sh", "-c", R"(ulimit -t 5 && exec "$0" check "$1")",
                                             buildPath("bin/lanescope"), m_folder / "run.lsc"});
    EXPECT_EQ(result.status, 0) << result;
}

class Folders : public testing::Test, protected DataCommands {};

TEST_F(Folders, ThoseOfTheFirstVersionStillReplay) {
    for (const char* folder : {"tests/fixtures/launch-1/hip", "tests/fixtures/launch-1/opencl"})
        EXPECT_EQ(json({"replay", sourcePath(folder)})["matches"], true);
}

TEST_F(Folders, SourceThatExpandsWithoutEndGetsOnlySoMuchMemory) {
    const ScratchFolder folder;
    std::filesystem::copy(sourcePath("tests/fixtures/launch-1/opencl"), folder.path());
    std::string source = folder.read("program-1.cl") + "\n#define SAME(x) x\n#define A0 1 +\n";
    for (int level = 1; level <= 40; ++level)
        source += fmt::format("#define A{0} A{1} A{1}\n", level, level - 1);
    folder.write("program-1.cl", source + "constant int sum = SAME(A40) 1;\n");
    const ProcessResult result = run({"replay", folder.path()});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("The compiler ran out of memory."));
}

TEST_F(Folders, SourceThatSpeaksOfMemoryKeepsItsOwnError) {
    const ScratchFolder folder;
    std::filesystem::copy(sourcePath("tests/fixtures/launch-1/opencl"), folder.path());
    folder.write("program-1.cl",
                 folder.read("program-1.cl") + "\nconstant int code = bad_alloc; // out of memory\n");
    const ProcessResult result = run({"replay", folder.path()});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("undeclared identifier 'bad_alloc'"));
}

TEST_F(Folders, EveryKindOfOpenClArgumentReplaysOnADevice) {
    const Recording recording = record({buildPath("tests/programs/opencl_launching"), "kinds"}, {"--dump"});
    ASSERT_GT(recording.trace->launchCount(), 0);
    for (std::uint64_t launch = 0; launch < recording.trace->launchCount(); ++launch) {
        const std::string number = std::to_string(launch);
        ASSERT_EQ(run({"extract", "run.lsc", "--launch", number, "-o", number}).status, 0);
        EXPECT_EQ(json({"replay", number, "--on", "device"})["matches"], true) << launch;
    }
    EXPECT_THAT(run({"replay", "0", "--on", "device", "--device", "99"}).err,
                HasSubstr("there is no device 99"));
}

}  // namespace
}  // namespace lanescope::test
