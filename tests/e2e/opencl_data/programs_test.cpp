#include "tests/e2e/opencl_data/data_fixture.h"

namespace lanescope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class KeptProgram : public OpenClDataTest {
protected:
    KeptProgram() : OpenClDataTest("opencl_building") {}

    Json programOf(int launch) const { return readJson("source", {"--launch", std::to_string(launch)}); }
    Json program(int number) const { return readJson("source", {"--program", std::to_string(number)}); }

    void expectAddedOptionToBeHidden() const {
        const ProcessResult alone = runAlone("options");
        ASSERT_EQ(alone.status, 0) << alone;
        const Recording recording = record("options");
        EXPECT_EQ(recording.run.out, alone.out);
        ASSERT_EQ(recording.trace->launchCount(), 5U);
        for (int launch = 0; launch < 5; ++launch)
            EXPECT_EQ(recording.arguments(launch).at(1), "int value=7") << launch;
        EXPECT_EQ(column(readJson("source")["programs"], "options"),
                  Json({"", "", "-DA=1  -w", "-w -cl-kernel-arg-info", "", ""}));
    }

    void expectSecondTry() const {
        const ProcessResult alone = runAlone("bare-kernel");
        EXPECT_THAT(alone.out, HasSubstr("build 1: 0, then 0\n"));
        EXPECT_EQ(record("bare-kernel").run.out, alone.out);
        EXPECT_EQ(column(readJson("source")["programs"], "status"), Json({0, 0, -11}));
        EXPECT_EQ(column(argumentsOf(0), "name"), Json({"out", "value"}));
        EXPECT_EQ(column(argumentsOf(0), "kind"), Json({"buffer", "value"}));
        EXPECT_EQ(column(argumentsOf(1), "value"), Json({"0x0", 1}));
    }

    void expectNotifiedBuild() const {
        EXPECT_EQ(record("notified").arguments(0).at(1), "int value=11");
        const Json built = programOf(0);
        EXPECT_EQ(built["status"], 0);
        EXPECT_THAT(built["builds"][0]["log"].get<std::string>(), HasSubstr("heed this"));
        EXPECT_GT(built["builds"][0]["binary_size"], 0);
        EXPECT_EQ(built["note"], nullptr);
    }
};

TEST_F(KeptProgram, TheAddedOptionIsHiddenOnPocl) {
    EXPECT_THAT(runAlone("options").out, HasSubstr("argument 1: -19"));
    expectAddedOptionToBeHidden();
}

TEST_F(KeptProgram, TheAddedOptionIsHiddenOnADriverThatNeedsIt) {
    useOtherDriver();
    EXPECT_THAT(runAlone("options").out, HasSubstr("options '-DA=1  -w'"));
    expectAddedOptionToBeHidden();
}

TEST_F(KeptProgram, ADriverThatDescribesArgumentsUnaskedStillDoes) {
    if (!isPocl()) GTEST_SKIP() << "It needs the test layer over PoCL.";
    useOtherDriver();
    m_options.environment.emplace_back("DESCRIBE_UNASKED=1");
    EXPECT_THAT(runAlone("options").out, Not(HasSubstr("-19")));
    expectAddedOptionToBeHidden();
}

TEST_F(KeptProgram, ABuildThatTheOptionSpoilsIsMadeAgain) {
    if (isPocl()) useOtherDriver();
    m_options.environment.emplace_back("BUILD_AT_ONCE=1");
    expectSecondTry();
}

TEST_F(KeptProgram, SoIsOneInTheBackground) {
    useOtherDriver();
    expectSecondTry();
}

TEST_F(KeptProgram, HasAllItsStringsAndOnlyTheHeadersThatItIncludes) {
    std::filesystem::create_directories(m_folder / "include/sub");
    m_folder.write("here.h", "#pragma once\n#include \"here.h\"\n");
    m_folder.write("unused.h", "secret");
    m_folder.write("include/sub/outer.h", "#include \"inner.h\"\n");
    m_folder.write("include/sub/inner.h", "#define NUMBER int\n");
    m_folder.write("include/inner.h", "#error not this one\n");
    m_folder.write("include/chosen.h", "typedef NUMBER number;\t// \x1b[2J\n");
    EXPECT_EQ(record("headers").arguments(0).at(1), "number value=-3");

    const Json kept = programOf(0);
    EXPECT_THAT(kept["source"].get<std::string>(),
                testing::StartsWith("#include \"here.h\"\n#include <sub/outer.h>\n#if 0"));
    EXPECT_EQ(kept["options"], "-I include -DCHOSEN=chosen");
    EXPECT_EQ(column(kept["headers"], "name"), Json({"here.h", "sub/outer.h", "inner.h", "chosen.h"}));
    EXPECT_EQ(kept["headers"][2]["path"],
              std::filesystem::canonical(m_folder / "include/sub/inner.h").string());
    EXPECT_EQ(kept["headers"][0]["text"], "#pragma once\n#include \"here.h\"\n");
    EXPECT_EQ(kept["note"], nullptr);
    EXPECT_THAT(read("source", {"--launch", "0"}).out,
                HasSubstr("chosen.h ---\ntypedef NUMBER number;\t// \\x1b[2J\n"));

    ASSERT_EQ(read("source", {"-o", "kernel.bin"}).status, 0);
    const ProcessResult rerun = runAlone("from-file", "kernel.bin");
    EXPECT_EQ(rerun.status, 0) << rerun;
    ASSERT_EQ(read("source", {"-o", "kernel.cl", "--part", "source"}).status, 0);
    EXPECT_EQ(m_folder.read("kernel.cl"), kept["source"].get<std::string>());
}

TEST_F(KeptProgram, TwoHeadersOfOneNameAreToldApart) {
    std::filesystem::create_directories(m_folder / "include/sub");
    m_folder.write("include/sub/outer.h", "#define INNER\n#include \"types.h\"\n#undef INNER\n");
    m_folder.write("include/sub/types.h", "#ifndef INNER\ntypedef uint number;\n#endif\n");
    m_folder.write("include/types.h", "typedef int number;\n");
    EXPECT_EQ(record("namesakes").arguments(0).at(1), "number value=-3");
}

TEST_F(KeptProgram, AKernelThatWouldCrashPoclCostsOnlyTheBinary) {
    if (!isPocl()) GTEST_SKIP() << "Other drivers refuse to build it.";
    for (const Strings& flags : {Strings{}, Strings{"--dump"}}) {
        EXPECT_EQ(record("unlaunched", flags).run.out, "released\n");
        for (const int number : {1, 2})
            EXPECT_THAT(program(number)["note"].get<std::string>(), HasSubstr("PoCL crashes"));
    }
}

TEST_F(KeptProgram, ABinaryIsKeptWhileTheDriverIsCompiling) {
    m_options.environment = {"POCL_CACHE_DIR=" + (m_folder / "empty-cache").string()};
    record("released-early");
    EXPECT_GT(programOf(0)["builds"][0]["binary_size"], 0);
}

TEST_F(KeptProgram, ALinkLeadsToItsPartsAndTheirEmbeddedHeaders) {
    EXPECT_EQ(record("linked").arguments(0).at(1), "number value=-5");
    const Json linked = programOf(0);
    EXPECT_EQ(linked["origin"], "linked");
    EXPECT_GT(linked["builds"][0]["binary_size"], 0);
    ASSERT_EQ(linked["inputs"].size(), 2U);
    const Json part = program(linked["inputs"][0]);
    EXPECT_EQ(part["step"], "compile");
    EXPECT_EQ(part["options"], "-w");
    EXPECT_EQ(column(part["headers"], "name"), Json({"twice.h", "number.h"}));
    EXPECT_EQ(part["headers"][1],
              Json({{"name", "number.h"}, {"path", nullptr}, {"text", "typedef int number;"}}));
}

TEST_F(KeptProgram, EachBuildIsKeptAndLaunchesKnowTheirs) {
    const Recording recording = record("rebuilt");
    EXPECT_EQ(recording.arguments(0).at(1), "int value=-1");
    EXPECT_EQ(recording.arguments(1).at(1), "uint value=4294967295");
    EXPECT_EQ(programOf(0)["options"], "-DTYPE=int");
    EXPECT_GT(programOf(0)["builds"][0]["binary_size"], 0);
    EXPECT_EQ(programOf(1)["options"], "-DTYPE=uint");
    EXPECT_EQ(program(1)["status"], -11);
    EXPECT_THAT(program(1)["builds"][0]["log"].get<std::string>(), HasSubstr("nonsense"));
    EXPECT_EQ(program(3)["status"], -59);
    EXPECT_THAT(read("source").out, HasSubstr("build failed (-11)"));
}

TEST_F(KeptProgram, ACallbackWithinTheBuildMayMakeKernels) {
    expectNotifiedBuild();
}

TEST_F(KeptProgram, ABuildInTheBackgroundIsKeptWhenItEnds) {
    if (!isPocl()) GTEST_SKIP() << "It needs the test layer over PoCL.";
    useOtherDriver();
    expectNotifiedBuild();
}

TEST_F(KeptProgram, AKillCostsOnlyPoclsBinaryAndNotWithDump) {
    if (!isPocl()) GTEST_SKIP() << "Other drivers give the binary at once.";
    record("killed", {}, 137);
    EXPECT_THAT(programOf(0)["source"].get<std::string>(), HasSubstr("kernel void store"));
    const ProcessResult refused = read("source", {"-o", "kernel.bin"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("--dump"));
    EXPECT_FALSE(std::filesystem::exists(m_folder / "kernel.bin"));

    record("killed", {"--dump"}, 137);
    EXPECT_GT(programOf(0)["builds"][0]["binary_size"], 0);
}

TEST_F(KeptProgram, BinariesAndBuiltInKernels) {
    if (!isPocl()) GTEST_SKIP() << "The program needs PoCL's built-in kernels.";
    const Recording recording = record("cached");
    EXPECT_EQ(recording.arguments(0).at(1), "int value=9");
    EXPECT_EQ(column(readJson("source")["programs"], "origin"), Json({"source", "binary", "built-in"}));
    const auto programs = recording.trace->programs();
    EXPECT_GT(programs[0].builds.at(0).binary.size, 0U);
    EXPECT_EQ(programs[0].builds.at(0).binary, programs[1].builds.at(0).binary);
}

TEST_F(KeptProgram, IntermediateLanguage) {
    if (!isPocl()) GTEST_SKIP() << "It needs the test layer over PoCL.";
    useOtherDriver();
    record("intermediate");
    EXPECT_EQ(programOf(0)["origin"], "il");
    ASSERT_EQ(read("source", {"--launch", "0", "-o", "kernel.spv", "--part", "il"}).status, 0);
    EXPECT_EQ(m_folder.read("kernel.spv"), "kernel void store(global int* out, int value) { *out = value; }");
}

TEST_F(KeptProgram, BadChoicesAreRefused) {
    if (!isPocl()) GTEST_SKIP() << "The program needs PoCL's built-in kernels.";
    record("cached");
    const std::vector<std::pair<Strings, std::string>> cases{
        {{"--program", "0"}, "from 1 to 3"},
        {{"--program", "x"}, "not a program number"},
        {{"-o", "out"}, "choose one with --program"},
        {{"--program", "1", "--launch", "0"}, "not both"},
        {{"--program", "1", "--part", "log"}, "give -o"},
        {{"--program", "1", "-o", "out", "--part", "all"}, "no part 'all'"},
        {{"--program", "1", "-o", "out", "--device", "7"}, "not built for device 7"},
        {{"--program", "2", "-o", "out", "--part", "source"}, "no source of program 2"},
        {{"--program", "1", "-o", "missing/out"}, "Cannot write"},
        {{"--program", "1", "-o", "./run.lsc"}, "the capture itself"}};
    for (const auto& [flags, words] : cases) {
        const ProcessResult result = read("source", flags);
        EXPECT_EQ(result.status, 2) << words;
        EXPECT_THAT(result.err, HasSubstr(words));
    }
}

}  // namespace
}  // namespace lanescope::test
