// What format 1 gained for OpenCL, CUDA, markers and pauses. tests/fixtures/format-1-additions.lsc holds what
// write() writes. The fixture never changes, so neither may what is expected of it.

#include <gmock/gmock.h>

#include "core/analysis/inventory.h"
#include "core/analysis/memory_use.h"
#include "core/analysis/summary.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;

constexpr TrackId kProcess{0};
constexpr TrackId kThread{1};
constexpr TrackId kQueue{3};
constexpr TrackId kMarkers{4};

const std::vector<Track> kTracks{
    {TrackKind::Process, {}, 412, "blur", {{"version PoCL", "3.1"}, {"variable POCL_DEVICES", "pthread"}}},
    {TrackKind::Thread, kProcess, 413, "main"},
    {TrackKind::Device,
     kProcess,
     0,
     "cpu",
     {{"api", "OpenCL"}, {"pci address", "0000:03:00.0"}, {"driver version", "3.1"}}},
    {TrackKind::Stream, TrackId{2}, 1},
    {TrackKind::Markers, kThread, 1, "filters"}};

const decltype(CaptureInfo::excluded) kExcluded{{"clRetainEvent", 12}, {"cudaGetDevice", std::nullopt}};

const Kernel kKernel{.mangledName = "blur",
                     .name = "blur",
                     .api = Api::OpenCl,
                     .parameters = {{{"in", "image2d_t", "read_only", ParameterKind::Image, 0, 8},
                                     {"out", "float*", "restrict", ParameterKind::Global, 8, 8}}},
                     .resources = {.registers = 32, .privateBytes = 0, .maxGroupSize = 256},
                     .program = ProgramId{1}};
const Kernel kKernelWithoutParameters{.mangledName = "_Z4idlev",
                                      .name = "idle()",
                                      .api = Api::Cuda,
                                      .parameters = std::vector<KernelParameter>()};

const CallStack kStack{{{"/lib/libOpenCL.so.1", 0x10, "clEnqueueNDRangeKernel"},
                        {"/bin/blur", 0x1a2b, "main", "/src/blur.c", 42}},
                       1};

const std::vector<Allocation> kMemory{
    {.address = 0x5000, .size = 4096, .kind = MemoryKind::Buffer, .ordinal = 1, .device = 0},
    {.address = 0x5100,
     .size = 256,
     .kind = MemoryKind::SubBuffer,
     .ordinal = 2,
     .parent = 0x5000,
     .offset = 128},
    {.address = 0x5200,
     .size = 64,
     .kind = MemoryKind::Image,
     .ordinal = 3,
     .image = {0x10f1, 0x10b5, 0x10d2, 4, 8, 2, 1, 1, 32}}};

Launch launch() {
    const std::array<std::uint64_t, 2> handles{0x5200, 0x5100};
    const ByteView arguments = std::as_bytes(std::span(handles));
    return {.callTime = 2000,
            .correlation = 1,
            .kernel = KernelId{1},
            .stream = kQueue,
            .workItems = Dim3{UINT32_MAX, 2, 1},
            .arguments = {arguments.begin(), arguments.end()},
            .allocations = kMemory,
            .range = WorkRange{{std::uint64_t{1} << 33, 2, 1}, {7, 8, 0}, 2},
            .cluster = {2, 1, 1},
            .stack = StackId{1}};
}

/// `store` gives the blob of a text.
std::vector<Program> programs(const std::function<Blob(std::string_view)>& store) {
    return {{.process = kProcess,
             .handle = 0x4000,
             .origin = ProgramOrigin::Source,
             .step = BuildStep::Build,
             .options = "-DRADIUS=3",
             .source = store("source"),
             .headers = {{"taps.h", "/src/taps.h", store("header")}},
             .builds = {{0, "cpu", store("log"), store("binary")}}},
            {.origin = ProgramOrigin::Linked,
             .step = BuildStep::Link,
             .status = -17,
             .intermediate = store("intermediate"),
             .inputs = {ProgramId{1}},
             .problem = "The driver gave no log."}};
}

void writeEvents(TraceBuilder& builder) {
    const std::array<std::uint64_t, 2> numbers{1024, 2};
    const Value list = Value::data(std::as_bytes(std::span(numbers)));
    const SignatureId lists = builder.addSignature(
        {{{"sizes", "", ValueKind::UnsignedList}, {"events", "", ValueKind::PointerList}}});
    const SignatureId times = builder.addSignature({{{"queued", "", ValueKind::Timestamp}}});
    const auto add = [&](TrackId track, std::string_view name, Event event,
                         const std::vector<Value>& values = {}) {
        event.name = builder.intern(name);
        builder.addEvent(track, event, values);
    };
    add(kProcess, "Recording off", {.start = 500, .end = 1500, .kind = EventKind::Pause});
    add(kThread, "clEnqueueNDRangeKernel",
        {.start = 2000, .end = 2100, .correlation = 1, .signature = lists, .kind = EventKind::Call},
        {list, list});
    add(kQueue, "blur",
        {.start = 2500, .end = 3000, .correlation = 1, .signature = times, .kind = EventKind::Kernel},
        {Value::number(2050)});
    add(kQueue, "Map", {.start = 3000, .end = 3100, .kind = EventKind::Command});
    add(kMarkers, "frame",
        {.start = 1900, .end = 4000, .kind = EventKind::Marker, .flags = EventFlags::NeverReturned});
}

void write(const std::filesystem::path& path) {
    TraceBuilder builder(path);
    builder.info().excluded = kExcluded;
    builder.info().warnings = {"This capture is generated, and its times are invented."};
    for (const Track& track : kTracks) builder.addTrack(track);
    for (const Program& program :
         programs([&](std::string_view text) { return builder.addBlob(std::as_bytes(std::span(text))); }))
        builder.updateProgram(builder.addProgram({}), program);
    builder.updateKernel(builder.addDistinctKernel({.name = kKernel.name}), kKernel);
    builder.addKernel(kKernelWithoutParameters);
    builder.addCallStack(kStack);
    builder.addLaunch(launch());
    builder.addAllocation({kMemory[0], kProcess, 1000, 3500});
    builder.addAllocation({kMemory[1], kProcess, 1100, 3400});
    builder.addAllocation({kMemory[2], kProcess, 1200});
    writeEvents(builder);
    builder.finish();
}

void expectPrograms(const Trace& trace) {
    ASSERT_EQ(trace.programs().size(), 2U);
    const Program& built = trace.programs()[0];
    std::map<std::string, Blob, std::less<>> blobs;
    for (const Blob blob : {built.source, built.headers.at(0).text, built.builds.at(0).log,
                            built.builds.at(0).binary, trace.programs()[1].intermediate})
        blobs[std::string(asText(trace.readBlob(blob)))] = blob;
    EXPECT_THAT(trace.programs(), testing::ElementsAreArray(programs(
                                      [&](std::string_view text) { return blobs.at(std::string(text)); })));
    EXPECT_EQ(trace.program(ProgramId{3}), nullptr);
}

void expectEvents(const Trace& trace) {
    const std::vector<NamedValue> lists = trace.details({kThread, 0}).values;
    EXPECT_EQ(lists.at(0).text + lists.at(1).text, "[1024, 2][0x400, 0x2]");
    EXPECT_EQ(trace.details({kQueue, 0}).values.at(0).text, "450 ns before the start");
    const Summary summary = summarize(trace);
    EXPECT_EQ(std::tuple(summary.commands, summary.markers, summary.pauses), std::tuple(1, 1, 1));
    EXPECT_EQ(std::tuple(summary.pausedNs, summary.busyNs, summary.spanNs), std::tuple(1000, 600, 2100));
    EXPECT_EQ(listUnfinished(trace, EventKind::Marker).size(), 1U);
    EXPECT_EQ(listPauses(trace, 5).at(0).end, 1500);
}

void expectAll(const std::filesystem::path& path) {
    const auto trace = openTrace(path);
    EXPECT_EQ(trace->warnings(), trace->info().warnings);
    EXPECT_EQ(trace->info().excluded, kExcluded);
    EXPECT_THAT(trace->tracks(), testing::ElementsAreArray(kTracks));
    EXPECT_EQ(trace->kernel(KernelId{1}), kKernel);
    EXPECT_EQ(trace->kernel(KernelId{2}), kKernelWithoutParameters);
    EXPECT_EQ(trace->launch(0), launch());
    EXPECT_EQ(trace->callStack(StackId{1}), kStack);
    EXPECT_EQ(trace->allocationCount(), 3U);
    EXPECT_EQ(trace->allocation(1), (AllocationLifetime{kMemory[1], kProcess, 1100, 3400}));
    EXPECT_EQ(measureMemoryUse(*trace), (MemoryUse{3, 4160, 1, 64}));
    EXPECT_EQ(listDevices(*trace).at(0).pciAddress, "0000:03:00.0");
    EXPECT_THAT(listProcesses(*trace).at(0).versions, ElementsAre(testing::Pair("PoCL", "3.1")));
    expectPrograms(*trace);
    expectEvents(*trace);
}

TEST(Additions, TheFixtureOpensWithAllThatItHolds) {
    expectAll(sourcePath("tests/fixtures/format-1-additions.lsc"));
}

TEST(Additions, WhatIsWrittenTodayReadsBack) {
    const ScratchFolder folder;
    write(folder / "new.lsc");
    expectAll(folder / "new.lsc");
}

}  // namespace
}  // namespace lanescope::test
