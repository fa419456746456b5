#include "core/replay/replay.h"

#include <bit>
#include <thread>

#include "core/replay/device_printf.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/replay/sample_launch.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using Verdict = ReplayResult::Verdict;

std::string refusal(const SavedLaunch& saved, const ReplayOptions& options = {}) {
    const ReplayResult result = replay(saved, options);
    EXPECT_EQ(result.verdict, Verdict::Refused);
    EXPECT_EQ(result.matches, std::nullopt);
    return result.message;
}

TEST(Replay, SuppliesTheHiddenArgumentsOfEachVersion) {
    for (const std::string build : {"v4.co", "v5.co", "v6.co", "compressed"}) {
        const Words after = build == "v4.co" ? Words{3, 29, 30, 0, 0, 0} : Words{3, 29, 30, 3, 5, 3};
        SavedLaunch saved = sampleLaunch("geometry", after, build);
        saved.launch.block = {8, 2, 3};
        saved.launch.workItems = {29, 2, 3};
        const ReplayResult result = replay(saved, {.checkOrder = true});
        EXPECT_EQ(result.matches, true) << build << ": " << result.message;
        EXPECT_EQ(result.dependsOnOrder, false);
    }
}

TEST(Replay, ShowsWhereTheOutputDiffers) {
    Words after(300'000);
    after[299'999] = 0x0100'0001;
    const ReplayResult result = replay(sampleLaunch("last", after));
    EXPECT_EQ(result.verdict, Verdict::Differs);
    EXPECT_EQ(result.matches, false);
    EXPECT_EQ(result.dependsOnOrder, false);
    ASSERT_EQ(result.differences.size(), 1);
    EXPECT_EQ(result.differences[0].differingBytes, 2);
    EXPECT_THAT(result.differences[0].firstWords, ElementsAre(FieldsAre(4 * 299'999, 0x0100'0001, 0)));
}

TEST(Replay, TriesTheOppositeOrderBeforeItReportsADifference) {
    for (const std::uint32_t winner : {0, 1}) {
        SavedLaunch saved = sampleLaunch("last", {winner});
        saved.launch.grid.x = 3;
        const ReplayResult result = replay(saved);
        EXPECT_EQ(result.matches, winner == 0);
        EXPECT_EQ(result.dependsOnOrder, true);
    }
}

TEST(Replay, DoesNotCallALaunchWithoutOutputAMatch) {
    SavedLaunch saved = sampleLaunch("last", {0});
    saved.finished = false;
    saved.regions[0].after.reset();
    EXPECT_THAT(refusal(saved), HasSubstr("no output to compare"));
}

TEST(Replay, RefusesCodeThatItCannotRun) {
    EXPECT_THAT(refusal(sampleLaunch("last", {0}, "rdna.co")), HasSubstr("gfx1010 cannot be interpreted"));
    EXPECT_THAT(refusal(sampleLaunch("absent", {0})), HasSubstr("no kernel absent"));
    EXPECT_THAT(refusal(sampleLaunch("last", {0}), {.code = Bytes(64)}), HasSubstr("neither a code object"));
}

TEST(Replay, RefusesADamagedDump) {
    const auto damaged = [](const auto& damage) {
        SavedLaunch saved = sampleLaunch("last", {0});
        damage(saved);
        return refusal(saved);
    };
    EXPECT_THAT(damaged([](SavedLaunch& saved) { saved.regions[0].allocation.size = 1 << 30; }),
                HasSubstr("wrong size"));
    EXPECT_THAT(damaged([](SavedLaunch& saved) { saved.regions.push_back(saved.regions[0]); }),
                HasSubstr("overlap"));
    EXPECT_THAT(damaged([](SavedLaunch& saved) { saved.launch.block.y = 0; }), HasSubstr("no work-items"));
    EXPECT_THAT(damaged([](SavedLaunch& saved) { saved.launch.block.x = 2048; }),
                HasSubstr("1,024 work-items"));
    EXPECT_THAT(damaged([](SavedLaunch& saved) { saved.launch.dynamicLds = ~0U; }),
                HasSubstr("shared memory"));
}

TEST(Replay, CanBeCancelled) {
    const SavedLaunch saved = sampleLaunch("spin", {0});
    std::stop_source source;
    const std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        source.request_stop();
    });
    EXPECT_THROW(replay(saved, {}, source.get_token()), Cancelled);
}

TEST(Replay, KeepsTheMedianOfAMillionRuns) {
    ReplayResult few;
    for (const auto& [time, median] : {std::pair(5.0, 5.0), {1, 3}, {2, 2}, {9, 3.5}, {8, 5}}) {
        few.addTime(time);
        EXPECT_EQ(few.seconds, median);
    }
    ReplayResult many;
    for (int run = 0; run < 1'000'000; ++run) many.addTime(run * 7 % 1'000'000);
    EXPECT_EQ(many.seconds, 499'999.5);
}

TEST(Replay, OtherCodeFindsHeadersFromTheWorkingFolder) {
    const ScratchFolder scratch;
    for (const char* folder : {"it's here", "it's here/one", "it's here/two", "it's here/src"})
        std::filesystem::create_directory(scratch / folder);
    scratch.write("it's here/one/one.h", "#define ONE 1\n");
    scratch.write("it's here/two/two.h", "#define TWO 2\n");
    scratch.write("it's here/src/k.hip",
                  "#include <one.h>\n#include <two.h>\n__global__ void k(int* a) { *a = ONE + TWO; }\n");
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(scratch / "it's here");
    EXPECT_NO_THROW(loadCode("src/k.hip", {Api::Hip, "gfx90a", {"-Ione", "-I", "two"}}));
    std::filesystem::current_path(before);
}

void append(std::string& message, const char* text) {
    message += text;
    message.resize((message.size() / 8 + 1) * 8);
}

template <class Number>
void append(std::string& message, Number number) {
    using Wide = std::conditional_t<std::is_floating_point_v<Number>, double, std::int64_t>;
    const auto bytes = std::bit_cast<std::array<char, 8>>(static_cast<Wide>(number));
    message.append(bytes.begin(), bytes.end());
}

std::string printed(auto... parts) {
    std::string message;
    (append(message, parts), ...);
    return replaying::formatDevicePrintf(std::as_bytes(std::span(message)));
}

TEST(DevicePrintf, FormatsAsCDoes) {
    EXPECT_EQ(printed("%d %u %hhd %lld %#06x", -1, -1, 257, -(1LL << 40), 255),
              "-1 4294967295 1 -1099511627776 0x00ff");
    EXPECT_EQ(printed("[%s|%-4.2s|%c] 100%%", "12345678", "abc", 'z'), "[12345678|ab  |z] 100%");
    EXPECT_EQ(printed("%*.*f %g %p", -7, 2, 1.5, 1e-7, 0x1000), "1.50    1e-07 0x1000");
}

TEST(DevicePrintf, EndsAtWhatItCannotFormat) {
    EXPECT_EQ(printed("a%db%dc", 1), "a1b");
    EXPECT_EQ(printed("a%1$s", "x"), "a");
    EXPECT_EQ(printed("a%nb%", 8), "ab");
    EXPECT_EQ(printed("%999999999d", 1).size(), 4096);
    EXPECT_EQ(replaying::formatDevicePrintf({}), "");
}

TEST(DevicePrintf, StopsAtTheLimitOfALaunchsOutput) {
    std::string format;
    for (int i = 0; i < 10'000; ++i) format += "%4096d";
    std::string message;
    append(message, format.c_str());
    for (int i = 0; i < 10'000; ++i) append(message, i);
    EXPECT_EQ(replaying::formatDevicePrintf(std::as_bytes(std::span(message))).size(), 16 << 20);
}

}  // namespace
}  // namespace lanescope::test
