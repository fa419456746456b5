#include "core/performance/comparison.h"

#include <random>

#include "tests/unit/performance/made_run.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Verdict = KernelChange::Verdict;
using Durations = std::map<std::string, std::vector<Time>>;

std::shared_ptr<const Trace> runOf(const Durations& kernels, const Properties& process = {}) {
    MadeRun run;
    run.builder.updateTrack(run.process, {TrackKind::Process, {}, 7, "", process});
    Time now = 0;
    for (const auto& [name, durations] : kernels) {
        for (const Time duration : durations) {
            run.launch(now, now, now + duration, name);
            now += duration;
        }
    }
    return run.finish();
}

std::vector<Time> noisy(std::mt19937& random, std::size_t count, double microseconds, double spread) {
    std::vector<Time> durations(count);
    for (Time& duration : durations)
        duration = std::llround(microseconds * kMicro * std::lognormal_distribution(0.0, spread)(random));
    return durations;
}

KernelChange changeOf(const std::vector<Time>& before, const std::vector<Time>& after) {
    return compareRuns(*runOf({{"k", before}}), *runOf({{"k", after}})).kernels.at(0);
}

TEST(Comparison, ListsWhatGotSlowerFasterCameAndWent) {
    const auto ten = [](Time microseconds) { return std::vector(10, microseconds * kMicro); };
    const Comparison comparison = compareRuns(*runOf({{"slow", ten(100)},
                                                      {"slower", ten(100)},
                                                      {"fast", ten(100)},
                                                      {"old", ten(50)},
                                                      {"same", ten(150)}},
                                                     {{"version HIP", "6.2"}, {"variable A", "1"}}),
                                              *runOf({{"slow", ten(110)},
                                                      {"slower", ten(200)},
                                                      {"fast", ten(50)},
                                                      {"new", ten(40)},
                                                      {"same", ten(152)}},
                                                     {{"version HIP", "6.3"}}));
    std::vector<std::string> lines;
    lines.reserve(comparison.kernels.size());
    for (const KernelChange& kernel : comparison.kernels)
        lines.push_back(kernel.name + ' ' + std::string(toText(kernel.verdict)) + ' ' +
                        std::to_string(std::llround(kernel.effect / kMicro)));
    EXPECT_THAT(lines, ElementsAre("slower slower 1000", "slow slower 100", "fast faster -500",
                                   "new came 400", "old went -500", "same same 0"));
    EXPECT_NEAR(comparison.change, 0.1, 1e-9);
    ASSERT_EQ(comparison.settings.size(), 2);
    EXPECT_EQ(comparison.settings[0].after, std::nullopt);
    EXPECT_EQ(comparison.settings[1].before, "6.2");
    EXPECT_THAT(regressionsOver(comparison, 0.05),
                ElementsAre("slower is 100.0% slower.", "slow is 10.0% slower.", HasSubstr("All kernels")));
    EXPECT_THAT(regressionsOver(comparison, 0.1), ElementsAre("slower is 100.0% slower."));
    EXPECT_THAT(regressionsOver(comparison, 1), IsEmpty());
}

TEST(Comparison, NoiseIsSeldomTakenForChangeOrChangeForNoise) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test is to repeat.
    for (const std::size_t launches : {5, 30, 500}) {
        Durations before;
        Durations again;
        Durations slower;
        for (int kernel = 0; kernel < 100; ++kernel) {
            before[std::to_string(kernel)] = noisy(random, launches, 100, 0.1);
            again[std::to_string(kernel)] = noisy(random, launches, 100, 0.1);
            slower[std::to_string(kernel)] = noisy(random, launches, launches == 5 ? 250 : 130, 0.1);
        }
        EXPECT_GE(std::ranges::count(compareRuns(*runOf(before), *runOf(again)).kernels, Verdict::Same,
                                     &KernelChange::verdict),
                  96)
            << launches;
        EXPECT_GE(std::ranges::count(compareRuns(*runOf(before), *runOf(slower)).kernels, Verdict::Slower,
                                     &KernelChange::verdict),
                  96)
            << launches;
    }
}

TEST(Comparison, ASlowFirstLaunchIsNoChange) {
    const std::vector<Time> steady(20, 100 * kMicro);
    std::vector<Time> cold = steady;
    cold.front() *= 500;
    EXPECT_EQ(changeOf(steady, cold).verdict, Verdict::Same);
    EXPECT_EQ(changeOf(cold, steady).verdict, Verdict::Same);
}

TEST(Comparison, LaunchesOfManySizesAreComparedLikeWithLike) {
    std::vector<Time> before;
    std::vector<Time> after;
    for (Time launch = 0; launch < 1001; ++launch) {
        before.push_back(kMicro << launch % 11);
        after.push_back(before.back() * 106 / 100);
    }
    EXPECT_EQ(changeOf(before, after).verdict, Verdict::Slower);
    EXPECT_NEAR(changeOf(before, after).change, 0.06, 1e-6);
}

TEST(Comparison, OfSingleLaunchesHasNoNoiseAndTheGateStillHolds) {
    const Comparison comparison = compareRuns(*runOf({{"k", {kMilli}}}), *runOf({{"k", {1080 * kMicro}}}));
    EXPECT_EQ(comparison.kernels.at(0).noise, std::nullopt);
    EXPECT_THAT(regressionsOver(comparison, 0.05), ElementsAre("k is 8.0% slower."));
    EXPECT_EQ(changeOf({kMilli}, {2 * kMilli}).verdict, Verdict::Slower);
}

TEST(Comparison, MoreLaunchesCountForAllKernelTime) {
    const Comparison comparison =
        compareRuns(*runOf({{"k", std::vector(10, kMilli)}}), *runOf({{"k", std::vector(15, kMilli)}}));
    EXPECT_EQ(comparison.kernels.at(0).verdict, Verdict::Same);
    EXPECT_THAT(regressionsOver(comparison, 0.2), ElementsAre("All kernels together take 50.0% longer."));
}

}  // namespace
}  // namespace lanescope::test
