// Records programs on PoCL. With TEST_PLATFORM, the tests that need no particular driver run on another.

#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "capture/spool/layout.h"
#include "core/base/error.h"
#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::SizeIs;

constexpr int kKilled = 128 + 9;

bool isPocl() {
    return std::getenv("TEST_PLATFORM") == nullptr;
}

std::string built(const std::string& name) {
    return buildPath("tests/programs/opencl_" + name);
}

Strings scenario(const std::string& name, const std::string& parameter = "0") {
    return {built("scenarios"), name, parameter};
}

/// Leaves one way in, by taking away the variable of the other.
Strings without(const std::string& variable, Strings command) {
    command.insert(command.begin(), {"env", "-u", variable});
    return command;
}

Strings oddDriver(const std::string& oddity) {
    return {"OPENCL_LAYERS=" + built("odd_layer.so"), "ODDITY=" + oddity};
}

class OpenCl : public testing::Test {
protected:
    Recording record(const Strings& command, const Strings& environment = {}, const Strings& flags = {},
                     int status = 0) const {
        Strings arguments{"record", "-o", output()};
        for (const Strings& part : {flags, {"--"}, command})
            arguments.insert(arguments.end(), part.begin(), part.end());
        const ProcessResult result = runLanescope(arguments, options(environment));
        if (result.status != status) throw std::runtime_error(testing::PrintToString(result));
        return {result, openTrace(output())};
    }

    /// Also runs it without the recorder, and expects it to see the same.
    Recording compare(const Strings& command, const Strings& environment = {},
                      const Strings& flags = {}) const {
        const ProcessResult bare = runProcess(command, options(environment));
        EXPECT_EQ(bare.status, 0) << bare;
        EXPECT_THAT(bare.out, testing::Not(IsEmpty()));
        Recording recording = record(command, environment, flags);
        EXPECT_EQ(recording.run.out, bare.out);
        return recording;
    }

    std::string output() const { return m_scratch / "out.lsc"; }

    ScratchFolder m_scratch;

private:
    static ProcessOptions options(Strings environment) {
        environment.push_back("POCL_CACHE_DIR=" + std::string(buildPath("tests/pocl-cache")));
        return {.environment = environment};
    }
};

std::vector<PlacedEvent> deviceWork(const Recording& recording) {
    std::vector<PlacedEvent> work;
    for (const EventKind kind : {EventKind::Kernel, EventKind::Copy, EventKind::Fill, EventKind::Command})
        std::ranges::copy(recording.events(kind), std::back_inserter(work));
    std::ranges::stable_sort(work, {},
                             [&](const Event& it) { return recording.trace->callOf(it).value().start; });
    return work;
}

Time timeField(const Recording& recording, const PlacedEvent& work, std::string_view name) {
    for (const NamedValue& value : recording.trace->details(work.id).values) {
        if (value.field.name == name) return static_cast<Time>(value.bits);
    }
    return 0;
}

/// For one queue in order: each command is queued in its call, and runs after the one before it and before
/// the end of the next call named `wait`.
void expectTimesInOrder(const Recording& recording, std::string_view wait) {
    const std::vector<PlacedEvent> waits = recording.calls(wait);
    Time previousEnd = 0;
    for (const PlacedEvent& work : deviceWork(recording)) {
        if (work.has(EventFlags::Untimed)) continue;
        const PlacedEvent call = recording.trace->callOf(work).value();
        const Time queued = timeField(recording, work, field_name::kQueued);
        const auto next = std::ranges::lower_bound(waits, call.start, {}, &Event::start);
        ASSERT_NE(next, waits.end());
        const std::array times{call.start, queued,   timeField(recording, work, field_name::kSubmitted),
                               work.start, work.end, next->end};
        EXPECT_TRUE(std::ranges::is_sorted(times)) << recording.name(work) << testing::PrintToString(times);
        EXPECT_LE(queued, call.end);
        EXPECT_GE(work.start, std::exchange(previousEnd, work.end)) << recording.name(work);
    }
}

Time kernelTime(const Recording& recording) {
    Time total = 0;
    for (const Event& kernel : recording.events(EventKind::Kernel)) total += kernel.end - kernel.start;
    return total;
}

TEST_F(OpenCl, WrapsTheWholeDispatchTable) {
    const Strings symbols{
#include "opencl_symbols.inc"
    };
    EXPECT_THAT(symbols, SizeIs(149));
}

TEST_F(OpenCl, RecordsValuesAndErrors) {
    const Recording it = compare(scenario("values"));
    const std::vector<PlacedEvent> launches = it.calls("clEnqueueNDRangeKernel");
    ASSERT_THAT(launches, SizeIs(4));
    EXPECT_THAT(it.values(launches[0]), IsSupersetOf({"work_dim=2", "global_work_offset=[1, 2]",
                                                      "global_work_size=[4, 6]", "local_work_size=[2, 3]"}));
    const std::string event = it.values(launches[0]).back().substr(std::string_view("event=").size());
    EXPECT_THAT(it.values(launches[1]), IsSupersetOf(Strings{"event_wait_list=[" + event + "]", "event="}));
    EXPECT_EQ(it.trace->resultText(launches[2]), "CL_INVALID_WORK_GROUP_SIZE");
    EXPECT_EQ(it.trace->resultText(launches[3]), "CL_INVALID_COMMAND_QUEUE");

    const std::vector<PlacedEvent> buffers = it.calls("clCreateBuffer");
    EXPECT_THAT(it.values(buffers.at(0)), Contains("flags=CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR"));
    EXPECT_EQ(it.trace->resultText(buffers.at(1)), "CL_INVALID_BUFFER_SIZE");
    EXPECT_TRUE(buffers[1].has(EventFlags::Failed));
    EXPECT_THAT(it.values(it.calls("clGetPlatformInfo").at(0)), Contains("param_name=CL_PLATFORM_NAME"));
    EXPECT_THAT(it.values(it.calls("clCreateCommandQueue").at(0)), Contains("properties=0"));

    const Track& device = it.trace->track(it.tracks(TrackKind::Device).at(0));
    EXPECT_EQ(device.number, 0);
    EXPECT_THAT(it.values(it.calls("clGetDeviceIDs").at(0)),
                Contains("devices=" + device.properties.at(property::kHandle)));

    ASSERT_EQ(it.trace->launchCount(), 2);
    const Launch first = it.trace->launch(0);
    EXPECT_EQ(first.grid, (Dim3{2, 2, 1}));
    EXPECT_EQ(first.block, (Dim3{2, 3, 1}));
    EXPECT_EQ(first.range, (WorkRange{{4, 6, 1}, {1, 2, 0}, 2}));
    EXPECT_EQ(it.trace->launch(1).block, Dim3{});
    EXPECT_EQ(it.trace->launch(1).workItems, (Dim3{4, 1, 1}));
    EXPECT_THAT(deviceWork(it), SizeIs(3));
}

TEST_F(OpenCl, TimesEveryCommandByEachWayInAndRecordsEachCallOnce) {
    Strings expectedCalls;
    for (const char* variable : {"NOTHING", "OPENCL_LAYERS", "LD_PRELOAD"}) {
        SCOPED_TRACE(variable);
        const Recording it = compare(without(variable, scenario("commands")));
        // Some loaders have no layers.
        if (!isPocl() && variable == std::string("LD_PRELOAD") && it.callNames().empty()) continue;
        Strings commands;
        for (const PlacedEvent& work : deviceWork(it)) {
            EXPECT_FALSE(work.has(EventFlags::Untimed)) << it.name(work);
            commands.push_back(it.name(work) + ' ' + std::to_string(work.bytes));
        }
        EXPECT_THAT(commands,
                    ElementsAre("Copy host to device 16", "Copy device to device 12", "Fill 64", "add 0",
                                "Copy host to device 32", "Copy device to device 8", "Map 20", "Unmap 0",
                                "Marker 0", "Marker 0", "Barrier 0", "Copy device to host 4"));
        expectTimesInOrder(it, "clEnqueueReadBuffer");
        EXPECT_THAT(it.calls("clGetPlatformIDs"), SizeIs(1));
        EXPECT_THAT(it.calls("clGetEventProfilingInfo"), IsEmpty());
        if (expectedCalls.empty()) expectedCalls = it.callNames();
        EXPECT_EQ(it.callNames(), expectedCalls);
        EXPECT_THAT(it.trace->warnings(), IsEmpty());
    }
}

TEST_F(OpenCl, LeavesAloneAProgramThatOutlivesItsRecording) {
    for (const char* name : {"commands", "profiling", "callbacks", "command-buffer"}) {
        if (!isPocl() && name == std::string("command-buffer")) continue;
        Strings command = scenario(name);
        command.insert(command.begin(),
                       {"env", std::string(spool::kFolderVariable) + '=' + (m_scratch / "gone").string()});
        EXPECT_THAT(compare(command).callNames(), IsEmpty()) << name;
    }
}

TEST_F(OpenCl, FollowsLibrariesThatAreOpenedLate) {
    if (!isPocl()) GTEST_SKIP() << "It needs a loader with layers.";
    const std::string program = built("late_loader");
    const std::string driver = built("paper_driver.so");
    const auto calls = [&](const Strings& command) { return compare(command).callNames(); };
    const Strings three(3, "clGetPlatformIDs");
    for (const char* variable : {"NOTHING", "OPENCL_LAYERS", "LD_PRELOAD"}) {
        EXPECT_EQ(calls(without(variable, {program, OPENCL_LOADER, "clGetPlatformIDs"})), three) << variable;
        EXPECT_EQ(calls(without(variable, {program, built("loader_plugin.so"), "countPlatforms"})), three)
            << variable;
    }
    EXPECT_EQ(calls({program, "deep:" + built("loader_plugin.so"), "countPlatforms"}), three);
    EXPECT_EQ(calls({program, built("driver_plugin.so"), "countPlatforms"}), three);
    // Each library has its own number of platforms.
    EXPECT_THAT(calls({program, driver, "clGetPlatformIDs", OPENCL_LOADER, "clGetPlatformIDs"}), SizeIs(6));
}

TEST_F(OpenCl, HidesTheProfilingThatItAdds) {
    const Recording it = compare(scenario("profiling"));
    EXPECT_THAT(it.run.out, HasSubstr("profiling -7\nhas time 0"));
    EXPECT_THAT(it.events(EventKind::Kernel), SizeIs(10));
    EXPECT_EQ(it.untimed(EventKind::Kernel), 0);
    EXPECT_THAT(it.tracks(TrackKind::Stream), SizeIs(10));
}

TEST_F(OpenCl, HidesItsReferences) {
    const Recording it = compare(scenario("references"));
    EXPECT_THAT(it.run.out, HasSubstr("gone 1"));
    EXPECT_THAT(it.events(EventKind::Kernel), SizeIs(3));
    EXPECT_EQ(it.untimed(EventKind::Kernel), 0);
    // A device's own clock is known only to within the call that read it.
    const PlacedEvent kernel = it.events(EventKind::Kernel).back();
    const PlacedEvent call = it.trace->callOf(kernel).value();
    EXPECT_GE(kernel.start + (isPocl() ? 0 : call.end - call.start),
              it.calls("clSetUserEventStatus").back().start);
}

TEST_F(OpenCl, RecordsCallsInCallbacks) {
    const Recording it = compare(scenario("callbacks"));
    EXPECT_THAT(it.run.out, HasSubstr("all ran 1"));
    EXPECT_THAT(it.calls("clGetEventInfo"), SizeIs(2));
    ASSERT_THAT(it.calls("clGetProgramInfo"), SizeIs(1));
    EXPECT_GE(it.calls("clBuildProgram").back().end, it.calls("clGetProgramInfo")[0].end);
}

TEST_F(OpenCl, KeepsItsOwnErrorsFromTheProgramsCallback) {
    if (!isPocl()) GTEST_SKIP() << "It needs a loader with layers.";
    const Recording it = compare(scenario("error-callback"), oddDriver("complains"), {"--dump"});
    EXPECT_EQ(it.run.out, "refused\nread -59\n");
    EXPECT_EQ(it.trace->dumpCount(), 1);
}

TEST_F(OpenCl, KeepsTheTimesOfWorkThatWasWaitedForBeforeAKill) {
    for (const char* way : {"finish", "read", "event", "poll", "other queue", "callback"}) {
        const Recording it = record(scenario("killed", way), {}, {}, kKilled);
        EXPECT_THAT(it.events(EventKind::Kernel), SizeIs(100)) << way;
        EXPECT_EQ(it.untimed(EventKind::Kernel), 0) << way;
    }
}

TEST_F(OpenCl, TimesArriveWhileTheProgramNeverWaits) {
    auto run =
        std::async([&] { return record(scenario("unattended", m_scratch / "seen"), {}, {}, kKilled); });
    std::size_t seen = 0;
    while (seen < 100 && run.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
        try {
            seen = Recording{{}, openTrace(output() + ".partial")}.events(EventKind::Kernel).size();
        } catch (const Error&) {
            continue;
        }
    }
    m_scratch.write("seen", "");
    EXPECT_EQ(seen, 100);
    EXPECT_EQ(run.get().untimed(EventKind::Kernel), 0);
}

TEST_F(OpenCl, TimesWorkThatOvertakesWorkThatNeverRuns) {
    if (!isPocl()) GTEST_SKIP() << "A driver is free to run such a queue in order.";
    const Recording it = record(scenario("out-of-order"));
    ASSERT_THAT(it.events(EventKind::Kernel), SizeIs(21));
    for (const Event& kernel : it.events(EventKind::Kernel))
        EXPECT_EQ(kernel.has(EventFlags::Untimed), it.name(kernel) == "twice");
}

TEST_F(OpenCl, MarksACommandThatFails) {
    const std::vector<PlacedEvent> kernels = compare(scenario("failed-command")).events(EventKind::Kernel);
    ASSERT_THAT(kernels, SizeIs(2));
    EXPECT_EQ(kernels[0].flags, EventFlags::None);
    EXPECT_EQ(kernels[1].flags, EventFlags::Failed | EventFlags::Untimed);
}

TEST_F(OpenCl, AgreesWithTheProgramsOwnProfiling) {
    const Recording it = record(scenario("rounds", "50000"));
    EXPECT_EQ(it.untimed(EventKind::Kernel), 0);
    EXPECT_NEAR(kernelTime(it), it.reported("device_ns"), it.reported("device_ns") * 0.001);
    expectTimesInOrder(it, "clFinish");
}

TEST_F(OpenCl, CalibratesOtherClocks) {
    if (!isPocl()) GTEST_SKIP() << "It needs a loader with layers.";
    for (const char* oddity : {"own-clock", "no-queued"}) {
        SCOPED_TRACE(oddity);
        const Recording it = record(scenario("rounds", "60000"), oddDriver(oddity));
        EXPECT_THAT(it.events(EventKind::Kernel), SizeIs(48));
        EXPECT_EQ(it.untimed(EventKind::Kernel), 0);
        EXPECT_NEAR(kernelTime(it), it.reported("device_ns"), it.reported("device_ns") * 0.01);
        expectTimesInOrder(it, "clFinish");
    }
}

TEST_F(OpenCl, KeepsWorkWithImpossibleTimesAsUntimed) {
    if (!isPocl()) GTEST_SKIP() << "It needs a loader with layers.";
    const Recording it = record(scenario("rounds"), oddDriver("lies"));
    ASSERT_THAT(it.events(EventKind::Kernel), SizeIs(48));
    for (const Event& kernel : it.events(EventKind::Kernel))
        EXPECT_EQ(kernel.has(EventFlags::Untimed), it.name(kernel) == "add");
    expectTimesInOrder(it, "clFinish");
}

TEST_F(OpenCl, ListsWorkWithTimingOff) {
    const Recording it = compare(scenario("commands"), {}, {"--timing", "off"});
    EXPECT_THAT(deviceWork(it), SizeIs(12));
    for (const Event& work : deviceWork(it)) EXPECT_TRUE(work.has(EventFlags::Untimed));
    EXPECT_EQ(it.trace->info().timing, TimingSource::Off);
}

TEST_F(OpenCl, HidesProfilingAlsoWhilePaused) {
    const Recording it = compare(scenario("profiling"), {}, {"--paused"});
    EXPECT_THAT(it.callNames(), IsEmpty());
    EXPECT_THAT(deviceWork(it), IsEmpty());
}

TEST_F(OpenCl, TellsDevicesApartWhileThreadsShareQueues) {
    if (!isPocl()) GTEST_SKIP() << "It needs two devices.";
    const Recording it = compare(scenario("threads", "1"), {"POCL_DEVICES=pthread pthread"});
    std::vector<std::int64_t> ordinals;
    for (const TrackId stream : it.tracks(TrackKind::Stream)) {
        EXPECT_THAT(it.events(EventKind::Kernel, stream), SizeIs(5000));
        ordinals.push_back(it.trace->track(it.trace->ancestor(stream, TrackKind::Device).value()).number);
    }
    EXPECT_THAT(ordinals, testing::UnorderedElementsAre(0, 1));
    EXPECT_EQ(it.untimed(EventKind::Kernel), 0);
}

Strings kernelsWithValues(const Recording& recording, const PlacedEvent& call) {
    Strings kernels;
    for (std::uint64_t number = 0; number < recording.trace->launchCount(); ++number) {
        const Launch launch = recording.trace->launch(number);
        if (recording.trace->callOf(launch).value().id != call.id) continue;
        kernels.push_back(recording.name(recording.trace->kernelEventOf(launch).value()) + ' ' +
                          recording.arguments(number).at(1) + " x" + std::to_string(launch.grid.x));
    }
    return kernels;
}

TEST_F(OpenCl, ListsTheKernelsOfCommandBuffersInBothForms) {
    if (!isPocl()) GTEST_SKIP() << "The program needs command buffers.";
    for (const bool isNew : {false, true}) {
        SCOPED_TRACE(isNew);
        const Recording it = compare(scenario("command-buffer", isNew ? "new" : "early"),
                                     isNew ? oddDriver("new-buffers") : Strings{});
        EXPECT_THAT(it.values(it.calls("clCommandCopyBufferKHR").at(0)),
                    IsSupersetOf({"dst_offset=8", "size=24"}));
        const std::vector<PlacedEvent> runs = it.calls("clEnqueueCommandBufferKHR");
        ASSERT_THAT(runs, SizeIs(2));
        Strings kernels{"twice int value=1 x1", "add int value=2 x1", "twice int value=3 x1",
                        "add int value=4 x1"};
        EXPECT_EQ(kernelsWithValues(it, runs[0]), kernels);
        if (isNew) kernels.back() = "add int value=40 x5";
        EXPECT_EQ(kernelsWithValues(it, runs[1]), kernels);

        EXPECT_EQ(it.untimed(EventKind::Kernel), 8);
        EXPECT_EQ(it.untimed(EventKind::Copy), 2);
        EXPECT_THAT(it.events(EventKind::Command), SizeIs(2));
        EXPECT_EQ(it.untimed(EventKind::Command), 0);
        EXPECT_THAT(it.trace->warnings(), Contains(HasSubstr("command buffer")));
    }
}

TEST_F(OpenCl, FollowsEachPlatformsExtensionsAndDescribesItsDevices) {
    if (!isPocl()) GTEST_SKIP() << "It needs ocl-icd, to load the test's driver.";
    const Recording it = compare(scenario("extensions"), {"OCL_ICD_VENDORS=" + built("paper_driver.so"),
                                                          "OCL_ICD_PLATFORM_SORT=none"});
    Strings results;
    for (const Event& call : it.calls("clTerminateContextKHR")) results.push_back(it.trace->resultText(call));
    EXPECT_THAT(results, ElementsAre("CL_INVALID_CONTEXT", "CL_INVALID_OPERATION"));
    EXPECT_THAT(it.calls("clSumPAPER"), SizeIs(2));
    EXPECT_THAT(it.trace->warnings(), ElementsAre(HasSubstr("clSumPAPER")));

    Strings devices;
    for (const TrackId id : it.tracks(TrackKind::Device)) {
        const Track& device = it.trace->track(id);
        devices.push_back(std::to_string(device.number) + ' ' + device.name + ' ' +
                          device.properties.at("platform") + ' ' +
                          device.properties.at(property::kPciAddress));
        EXPECT_EQ(device.properties.at(property::kDriverVersion), "1.2.3");
    }
    EXPECT_THAT(devices,
                ElementsAre("0 Khronos card Paper A 0001:a2:03.4", "1 NVIDIA card Paper A 0000:5e:02.1",
                            "2 AMD card Paper B 0000:c3:07.0"));
}

TEST_F(OpenCl, TellsAnUnknownExtensionFromAFunctionOfNccl) {
    if (!isPocl()) GTEST_SKIP() << "It needs ocl-icd, to load the test's driver.";
    const std::string driver = built("paper_driver.so");
    const Recording it = compare(scenario("beside-nccl", driver), {"OCL_ICD_VENDORS=" + driver});
    EXPECT_THAT(it.calls("clSumPAPER"), SizeIs(2));
    EXPECT_THAT(it.calls("ncclAllGather"), SizeIs(2));
}

}  // namespace
}  // namespace lanescope::test
