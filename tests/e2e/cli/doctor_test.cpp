#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/support/hip_runtime_test.h"

namespace lanescope::test {
namespace {

using nlohmann::json;

json resultOf(const json& report, std::string_view subject) {
    for (const json& check : report.at("checks")) {
        if (check.at("subject") == subject) return check.at("result");
    }
    return nullptr;
}

using DoctorOnRuntime = HipRuntimeTest;
INSTANTIATE_FOR_HIP_RUNTIMES(DoctorOnRuntime);

TEST_P(DoctorOnRuntime, FindsEveryExportWrappedAndTheEmulatorWorking) {
    const char* runtime = GetParam() == "system" ? SYSTEM_HIP_RUNTIME : ROCM6_HIP_RUNTIME;
    const ProcessResult result = runLanescope({"doctor", "--json", "--runtime", runtime});
    ASSERT_EQ(result.status, 0) << result;
    json report = json::parse(result.out);
    EXPECT_GT(report["hip_runtimes"][0]["exports"], 390);
    EXPECT_EQ(report["hip_runtimes"][0]["unwrapped"], json::array());
    EXPECT_EQ(resultOf(report, "Emulation"), "ok");
}

TEST(Doctor, FindsTheInstalledRuntime) {
    EXPECT_THAT(runLanescope({"doctor"}).out,
                testing::HasSubstr(std::filesystem::canonical(SYSTEM_HIP_RUNTIME)));
}

TEST(Doctor, NamesWhatANewerRuntimeAddsAndWhatDoesNotWork) {
    const ProcessResult result =
        runLanescope({"doctor", "--json", "--runtime", buildPath("tests/programs/libfuture_hip_runtime.so")});
    EXPECT_EQ(result.status, 1) << result;
    json report = json::parse(result.out);
    EXPECT_EQ(report["hip_runtimes"][0]["unwrapped"], json::array({"hipInventedNextYear"}));
    EXPECT_EQ(resultOf(report, "HIP runtime"), "limited");
    EXPECT_EQ(resultOf(report, "Emulation"), "broken");
}

TEST(Doctor, RecordsOpenClOrSaysHowToGetIt) {
    const ProcessResult found = runLanescope({"doctor", "--json"});
    EXPECT_EQ(resultOf(json::parse(found.out), "OpenCL"), "ok") << found;
    EXPECT_THAT(found.out, testing::HasSubstr("recorded through the loader's layer interface"));
    const ScratchFolder noDrivers;
    const ProcessResult none =
        runLanescope({"doctor", "--json"}, {.environment = {"OCL_ICD_VENDORS=" + noDrivers.path().string()}});
    EXPECT_EQ(resultOf(json::parse(none.out), "OpenCL"), "absent") << none;
    EXPECT_EQ(none.status, 0);
}

TEST(Doctor, FindsTheSameWhenStartedWithSigchldIgnored) {
    const ProcessResult result =
        runProcess({"bash", "-c", R"(trap '' CHLD; exec "$0" doctor --json)", buildPath("bin/lanescope")});
    EXPECT_EQ(result.status, 0) << result;
    for (const char* subject : {"HIP runtime", "Emulation", "OpenCL"})
        EXPECT_EQ(resultOf(json::parse(result.out), subject), "ok") << subject;
}

TEST(Doctor, RefusesAFileThatIsNoRuntime) {
    EXPECT_TRUE(
        failsWith(runLanescope({"doctor", "--runtime", sourcePath("CMakeLists.txt")}), 2, "libamdhip64"));
    EXPECT_TRUE(failsWith(runLanescope({"doctor", "--runtime", "/bin/sh"}), 2, "exports no HIP function"));
}

class SelfTest : public testing::Test {
protected:
    /// The checks of the device whose label starts so.
    json run(std::vector<std::string> words, int status, const std::string& label,
             const std::vector<std::string>& environment = {}) const {
        words.insert(words.begin(), {"doctor", "--self-test", "--json"});
        const ProcessResult result = runLanescope(words, {environment, m_folder.path()});
        EXPECT_EQ(result.status, status) << result;
        const json report = json::parse(result.out);
        for (const json& device : report.at("self_test")) {
            if (device.at("device").get<std::string>().starts_with(label)) return device;
        }
        return nullptr;
    }

    ScratchFolder m_folder;
};

TEST_F(SelfTest, PassesOnTheEmulatedGpuAndPacksWhatABugReportNeeds) {
    const json device = run({"--emulate"}, 0, "hip-0");
    for (const char* subject : {"Recording", "Device times", "Dumps", "Replay on the device", "Interpreter"})
        EXPECT_EQ(resultOf(device, subject), "ok") << device;
    EXPECT_THAT(device.dump(), testing::HasSubstr("11 kernels"));

    ASSERT_EQ(runProcess({"tar", "-xzf", "lanescope-self-test.tar.gz"}, {.folder = m_folder.path()}).status,
              0);
    EXPECT_EQ(json::parse(m_folder.read("lanescope-self-test/result.json"))["self_test"][0], device);
    EXPECT_EQ(
        runLanescope({"replay", m_folder / "lanescope-self-test/hip-0/capture.lsc", "--launch", "3"}).status,
        0);
}

TEST_F(SelfTest, NamesTheOneKernelInWhichADeviceDiffersFromTheInterpreter) {
    // A driver whose floor() rounds up.
    const json device = run({}, 1, "opencl", {"POCL_EXTRA_BUILD_FLAGS=-D_cl_floor=_cl_ceil"});
    std::vector<std::string> broken;
    for (const json& check : device.at("checks")) {
        if (check.at("result") != "ok") broken.push_back(check.at("detail"));
    }
    EXPECT_THAT(broken, testing::ElementsAre(testing::StartsWith("floats: ")));
    EXPECT_EQ(resultOf(device, "Interpreter"), "broken");
}

TEST_F(SelfTest, PassesWhereADriverReportsTheEndOfABufferAfterReusingItsHandle) {
    const std::string layer = buildPath("tests/programs/libopencl_other_driver.so");
    EXPECT_EQ(resultOf(run({}, 0, "opencl", {"OPENCL_LAYERS=" + layer, "LATE_ENDS=1"}), "Dumps"), "ok");
}

TEST_F(SelfTest, RefusesBeforeItStarts) {
    EXPECT_TRUE(failsWith(runLanescope({"doctor", "--emulate"}), 2, "--self-test"));
    EXPECT_TRUE(failsWith(runLanescope({"doctor", "--self-test", "--emulate=gfx1"}), 2, "gfx90a"));
    EXPECT_TRUE(failsWith(runLanescope({"doctor", "--run-kernels", "opencl-99"}), 2, "no device 99"));
    EXPECT_TRUE(failsWith(runLanescope({"doctor", "--self-test", "-o", m_folder / "absent/a.tar.gz"}), 2,
                          "Cannot write"));
}

}  // namespace
}  // namespace lanescope::test
