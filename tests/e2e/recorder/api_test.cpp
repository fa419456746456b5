// What a capture holds of a program's calls, device work, arguments and memory.

#include <fmt/core.h>

#include <cstring>

#include "core/replay/replay.h"
#include "tests/e2e/recorder/recording.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Api : public RecorderTest {
protected:
    Recording scenario(const std::string& name, const Strings& flags = {},
                       const std::string& parameter = "") const {
        return record({program("recorder_api"), name, parameter}, flags);
    }
};

template <class T>
T argumentAt(const Launch& launch, std::size_t offset) {
    T value{};
    if (offset + sizeof value <= launch.arguments.size())
        std::memcpy(&value, &launch.arguments[offset], sizeof value);
    return value;
}

std::vector<int> numbersIn(const Trace& trace, Blob blob) {
    std::vector<int> numbers(blob.size / sizeof(int));
    trace.readBlob(blob, 0, std::as_writable_bytes(std::span(numbers)));
    return numbers;
}

/// "call: work bytes on device/stream" for each piece of device work, in the order of the calls.
Strings deviceWork(const Recording& recording) {
    const Trace& trace = *recording.trace;
    Strings lines;
    for (const PlacedEvent& call : recording.events(EventKind::Call)) {
        for (const PlacedEvent& work : trace.workOf(call)) {
            const Track& stream = trace.track(work.id.track);
            const std::string name = recording.name(work);
            lines.push_back(fmt::format("{}: {} {} on {}/{}", recording.name(call),
                                        name.substr(0, name.find('(')), work.bytes,
                                        trace.track(stream.parent.value()).number, stream.number));
        }
    }
    return lines;
}

void expectReplays(const Recording& recording) {
    ASSERT_GT(recording.trace->launchCount(), 0);
    for (std::uint64_t launch = 0; launch < recording.trace->launchCount(); ++launch) {
        const ReplayResult result = replay(recording.trace, launch);
        EXPECT_EQ(result.matches, true) << "Launch " << launch << ": " << result.message;
    }
}

void expectBasicWork(const Recording& recording) {
    EXPECT_EQ(recording.reported("result"), 3);
    EXPECT_THAT(deviceWork(recording),
                ElementsAre("hipMemcpy: Copy host to device 1200 on 0/0", "hipMemset: Fill 1216 on 0/0",
                            "hipLaunchKernel: saxpy 0 on 0/0", "hipMemcpy: Copy device to host 1200 on 0/0"));
    EXPECT_EQ(recording.events(EventKind::Copy).size(), 2);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 1);
    EXPECT_THAT(recording.callNames(),
                ElementsAre("hipMalloc", "hipMalloc", "hipMemcpy", "hipMemset", "__hipPushCallConfiguration",
                            "__hipPopCallConfiguration", "hipLaunchKernel", "hipMemcpy", "hipFree"));
    EXPECT_THAT(recording.trace->warnings(), IsEmpty());
}

/// The kernel ran between its launch and the return of the copy that waited for it.
void expectBasicTimes(const Recording& recording) {
    const PlacedEvent kernel = recording.events(EventKind::Kernel).at(0);
    EXPECT_GT(kernel.duration(), 0);
    EXPECT_GE(kernel.start, recording.calls("hipMemset").at(0).start);
    EXPECT_LE(kernel.end, recording.calls("hipMemcpy").at(1).end);
    EXPECT_EQ(recording.untimed(EventKind::Kernel) + recording.untimed(EventKind::Copy) +
                  recording.untimed(EventKind::Fill),
              0);
}

TEST_P(Api, RecordsCallsWorkArgumentsAndAllocations) {
    const Recording recording = scenario("basic");
    const Trace& trace = *recording.trace;
    expectBasicWork(recording);
    expectBasicTimes(recording);
    EXPECT_EQ(trace.info().timing, TimingSource::Activity);
    EXPECT_EQ(trace.info().emulatedArch, "gfx90a");
    EXPECT_EQ(toText(trace.info().ending), "exit 0");
    EXPECT_TRUE(std::filesystem::is_empty(temporaryFolder()));

    const std::string x = fmt::format("{:#x}", recording.reported("x"));
    EXPECT_THAT(recording.values(recording.calls("hipMalloc").at(0)), ElementsAre("ptr=" + x, "size=1200"));
    EXPECT_THAT(recording.values(recording.calls("hipMemcpy").at(0)),
                ElementsAre("dst=" + x, testing::_, "sizeBytes=1200", "kind=hipMemcpyHostToDevice"));
    EXPECT_THAT(recording.values(recording.calls("__hipRegisterFunction").at(0)),
                testing::Contains("deviceName=_Z5saxpyifPKfPf"));

    ASSERT_EQ(trace.launchCount(), 1);
    EXPECT_EQ(trace.launch(0).grid, (Dim3{3, 1, 1}));
    EXPECT_EQ(trace.launch(0).block, (Dim3{128, 1, 1}));
    EXPECT_THAT(recording.arguments(0),
                ElementsAre("int n=300", "float a=1.5", HasSubstr("x=device allocation 1+0"),
                            HasSubstr("y=device allocation 2+16")));
    EXPECT_EQ(trace.dumpCount(), 0);

    std::vector<std::tuple<std::uint64_t, std::uint64_t, bool>> allocations;
    trace.forEachAllocation([&](const AllocationLifetime& it) {
        allocations.emplace_back(it.allocation.address, it.allocation.size, it.freed.has_value());
    });
    EXPECT_THAT(allocations, ElementsAre(std::tuple(recording.reported("x"), 1200, true),
                                         std::tuple(recording.reported("y"), 1216, false)));
}

TEST_P(Api, TimesWithEventsWhenAsked) {
    const Recording recording = scenario("basic", {"--timing", "events"});
    expectBasicWork(recording);
    expectBasicTimes(recording);
    EXPECT_EQ(recording.trace->info().timing, TimingSource::Events);
}

TEST_P(Api, ListsWorkUntimedWithTimingOff) {
    const Recording recording = scenario("basic", {"--timing", "off"});
    expectBasicWork(recording);
    EXPECT_EQ(recording.trace->info().timing, TimingSource::Off);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 1);
    EXPECT_EQ(recording.untimed(EventKind::Copy), 2);
    EXPECT_EQ(recording.trace->totals().busy, 0);
}

TEST_P(Api, CountsExcludedCallsAndKeepsTheirWork) {
    const Recording recording = scenario("basic", {"--exclude", "Call|Launch|Memcpy"});
    EXPECT_THAT(recording.callNames(), ElementsAre("hipMalloc", "hipMalloc", "hipMemset", "hipFree"));
    EXPECT_EQ(recording.events(EventKind::Copy).size(), 2);
    EXPECT_EQ(recording.arguments(0).at(0), "int n=300");
    EXPECT_THAT(recording.trace->warnings(), ElementsAre("--exclude left out 5 calls."));
}

TEST_P(Api, LeavesErrorCodesAsTheyAreAndDropsFailedLaunches) {
    const ProcessResult alone = runLanescope({"emulate", "--", program("recorder_api"), "errors"});
    for (const Strings& flags : {Strings{}, Strings{"--timing", "events", "--dump"}}) {
        const Recording recording = scenario("errors", flags);
        EXPECT_EQ(recording.run.out, alone.out);
        const PlacedEvent failed = recording.calls("hipSetDevice").at(0);
        EXPECT_TRUE(failed.has(EventFlags::Failed));
        EXPECT_EQ(recording.trace->details(failed.id).result, "hipErrorInvalidDevice");
        EXPECT_FALSE(recording.calls("hipGetLastError").at(0).has(EventFlags::Failed));
        EXPECT_TRUE(recording.calls("hipLaunchKernel").at(0).has(EventFlags::Failed));
        ASSERT_EQ(recording.trace->launchCount(), 1);
        EXPECT_EQ(recording.events(EventKind::Kernel).size(), 1);
        EXPECT_EQ(recording.arguments(0).at(2), "int value=2");
    }
}

TEST_P(Api, RecordsArgumentsOfEveryLaunchFunction) {
    const Recording recording = scenario("launch-functions", {"--dump"}, moduleFile());
    const Trace& trace = *recording.trace;
    const Strings functions{"hipLaunchKernel",
                            "hipExtLaunchKernel",
                            "hipLaunchByPtr",
                            "hipLaunchKernel_spt",
                            "hipExtLaunchMultiKernelMultiDevice",
                            "hipModuleLaunchKernel",
                            "hipModuleLaunchKernel",
                            "hipExtModuleLaunchKernel",
                            "hipHccModuleLaunchKernel"};
    ASSERT_EQ(trace.launchCount(), functions.size());
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), functions.size());
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_THAT(recording.events(EventKind::Copy), IsEmpty());
    for (std::uint32_t n = 0; n < functions.size(); ++n) {
        SCOPED_TRACE(functions[n]);
        const Launch launch = trace.launch(n);
        EXPECT_EQ(recording.name(trace.callOf(launch).value()), functions[n]);
        EXPECT_EQ(trace.kernel(launch.kernel).name, n < 5 ? "put(char, int*, int)" : "place");
        EXPECT_EQ(launch.grid, (Dim3{2, 3, 1}));
        EXPECT_EQ(launch.block, (Dim3{4, 1, 1}));
        EXPECT_EQ(launch.dynamicLds, 16);
        EXPECT_EQ(argumentAt<char>(launch, 0), 't');
        EXPECT_EQ(argumentAt<std::uint64_t>(launch, 8), recording.reported("out"));
        EXPECT_EQ(argumentAt<std::uint32_t>(launch, 16), n);
    }
    expectReplays(recording);
    EXPECT_EQ(trace.launch(7).workItems, (Dim3{7, 3, 1}));
}

TEST_P(Api, RecordsAStructOfACooperativeLaunch) {
    const Recording recording = scenario("cooperative");
    EXPECT_TRUE(recording.trace->launch(0).cooperative);
    EXPECT_THAT(
        recording.arguments(0),
        ElementsAre("bool exact=true", "Shape shape={sides=-3, area=2.5, corners=device allocation 1+8}"));
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 1);
}

TEST_P(Api, TellsApartKernelsOfOneNameCompiledAtRunTime) {
    const Recording recording = scenario("compiled", {"--dump"});
    const Trace& trace = *recording.trace;
    ASSERT_EQ(trace.launchCount(), 2);
    EXPECT_EQ(recording.calls("hiprtcCompileProgram").size(), 2);
    EXPECT_EQ(argumentAt<double>(trace.launch(0), 0), 0.25);
    EXPECT_EQ(argumentAt<std::int64_t>(trace.launch(1), 0), 0xfff9);
    expectReplays(recording);
}

TEST_P(Api, PutsWorkOnItsDeviceAndStream) {
    for (const char* timing : {"activity", "events"}) {
        const Recording recording =
            record({program("recorder_api"), "streams"}, {"--timing", timing}, {"LANESCOPE_EMULATOR_GPUS=2"});
        Strings expected;
        for (int device = 0; device < 2; ++device) {
            const std::string stream = fmt::format(" on {}/{}", device, device + 1);
            expected.insert(
                expected.end(),
                {fmt::format("hipLaunchKernel: put 0 on {}/0", device), "hipMemsetAsync: Fill 1024" + stream,
                 "hipLaunchKernel: put 0" + stream, "hipMemcpyAsync: Copy device to device 2048" + stream,
                 "hipMemcpyAsync: Copy device to host 4096" + stream});
        }
        EXPECT_EQ(deviceWork(recording), expected) << timing;
        EXPECT_EQ(recording.untimed(EventKind::Kernel) + recording.untimed(EventKind::Copy), 0) << timing;
    }
}

TEST_P(Api, DumpsAllThatALaunchCanReach) {
    const Recording recording = scenario("reach", {"--dump"});
    const Trace& trace = *recording.trace;
    std::map<std::uint64_t, DumpRegion> regions;
    const Dump dump = trace.dumpOf(trace.launch(1)).value();
    for (const DumpRegion& region : dump.regions) {
        regions[region.allocation.address] = region;
    }
    EXPECT_FALSE(regions.contains(recording.reported("unrelated")));
    const DumpRegion& values = regions.at(recording.reported("values"));
    EXPECT_THAT(numbersIn(trace, values.before), ElementsAre(10, 21, 30, 41));
    EXPECT_THAT(numbersIn(trace, values.after.value()), ElementsAre(10, 22, 30, 42));
    EXPECT_THAT(numbersIn(trace, regions.at(recording.reported("sum")).after.value()),
                ElementsAre(2 + 3 * (21 + 41) + 6));

    expectReplays(recording);
    EXPECT_THAT(trace.sourceFiles(), testing::Contains(testing::Key(testing::EndsWith("programs/api.hip"))));
    EXPECT_THAT(recording.events(EventKind::Copy), testing::SizeIs(4))
        << "The dump's own copies are left out.";
    EXPECT_TRUE(recording.calls("hipLaunchKernel").at(0).has(EventFlags::Disturbed));
}

TEST_P(Api, DumpsRegisteredManagedAndPooledMemory) {
    const Recording recording = record({program("recorder_managed")}, {"--dump"});
    EXPECT_EQ(recording.reported("result"), 1223);
    EXPECT_THAT(
        recording.arguments(1),
        ElementsAre(testing::ContainsRegex("mapped=host allocation .\\+8"), HasSubstr("registered=host"),
                    HasSubstr("managed=managed"), HasSubstr("pooled=device")));
    expectReplays(recording);
    recording.trace->forEachAllocation([](const AllocationLifetime& it) {
        EXPECT_EQ(it.freed.has_value(), it.allocation.kind != MemoryKind::Managed);
    });
}

TEST_P(Api, DumpsAnArrayThatSpansTwoMappings) {
    if (!runtimeHas("hsa_amd_vmem_map")) {
        GTEST_SKIP() << "This runtime does not implement virtual memory.";
    }
    expectReplays(scenario("mappings", {"--dump"}));
}

TEST_P(Api, DoesNotDeadlockOnAKernelThatWaitsForTheHost) {
    const Recording recording =
        record({program("recorder_api"), "wait-for-host"}, {"--dump"}, {"LANESCOPE_DUMP_WAIT=0.2"});
    const Trace& trace = *recording.trace;
    EXPECT_THAT(recording.run.err, HasSubstr("Launch 0 is still running"));
    EXPECT_FALSE(trace.dumpOf(trace.launch(0)).value().regions.at(0).after);
    EXPECT_THAT(trace.dumpOf(trace.launch(1)).value().skipped, HasSubstr("may be waiting for the host"));
    EXPECT_THAT(trace.warnings(),
                ElementsAre(HasSubstr("LANESCOPE_DUMP_WAIT"), HasSubstr("1 launch could not")));
}

TEST_P(Api, TakesCodeFromTheBundleWhereTheLoaderIsNotSeen) {
    // With the HSA runtime ahead of it, the recorder interposes none of that.
    const Recording recording =
        record({"sh", "-c", R"(LD_PRELOAD="${LD_PRELOAD#*:}:${LD_PRELOAD%%:*}" exec "$0" basic)",
                program("recorder_api")},
               {"--dump"});
    const Trace& trace = *recording.trace;
    EXPECT_EQ(trace.codeObject(trace.kernel(trace.launch(0).kernel).codeObject)->loadAddress, 0);
    EXPECT_EQ(recording.arguments(0).at(1), "float a=1.5");
    EXPECT_THAT(trace.warnings(), ElementsAre(HasSubstr("lack its device variables")));
}

TEST_P(Api, DumpsOnlyTheChosenLaunches) {
    const Recording recording = scenario("six-steps", {"--dump=step<2>", "--launches", "2-4"});
    ASSERT_EQ(recording.trace->launchCount(), 6);
    EXPECT_EQ(recording.trace->dumpCount(), 1);
    EXPECT_TRUE(recording.trace->dumpOf(recording.trace->launch(3)));
}

TEST_P(Api, KeepsTheDumpOfAKernelThatEndsTheProgram) {
    const Recording recording = record({program("recorder_api"), "fault"}, {"--dump"}, {}, 128 + SIGABRT);
    ASSERT_EQ(recording.trace->launchCount(), 1);
    EXPECT_TRUE(recording.calls("hipLaunchKernel").at(0).has(EventFlags::NeverReturned));
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 1);
    EXPECT_EQ(recording.trace->dumpOf(recording.trace->launch(0)).value().skipped, "");
}

INSTANTIATE_FOR_HIP_RUNTIMES(Api);

}  // namespace
}  // namespace lanescope::test
