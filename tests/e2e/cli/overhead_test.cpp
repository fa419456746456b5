// The figures that these tests check are made up by the programs, or are counts.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/e2e/cli/one_sentence.h"
#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Says that it took 200 ns alone, 250 ns when recorded, and $SLOW ns otherwise. It notes each run in $0.
constexpr const char* kPretender = R"(
    if [ -n "$LANESCOPE_SPOOL" ]; then t=250; else t=${SLOW:-200}; fi
    echo $t >>"$0"; echo "set-up: 9 ns/op"; echo "$1 ns_per_op=$t")";

TEST(Overhead, TakesTurnsAndSetsEachRunAgainstTheBareOne) {
    const ScratchFolder scratch;
    const ProcessResult result =
        runLanescope({"overhead", "--runs", "2", "--json", "--peer", "other=SLOW=400", "--", "sh", "-c",
                      kPretender, scratch / "log", "$(exit 1) 'x"});
    ASSERT_EQ(result.status, 0) << result;
    json report = json::parse(result.out);
    EXPECT_EQ(report["measure"], "operation");
    EXPECT_EQ(report["runs"][0]["ns"], 200);
    EXPECT_EQ(report["runs"][1]["added_ns"], 50);
    EXPECT_EQ(report["runs"][1]["ratio"], 1.25);
    EXPECT_EQ(report["runs"][2]["name"], "other");
    EXPECT_EQ(report["runs"][2]["ratio"], 2);
    EXPECT_EQ(runProcess({"paste", "-s", "-d", " ", scratch / "log"}).out,
              "200 250 400 250 400 200 400 200 250\n");

    const ProcessResult text = runLanescope({"overhead", "--runs", "1", "--peer", "other=SLOW=400", "--",
                                             "sh", "-c", kPretender, scratch / "log"});
    EXPECT_THAT(text.out, HasSubstr("0.25 times what other adds"));
}

TEST(Overhead, CountsTheEventsOfARealProgramAndLeavesNothingBehind) {
    const ScratchFolder scratch;
    const ProcessResult result =
        runLanescope({"overhead", "--runs", "1", "--json", "--", buildPath("tests/programs/opencl_storm"),
                      "launch", "500"},
                     {.environment = {"TMPDIR=" + scratch.path().string(),
                                      "POCL_CACHE_DIR=" + buildPath("tests/pocl-cache").string()},
                      .folder = scratch.path()});
    ASSERT_EQ(result.status, 0) << result;
    json report = json::parse(result.out);
    EXPECT_GT(report["capture"]["events"], 2 * 500);
    EXPECT_EQ(report["capture"]["untimed"], 0);
    EXPECT_GT(report["runs"][0]["peak_bytes"], 1 << 20);
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(Overhead, TimesTheWholeCommandIfItPrintsNoFigure) {
    const ProcessResult result =
        runLanescope({"overhead", "--runs", "1", "--json", "--", "echo", "ns_per_op=nan"});
    EXPECT_EQ(json::parse(result.out)["measure"], "command") << result;
}

TEST(Overhead, SaysWhichRunFailed) {
    EXPECT_TRUE(failsWith(runLanescope({"overhead", "--", "sh", "-c", "echo no device >&2; exit 3"}), 1,
                          "bare run ended with status 3, so nothing is compared. It said: no device"));
    EXPECT_TRUE(
        failsWith(runLanescope({"overhead", "--peer", "broken=false", "--", "true"}), 1, "broken run"));
    EXPECT_TRUE(
        failsWith(runLanescope({"overhead", "--peer", "nsys profile", "--", "true"}), 2, "not a peer"));
    EXPECT_TRUE(failsWith(runLanescope({"overhead", "--runs", "0", "--", "true"}), 2, "--runs"));
}

}  // namespace
}  // namespace lanescope::test
