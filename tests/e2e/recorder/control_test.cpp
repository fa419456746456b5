// Devices, the on/off switch, and the lifetimes of allocations.

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "tests/e2e/recorder/recording.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

class Control : public RecorderTest {
protected:
    Recording scenario(const std::string& name, const Strings& flags = {}, const Strings& environment = {},
                       int status = 0) const {
        return record(
            {program("recorder_control"), name, buildPath("tests/programs/librocprofiler-sdk-roctx.so")},
            flags, environment, status);
    }
};

/// The first argument of each launch, which is a number without a name.
std::vector<int> launchValues(const Recording& recording) {
    std::vector<int> values(recording.trace->launchCount());
    for (std::size_t n = 0; n < values.size(); ++n)
        std::memcpy(&values[n], recording.trace->launch(n).arguments.data(), sizeof(int));
    return values;
}

std::vector<AllocationLifetime> lifetimes(const Recording& recording) {
    std::vector<AllocationLifetime> all;
    recording.trace->forEachAllocation([&](const AllocationLifetime& it) { all.push_back(it); });
    return all;
}

/// "kind size on device", and whether it was freed.
Strings allocations(const Recording& recording) {
    Strings lines;
    for (const AllocationLifetime& it : lifetimes(recording)) {
        lines.push_back(fmt::format("{} {} on {}{}", toText(it.allocation.kind), it.allocation.size,
                                    it.allocation.device, it.freed ? ", freed" : ""));
    }
    return lines;
}

void expectOnlyKernels(const Recording& recording, std::size_t count) {
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), count);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_THAT(recording.events(EventKind::Copy), IsEmpty());
    EXPECT_THAT(recording.events(EventKind::Fill), IsEmpty());
    EXPECT_THAT(recording.tracks(TrackKind::Other), IsEmpty());
}

TEST_P(Control, GivesDevicesAsTheProgramSeesThem) {
    for (const Strings& visible : {Strings{"HIP_VISIBLE_DEVICES=2,0,3"},
                                   Strings{"ROCR_VISIBLE_DEVICES=3,2,0", "HIP_VISIBLE_DEVICES=1,2,0"}}) {
        Strings environment = visible;
        environment.emplace_back("LANESCOPE_EMULATOR_GPUS=4");
        const Recording recording = scenario("devices", {}, environment);
        const Trace& trace = *recording.trace;
        Strings devices;
        for (const TrackId id : recording.tracks(TrackKind::Device)) {
            const Track& device = trace.track(id);
            devices.push_back(fmt::format("{} {} {} {}", device.number, device.name,
                                          device.properties.at(property::kPciAddress),
                                          device.properties.at("uuid")));
        }
        EXPECT_THAT(devices, ElementsAre("0 Lanescope emulated gfx90a 0000:03:00.0 GPU-0000000000000003",
                                         "1 Lanescope emulated gfx90a 0000:01:00.0 GPU-0000000000000001",
                                         "2 Lanescope emulated gfx90a 0000:04:00.0 GPU-0000000000000004"));

        const auto deviceOf = [&](const PlacedEvent& work) {
            return trace.track(trace.ancestor(work.id.track, TrackKind::Device).value()).number;
        };
        ASSERT_THAT(launchValues(recording), ElementsAre(3, 1));
        for (int n = 0; n < 2; ++n) EXPECT_EQ(deviceOf(trace.kernelEventOf(trace.launch(n)).value()), n);
        ASSERT_EQ(recording.events(EventKind::Copy).size(), 1);
        EXPECT_EQ(deviceOf(recording.events(EventKind::Copy).front()), 1);
        EXPECT_EQ(recording.untimed(EventKind::Kernel) + recording.untimed(EventKind::Copy), 0);

        const Properties& facts = trace.track(recording.tracks(TrackKind::Process).at(0)).properties;
        EXPECT_THAT(facts.at("version HIP runtime"),
                    EndsWith('.' + std::to_string(recording.reported("patch"))));
    }
}

TEST_P(Control, ObeysTheProfilerCallsAndTracksAllocationsMeanwhile) {
    const ProcessResult alone = runLanescope({"emulate", "--", program("recorder_control"), "profiler"});
    for (const char* timing : {"activity", "events"}) {
        SCOPED_TRACE(timing);
        const Recording recording = scenario("profiler", {"--timing", timing});
        EXPECT_EQ(recording.run.out, alone.out);
        expectOnlyKernels(recording, 2);
        EXPECT_EQ(recording.calls("hipLaunchKernel").size(), 2);
        EXPECT_THAT(recording.calls("hipMalloc"), IsEmpty());
        EXPECT_THAT(recording.arguments(1).at(1), HasSubstr("device allocation 2+0"));
        EXPECT_THAT(allocations(recording),
                    ElementsAre("host 8 on -1", "device 4 on 0", "device 8 on 0, freed"));

        ASSERT_EQ(recording.events(EventKind::Pause).size(), 1);
        const PlacedEvent pause = recording.events(EventKind::Pause).front();
        // Events place work on the host's clock only roughly.
        if (timing == std::string_view("events")) continue;
        EXPECT_GT(recording.events(EventKind::Kernel).front().end, pause.start);
    }
}

TEST_P(Control, RecordsAndDumpsOnlyInsideTheChosenRange) {
    const Recording recording = scenario("steps", {"--range", "step", "--dump", "--launches", "1-1"});
    const Trace& trace = *recording.trace;
    ASSERT_THAT(launchValues(recording), ElementsAre(0, 1, 2));
    expectOnlyKernels(recording, 3);
    EXPECT_EQ(recording.events(EventKind::Marker).size(), 3);
    EXPECT_EQ(trace.dumpCount(), 1);
    EXPECT_EQ(trace.dumpOf(trace.launch(1)).value().regions.size(), 1);

    const Track& stream = trace.track(recording.events(EventKind::Kernel).front().id.track);
    EXPECT_EQ(stream.name, "compute");
    EXPECT_EQ(trace.track(stream.parent.value()).properties.at(property::kLabel), "left card");
}

TEST_P(Control, AKillAfterWaitingForAStreamLeavesItsKernelsTimed) {
    const Recording recording = scenario("killed-after-stream", {}, {}, 128 + SIGKILL);
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 501);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 1) << "The one that never ends.";
}

TEST_P(Control, RunsAStreamsHostCallbackBetweenTimedKernels) {
    const Recording recording = scenario("host-callback");
    EXPECT_EQ(recording.reported("seen"), 5);
    expectOnlyKernels(recording, 2);
}

TEST_P(Control, LetsALibrarysConstructorWaitForTheDevice) {
    if (runtimeHas("hipRegisterTracerCallback")) GTEST_SKIP() << "This runtime hangs there by itself.";
    const Recording recording = record({program("recorder_control"), "load-library",
                                        buildPath("tests/programs/librecorder_constructor.so")});
    EXPECT_EQ(recording.events(EventKind::Fill).size(), 1);
    EXPECT_EQ(recording.untimed(EventKind::Fill), 0);
}

TEST_P(Control, RecordsAConfiguredLaunchFromAThreadsLastDestructor) {
    EXPECT_THAT(launchValues(scenario("launch-while-ending")), ElementsAre(0, 1, 2));
}

TEST_P(Control, TracksEveryAllocatorAndAReset) {
    EXPECT_THAT(allocations(scenario("allocators", {"--paused"}, {"LANESCOPE_EMULATOR_GPUS=2"})),
                ElementsAre("device 1001 on 0, freed", "host 1002 on -1, freed", "managed 1003 on -1, freed",
                            "device 1004 on 0, freed", "device 1005 on 0, freed", "device 2000 on 1, freed",
                            "device 2001 on 0"));
}

TEST_P(Control, SizesArrays) {
    const std::string preload = "LD_PRELOAD=" + buildPath("tests/programs/librecorder_arrays.so").string();
    EXPECT_THAT(allocations(scenario("arrays", {}, {preload})),
                ElementsAre("array 20 on 0, freed", "array 48 on 0", "array 120 on 0, freed", "array 60 on 0",
                            fmt::format("array {} on 0", (32 + 8 + 2 + 1) * 3 * 2)));
}

TEST_P(Control, PhysicalMemoryLivesUntilItIsUnmapped) {
    if (!runtimeHas("hsa_amd_vmem_map")) GTEST_SKIP() << "This runtime does not implement virtual memory.";
    const Recording recording = scenario("physical-memory");
    ASSERT_THAT(allocations(recording),
                ElementsAre("physical 2097152 on 0, freed", "device 2097152 on 0, freed"));
    const std::vector<AllocationLifetime> all = lifetimes(recording);
    EXPECT_EQ(all[1].allocation.parent, all[0].allocation.address);
    EXPECT_GE(all[0].freed, recording.calls("hipMemUnmap").at(0).start);
}

INSTANTIATE_FOR_HIP_RUNTIMES(Control);

}  // namespace
}  // namespace lanescope::test
