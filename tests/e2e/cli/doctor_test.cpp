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

TEST(Doctor, RefusesAFileThatIsNoRuntime) {
    EXPECT_TRUE(
        failsWith(runLanescope({"doctor", "--runtime", sourcePath("CMakeLists.txt")}), 2, "libamdhip64"));
    EXPECT_TRUE(failsWith(runLanescope({"doctor", "--runtime", "/bin/sh"}), 2, "exports no HIP function"));
}

}  // namespace
}  // namespace lanescope::test
