#include <numeric>

#include "core/arguments/arguments.h"
#include "tests/e2e/opencl_data/data_fixture.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<int>;

class OpenClLaunch : public OpenClDataTest {
protected:
    OpenClLaunch() : OpenClDataTest("opencl_launching") {}
};

using OpenClDump = OpenClLaunch;

Dump dumpOf(const Recording& recording, std::uint64_t launch) {
    return recording.trace->dumpOf(recording.trace->launch(launch)).value();
}

template <class T = int>
std::vector<T> contentOf(const Recording& recording, Blob blob) {
    std::vector<T> values(blob.size / sizeof(T));
    recording.trace->readBlob(blob, 0, std::as_writable_bytes(std::span(values)));
    return values;
}

template <class T = int>
std::vector<T> counting(std::size_t count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

std::vector<AllocationLifetime> allocationsOf(const Recording& recording) {
    std::vector<AllocationLifetime> all;
    recording.trace->forEachAllocation([&](const AllocationLifetime& it) { all.push_back(it); });
    return all;
}

Strings describe(const std::vector<AllocationLifetime>& all) {
    Strings lines;
    for (const AllocationLifetime& it : all) {
        lines.push_back(std::string(toText(it.allocation.kind)) + ' ' + std::to_string(it.allocation.size) +
                        (it.freed ? " freed" : " held"));
    }
    return lines;
}

const Json kObjectKinds{"buffer", "sub-buffer", "null", "local", "image", "sampler", "svm"};

TEST_F(OpenClLaunch, ArgumentsHaveNamesTypesAndKinds) {
    record("kinds");
    const Json values = argumentsOf(0);
    EXPECT_EQ(column(values, "name"), Json({"c", "big", "v", "dot", "r", "ray", "mode"}));
    EXPECT_EQ(column(values, "type"), Json({"char", "ulong", "float4", "int3", "real", "Ray", "enum Mode"}));
    EXPECT_EQ(column(values, "value"),
              Json::parse(R"([-2, 18446744073709551615, [0.1, 2, 3, 4], [-1, 0, 1], 2.5,
        {"tag": 7, "at": [1, 2, 3], "pair": [-4, 5], "mode": 4}, 0])"));
    EXPECT_EQ(column(values, "kind"), Json(Strings(7, "value")));

    const Json launch = readJson("args", {"--launch", "1"});
    const Json& objects = launch["args"];
    EXPECT_EQ(column(objects, "kind"), kObjectKinds);
    EXPECT_EQ(column(objects, "qualifiers"),
              Json({"global const restrict", "constant", "global", "local", "read_only", nullptr, "global"}));
    const Json& part = objects[1]["pointers"][0];
    EXPECT_EQ(part["size"], 256);
    EXPECT_EQ(
        part["parent"],
        Json({{"allocation", "buffer 1"}, {"base", objects[0]["value"]}, {"size", 4096}, {"offset", 1024}}));
    EXPECT_EQ(objects[3]["value"], 96);
    EXPECT_EQ(launch["dynamic_lds"], 96);
    EXPECT_EQ(objects[4]["pointers"][0]["image"]["height"], 8);
    EXPECT_EQ(objects[6]["pointers"][0]["offset"], 40);
    EXPECT_EQ(launch["note"], nullptr);

    const std::string text = read("args", {"--launch", "1"}).out;
    for (const char* words :
         {"sub-buffer 2, 256 B at buffer 1 + 1024", "96 B of local memory", "16 × 8 CL_RGBA CL_UNSIGNED_INT8",
          "normalised coordinates, addressing repeat, linear filter", "SVM allocation 4 + 40"})
        EXPECT_THAT(text, HasSubstr(words));
}

TEST_F(OpenClLaunch, KindsAreToldApartWithNoHelpFromTheDriver) {
    if (!isPocl()) GTEST_SKIP() << "It needs the test layer over PoCL.";
    useOtherDriver();
    const Recording recording = record("kinds-from-binary", {"--dump"});
    const Json launch = readJson("args");
    EXPECT_EQ(column(launch["args"], "name"), Json(std::vector<Json>(7)));
    Json kinds = kObjectKinds;
    // Eight bytes of zeros may be a number.
    kinds[2] = nullptr;
    EXPECT_EQ(column(launch["args"], "kind"), kinds);
    EXPECT_THAT(launch["note"].get<std::string>(), HasSubstr("made from a binary"));
    EXPECT_EQ(dumpOf(recording, 0).regions.size(), 4U);
}

TEST_F(OpenClLaunch, TheCallSiteIsShownAndTheEmulatorRefusesImages) {
    record("kinds", {"--dump", "--backtrace"});
    const Json site = readJson("args", {"--launch", "0"})["call_site"];
    EXPECT_THAT(site["file"].get<std::string>(), testing::EndsWith("session.h"));
    EXPECT_THAT(read("args", {"--launch", "0"}).out, HasSubstr("session.h:" + site["line"].dump()));
    if (!isPocl()) GTEST_SKIP() << "The rest needs ROCm's device libraries.";
    for (const char* command : {"replay", "lanes"}) {
        const ProcessResult result = read(command, {"--launch", "1"});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr("--on device"));
    }
}

TEST_F(OpenClLaunch, ArgumentsFollowClonesFailedSetsAndReusedHandles) {
    const Recording recording = record("kernels");
    ASSERT_EQ(recording.trace->launchCount(), 20U);
    for (std::uint64_t launch = 0; launch < 20; ++launch) {
        EXPECT_EQ(recording.arguments(launch).at(2), "int amount=" + std::to_string(launch));
        EXPECT_EQ(recording.trace->launch(launch).kernel, recording.trace->launch(0).kernel);
    }
    EXPECT_THAT(recording.values(recording.calls("clSetKernelArg").at(3)),
                testing::Contains("arg_value=63 00 00 00 00 00 00 00"));
}

TEST_F(OpenClLaunch, MemoryIsFreedWhenItIsReallyGone) {
    const Recording recording = record("lifetimes");
    const auto all = allocationsOf(recording);
    ASSERT_THAT(describe(all),
                ElementsAre("buffer 4096 freed", "sub-buffer 512 freed", "image 256 freed", "svm 8192 freed",
                            "buffer 1024 freed", "svm 300 freed", "image 96 held"));
    const Time flushed = recording.calls("clFlush").at(0).end;
    for (std::size_t i = 0; i < 3; ++i) EXPECT_GT(all[i].freed, flushed) << i;
    EXPECT_EQ(all[1].allocation.parent, all[0].allocation.address);
    EXPECT_EQ(all[1].allocation.offset, 2048U);
    EXPECT_EQ(all[2].allocation.parent, all[0].allocation.address);
    EXPECT_EQ(all[4].allocation.parent, all[3].allocation.address);

    const Recording paused = record("lifetimes", {"--paused"});
    EXPECT_THAT(paused.events(EventKind::Call), testing::IsEmpty());
    EXPECT_EQ(describe(allocationsOf(paused)), describe(all));
}

TEST_F(OpenClDump, BuffersThatTheHostCannotReadOrThatAliasOrAreMapped) {
    const Recording recording = record("buffers", {"--dump"});
    ASSERT_EQ(recording.trace->launchCount(), 3U);
    const auto hidden = dumpOf(recording, 0).regions;
    ASSERT_EQ(hidden.size(), 2U);
    EXPECT_EQ(contentOf(recording, hidden[0].before), counting(4));
    EXPECT_EQ(contentOf(recording, hidden[0].after.value()), counting(4, 100));
    EXPECT_TRUE(contentOf(recording, hidden[1].before) == counting(2'500'000));
    EXPECT_EQ(hidden[1].after, hidden[1].before);

    const auto aliased = dumpOf(recording, 1).regions;
    ASSERT_EQ(aliased.size(), 2U);
    EXPECT_EQ(aliased[0].allocation.parent, aliased[1].allocation.address);
    EXPECT_EQ(aliased[0].allocation.offset, 1024U);
    EXPECT_EQ(contentOf(recording, aliased[0].before), counting(4, 256));
    EXPECT_EQ(contentOf(recording, aliased[0].after.value()), counting(4, 1000));
    Numbers whole = counting(512);
    std::iota(&whole[256], &whole[260], 1000);
    EXPECT_EQ(contentOf(recording, aliased[1].after.value()), whole);

    const auto mapped = dumpOf(recording, 2).regions;
    EXPECT_EQ(contentOf(recording, mapped.at(0).after.value()), counting(4, 7));
    EXPECT_EQ(contentOf(recording, mapped.at(1).before), counting(4));
    // What the dumps themselves did is not the program's.
    EXPECT_EQ(recording.trace->allocationCount(), 5U);
    EXPECT_THAT(recording.events(EventKind::Copy), testing::IsEmpty());
}

TEST_F(OpenClDump, ImagesHaveNoPadding) {
    const Recording recording = record("images", {"--dump"});
    const auto regions = dumpOf(recording, 0).regions;
    ASSERT_EQ(regions.size(), 2U);
    std::vector<std::uint8_t> pixels = counting<std::uint8_t>(48);
    EXPECT_EQ(contentOf<std::uint8_t>(recording, regions[0].before), pixels);
    EXPECT_EQ(contentOf(recording, regions[1].before), Numbers(12));
    for (std::uint8_t& channel : pixels) channel = 255 - channel;
    EXPECT_EQ(contentOf<std::uint8_t>(recording, regions[1].after.value()), pixels);
    EXPECT_EQ(regions[1].allocation.image.layers, 2U);
}

TEST_F(OpenClDump, SvmIsFollowedThroughPointersAndExecInfo) {
    if (!isPocl()) GTEST_SKIP() << "The program needs PoCL's SVM, and crashes alone on NVIDIA's.";
    const Recording recording = record("svm", {"--dump"});
    std::map<int, int> changes;
    for (const DumpRegion& region : dumpOf(recording, 0).regions)
        changes[contentOf(recording, region.before).at(2)] = contentOf(recording, region.after.value()).at(2);
    EXPECT_EQ(changes, (std::map<int, int>{{1, 2}, {2, 4}, {3, 3}}));
}

TEST_F(OpenClDump, LaunchesBehindAUserEventAreSkipped) {
    const Recording recording = record("user-event", {"--dump"});
    for (const int launch : {1, 2, 4})
        EXPECT_THAT(dumpOf(recording, launch).skipped, HasSubstr("user event")) << launch;
    for (const int launch : {0, 3, 5})
        EXPECT_THAT(contentOf(recording, dumpOf(recording, launch).regions.at(0).after.value()),
                    ElementsAre(launch + 1));
}

TEST_F(OpenClDump, ALaunchFromACallbackDoesNotDeadlock) {
    const Recording recording = record("from-callback", {"--dump"});
    EXPECT_THAT(contentOf(recording, dumpOf(recording, 1).regions.at(0).before), ElementsAre(41));
}

TEST_F(OpenClDump, ACommandBuffersKernelIsSkipped) {
    if (!isPocl()) GTEST_SKIP() << "The program needs command buffers.";
    const Recording recording = record("command-buffer", {"--dump"});
    EXPECT_EQ(recording.arguments(0).at(2), "int amount=5");
    EXPECT_THAT(dumpOf(recording, 0).skipped, HasSubstr("inside a command buffer"));
    EXPECT_THAT(contentOf(recording, dumpOf(recording, 1).regions.at(0).before), ElementsAre(5));
}

TEST_F(OpenClDump, OnlyTheChosenLaunches) {
    EXPECT_EQ(record("kinds", {"--dump=^obj"}).trace->dumpCount(), 1U);
    const Recording recording = record("kernels", {"--dump", "--launches", "4-5", "--timing", "off"});
    EXPECT_EQ(recording.trace->dumpCount(), 2U);
    EXPECT_THAT(contentOf(recording, dumpOf(recording, 5).regions.at(0).after.value()), ElementsAre(15));
}

TEST_F(OpenClDump, EightThreadsEachGetTheirOwnArgumentsAndMemory) {
    const Recording recording = record("threads", {"--dump"});
    ASSERT_EQ(recording.trace->launchCount(), 200U);
    const ArgumentReader reader(*recording.trace);
    for (std::uint64_t launch = 0; launch < 200; ++launch) {
        const auto amount =
            std::get<std::int64_t>(reader.read(recording.trace->launch(launch)).values.at(2).scalar);
        const DumpRegion region = dumpOf(recording, launch).regions.at(0);
        EXPECT_THAT(contentOf(recording, region.before), ElementsAre(amount * (amount - 1) / 2));
        EXPECT_THAT(contentOf(recording, region.after.value()), ElementsAre(amount * (amount + 1) / 2));
    }
}

TEST_F(OpenClDump, UnifiedSharedMemoryIsSavedAndPipesAreNot) {
    if (!isPocl()) GTEST_SKIP() << "It needs the test layer over PoCL.";
    useOtherDriver();
    const Recording recording = record("extras", {"--dump"});
    EXPECT_EQ(column(argumentsOf(0), "kind"), Json({"pipe", "pointer", "value"}));
    EXPECT_THAT(describe(allocationsOf(recording)), ElementsAre("host 8 freed", "pipe 64 held"));
    const auto regions = dumpOf(recording, 0).regions;
    ASSERT_EQ(regions.size(), 1U);
    EXPECT_THAT(contentOf(recording, regions[0].before), ElementsAre(20, 30));
    EXPECT_THAT(recording.trace->warnings(), ElementsAre(HasSubstr("pipes")));
}

}  // namespace
}  // namespace lanescope::test
