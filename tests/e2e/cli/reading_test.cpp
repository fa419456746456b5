// The commands that read a capture: their JSON, their tables, their statuses.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/support/hip_runtime_test.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* kScale = "scale(Window, float)";

class Reading : public HipRuntimeTest {
protected:
    ProcessResult run(std::vector<std::string> arguments, const std::string& input = {}) const {
        return runLanescope(std::move(arguments), {.folder = m_scratch.path(), .input = input});
    }

    json runJson(std::vector<std::string> arguments, int status = 0) const {
        arguments.emplace_back("--json");
        const ProcessResult result = run(std::move(arguments));
        EXPECT_EQ(result.status, status) << result;
        return json::parse(result.out);
    }

    /// Dumps the first of the program's two launches.
    void record() const {
        const ProcessResult result = run({"record", "--emulate", "--dump", "--launches", "0-0", "-o",
                                          "run.lsc", "--", program("cli_scale")});
        ASSERT_EQ(result.out, "3 inf\n") << result;
    }
};
INSTANTIATE_FOR_HIP_RUNTIMES(Reading);

TEST_P(Reading, WithoutAGpuRecordPointsToTheEmulatedOne) {
    if (std::filesystem::exists("/sys/class/kfd")) GTEST_SKIP() << "This machine may have an AMD GPU.";
    EXPECT_THAT(run({"record", "--", program("cli_scale")}).err, HasSubstr("add --emulate"));
}

TEST(SummaryFacts, TellOfDevicesMemoryAndWhatIsMissing) {
    const std::string capture = sourcePath("tests/fixtures/format-1-additions.lsc");
    json summary = json::parse(runLanescope({"summary", capture, "--json"}).out);
    const json exact = json::parse(R"({
        "commands": 1, "markers": 1, "by_marker": [{"name": "frame", "count": 1, "total_ns": 2100}],
        "pause_count": 1, "paused_ns": 1000, "pauses": [{"process": 412, "start_ns": 0, "end_ns": 1000}],
        "devices": [{"process": 412, "api": "OpenCL", "ordinal": 0, "name": "cpu",
                     "pci_address": "0000:03:00.0", "driver_version": "3.1", "used": true}],
        "allocations": {"count": 3, "peak_bytes": 4160, "held": 1, "held_bytes": 64},
        "never_returned": [],
        "open_ranges": [{"name": "frame", "process": 412, "thread": 413, "start_ns": 1400}],
        "excluded": {"clRetainEvent": 12, "cudaGetDevice": null},
        "versions": {"PoCL": "3.1"}, "variables": {"POCL_DEVICES": "pthread"}})");
    for (const auto& [key, value] : exact.items()) EXPECT_EQ(summary[key], value) << key;

    const std::string table = runLanescope({"summary", capture}).out;
    for (const char* row : {"Recording off +from 0 ns to 1.00 µs in blur", "Open ranges +frame in main",
                            "Left out +clRetainEvent \\(12\\)", "uncounted +cudaGetDevice",
                            "Devices +OpenCL 0: cpu at 0000:03:00.0", "Variables +POCL_DEVICES=pthread"})
        EXPECT_THAT(table, ContainsRegex(row));
}

TEST_P(Reading, Summary) {
    record();
    json summary = runJson({"summary", "run.lsc"});
    const json exact = {{"kernels", 2},
                        {"copies", 2},
                        {"fills", 0},
                        {"failed_calls", 0},
                        {"collectives", 0},
                        {"processes", 1},
                        {"lost", 0},
                        {"untimed", 0},
                        {"ended", "exit 0"},
                        {"timing", "activity"},
                        {"emulated", "gfx90a"},
                        {"warnings", json::array()}};
    for (const auto& [key, value] : exact.items()) EXPECT_EQ(summary[key], value) << key;
    EXPECT_EQ(summary["by_kernel"],
              json::array({{{"name", kScale}, {"count", 2}, {"total_ns", summary["kernel_ns"]}}}));
    EXPECT_EQ(summary["calls"]["hipLaunchKernel"], 2);
    int calls = 0;
    for (const json& count : summary["calls"]) calls += count.get<int>();
    EXPECT_EQ(summary["api_calls"], calls);
    EXPECT_GT(summary["kernel_ns"], 0);
    EXPECT_GT(summary["busy_ns"], summary["kernel_ns"]);
    EXPECT_GT(summary["span_ns"], summary["busy_ns"]);

    const std::string table = run({"summary", "run.lsc"}).out;
    EXPECT_THAT(table, HasSubstr("emulated gfx90a"));
    EXPECT_THAT(table, ContainsRegex("\n +2 [^\n]* 100.0% [^\n]*scale\\(Window, float\\)\n"));
}

TEST_P(Reading, Arguments) {
    record();
    json first = runJson({"args", "run.lsc", "--launch", "0"});
    EXPECT_EQ(first["kernel"], kScale);
    EXPECT_EQ(first["grid"], json({2, 1, 1}));
    EXPECT_EQ(first["block"], json({64, 1, 1}));
    const json base = first["args"][0]["value"]["data"];
    EXPECT_EQ(first["args"][0]["value"], json({{"data", base}, {"count", 100}}));
    EXPECT_EQ(first["args"][1], json({{"name", "factor"},
                                      {"type", "float"},
                                      {"value", 1.5},
                                      {"kind", "value"},
                                      {"qualifiers", nullptr},
                                      {"pointers", json::array()}}));

    json second = runJson({"args", "run.lsc", "--launch", "1"});
    EXPECT_EQ(second["args"][1]["value"], "inf");
    const json pointer = {{"field", "data"},    {"allocation", "device allocation 1"},
                          {"memory", "device"}, {"base", base},
                          {"size", 400},        {"offset", 360},
                          {"parent", nullptr},  {"image", nullptr}};
    EXPECT_EQ(second["args"][0]["pointers"], json::array({pointer}));
    EXPECT_THAT(run({"args", "run.lsc", "--launch", "1"}).out, ContainsRegex("count +int +10\n"));

    EXPECT_TRUE(failsWith(run({"args", "run.lsc"}), 2, "from 0 to 1"));
    EXPECT_TRUE(failsWith(run({"args", "run.lsc", "--launch", "2"}), 2, "launch 2"));
    EXPECT_TRUE(failsWith(run({"args", "run.lsc", "--launch=-1"}), 2, "not a launch number"));
}

TEST_P(Reading, Replay) {
    record();
    json dumped = runJson({"replay", "run.lsc", "--launch", "0"});
    EXPECT_EQ(dumped["matches"], true);
    EXPECT_GT(dumped["seconds"], 0);
    json refused = runJson({"replay", "run.lsc", "--launch", "1"}, 2);
    EXPECT_TRUE(refused.at("matches").is_null());
    EXPECT_TRUE(failsWith(run({"replay", "run.lsc", "--launch", "1"}), 2, "--dump"));
    EXPECT_TRUE(failsWith(run({"replay", "run.lsc", "--launch", "0", "--on", "device"}), 2, "--on emulator"));
}

TEST_P(Reading, LaneCommandsGoOnAfterAnError) {
    record();
    const ProcessResult given =
        run({"lanes", "run.lsc", "--launch", "0", "-ex", "lane 64", "-ex", "print $_lane_count"});
    EXPECT_EQ(given.status, 1);
    EXPECT_EQ(given.err, "Lane 64 does not exist on this thread.\n");
    EXPECT_EQ(given.out, "$1 = 64\n");

    const ProcessResult piped =
        run({"lanes", "run.lsc", "--launch", "0"}, "# a script\n\nprint $_lane\nquit\nlane 64\n");
    EXPECT_EQ(piped.status, 0) << piped;
    EXPECT_EQ(piped.out, "$1 = 0\n");
}

TEST(BadFiles, EachReadingCommandNamesTheCause) {
    const ScratchFolder folder;
    const std::string letter = folder.write("letter.lsc", "Dear reader,\nthis is no capture at all.\n");
    for (const char* command : {"summary", "args", "lanes", "replay"}) {
        EXPECT_TRUE(failsWith(runLanescope({command, letter}), 2, "letter.lsc"));
        EXPECT_TRUE(failsWith(runLanescope({command, folder.write("empty.lsc", "")}), 2, "empty"));
        EXPECT_TRUE(failsWith(runLanescope({command, folder / "absent.lsc"}), 2, "absent.lsc"));
        EXPECT_TRUE(failsWith(runLanescope({command, folder.path()}), 2, "folder"));
        EXPECT_TRUE(failsWith(runLanescope({command}), 2, "--help"));
    }
    EXPECT_TRUE(failsWith(runLanescope({"sumary"}), 2, "neither a command nor a file"));
    EXPECT_TRUE(
        failsWith(runLanescope({letter}, {.environment = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}}),
                  2, "no display"));
}

}  // namespace
}  // namespace lanescope::test
