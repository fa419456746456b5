#include "tests/unit/trace/sample_capture.h"

#include <gtest/gtest.h>
#include <xxhash.h>

#include <array>

#include "core/analysis/summary.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/paths.h"
#include "tests/unit/trace/random_capture.h"

namespace lanescope::test {
namespace {

constexpr std::string_view kSource = R"(#include <hip/hip_runtime.h>

__global__ void scale(float* values, float factor, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] *= factor;
}
)";
constexpr std::uint64_t kImageHash = 0x1c386a59f62c5d62;
constexpr std::uint64_t kLoadAddress = 0x7e0000000000;
constexpr std::string_view kKernelName = "scale(float*, float, int)";

constexpr TrackId kProcess{0};
constexpr TrackId kThread{1};
constexpr TrackId kDevice{2};
constexpr TrackId kStream{3};
constexpr TrackId kMarkers{4};
constexpr int kMarkerPairs = 18;

const CaptureInfo kInfo{.command = {"./scale", "--count", "69"},
                        .host = "example",
                        .startedAt = 1'700'000'000'000'000'000,
                        .emulatedArch = "gfx90a",
                        .timing = TimingSource::Activity,
                        .ending = {Ending::Kind::Signal, 9},
                        .losses = {{"dropped by a full spool", 3}},
                        .warnings = {"This capture is generated, and its times are invented."},
                        .properties = {{"runtime", "HIP 5.2"}}};

const std::vector<Track> kTracks{{TrackKind::Process, {}, 412, "scale", {{"rank", "0"}}},
                                 {TrackKind::Thread, kProcess, 413, "main"},
                                 {TrackKind::Device, kProcess, 0, "gfx90a"},
                                 {TrackKind::Stream, kDevice, 0},
                                 {TrackKind::Other, kProcess, -1, "Märkers"}};

/// Larger than a chunk.
const Allocation kBuffer{0x7f0000000000, 300'000, MemoryKind::Device, 1};
const std::vector<AllocationLifetime> kAllocations{
    {kBuffer, kProcess, 1100, 9000},
    {{0x7e0000004000, 4, MemoryKind::Global, 0, "counter"}, kProcess, 1200, {}}};

struct SampleEvent {
    TrackId track;
    std::string_view name;
    Event event;
};

constexpr SignatureId kEveryKind{1};
const std::vector<SampleEvent> kEvents{
    {kThread, "everyKind", {1000, 1100, 1, 0, {}, kEveryKind, 0, 2, EventKind::Call, {}, EventFlags::Failed}},
    {kThread, "hipMemcpy", {1300, 1900, 2, 0, {}, {}, 0, 0, EventKind::Call}},
    {kThread, "hipLaunchKernel", {2000, 2100, 3, 0, {}, {}, 0, 0, EventKind::Call}},
    {kThread, "hipGraphLaunch", {2200, 2300, 4, 0, {}, {}, 0, 0, EventKind::Call}},
    {kThread,
     "hipDeviceSynchronize",
     {2400, 9000, 5, 0, {}, {}, 0, 0, EventKind::Call, {}, EventFlags::NeverReturned}},
    {kStream, "Copy", {1400, 1800, 2, 276, {}, {}, 0, 0, EventKind::Copy, CopyDirection::HostToDevice}},
    {kStream, "Fill", {2250, 2250, 4, 64, {}, {}, 0, 0, EventKind::Fill, {}, EventFlags::Untimed}},
    {kStream, kKernelName, {3000, 4000, 3, 0, {}, {}, 0, 0, EventKind::Kernel, {}, EventFlags::Disturbed}},
    {kStream, kKernelName, {3500, 4200, 4, 0, {}, {}, 1, 0, EventKind::Kernel}}};

const std::vector<Field> kFields{{"size", "size_t", ValueKind::Unsigned},
                                 {"offset", "int", ValueKind::Signed},
                                 {"ms", "float*", ValueKind::Real, {}, true},
                                 {"enable", "bool", ValueKind::Bool},
                                 {"stream", "hipStream_t", ValueKind::Pointer},
                                 {"status", "hipError_t", ValueKind::Enum, EnumId{1}},
                                 {"flags", "unsigned", ValueKind::Flags, EnumId{2}},
                                 {"name", "const char*", ValueKind::Text},
                                 {"uuid", "", ValueKind::Binary},
                                 {"grid", "dim3", ValueKind::Dim3},
                                 {"ptr", "void**", ValueKind::Pointer, {}, true}};

template <typename Range>
Bytes bytesOf(const Range& range) {
    const ByteView bytes = std::as_bytes(std::span(range));
    return {bytes.begin(), bytes.end()};
}

Bytes bufferTimes(float factor) {
    std::vector<float> values(kBuffer.size / sizeof(float));
    for (int i = 0; i < 69; ++i) values[i] = static_cast<float>(i) * factor;
    return bytesOf(values);
}

std::vector<Launch> launches() {
    // The buffer, 2.5f and 69.
    const Bytes arguments = bytesOf(std::array<std::uint64_t, 2>{kBuffer.address, 0x45'40200000});
    return {
        {2000, 3, 0, KernelId{1}, kStream, {1, 1, 1}, {128, 1, 1}, {}, 0, false, arguments, "", {kBuffer}},
        {2200,
         4,
         1,
         KernelId{1},
         kStream,
         {2, 3, 4},
         {8, 4, 2},
         Dim3{15, 12, 8},
         512,
         true,
         {},
         "The graph does not give them."}};
}

void addEvents(TraceBuilder& builder) {
    const EnumId status = builder.addEnumeration(
        {"hipError_t", {{0, "hipSuccess"}, {2, "hipErrorOutOfMemory"}, {-1, "negative"}}});
    builder.addEnumeration({"flags", {{1, "Portable"}, {2, "Mapped"}}});
    builder.addSignature({kFields, status});
    const Bytes grid = bytesOf(std::array<std::uint32_t, 3>{16, 8, 1});
    const std::vector<Value> values{Value::number(UINT64_MAX),
                                    Value::number(-5),
                                    Value::real(0.25),
                                    Value::number(1),
                                    Value::number(0xbeef),
                                    Value::number(-1),
                                    Value::number(11),
                                    Value::text("<b>é"),
                                    Value::text({"\0\xff", 2}),
                                    Value::data(grid),
                                    {}};
    for (auto [track, name, event] : kEvents) {
        event.name = builder.intern(name);
        builder.addEvent(track, event,
                         std::span(values).first(event.signature == kEveryKind ? values.size() : 0));
    }
    // So many blocks overlap that the file gets a sorted copy of them.
    for (Time i = 0; i < kMarkerPairs; ++i) {
        for (const Time start : {1000 + 10 * i, 5000 + 10 * i})
            builder.addEvent(kMarkers,
                             {start, start + 5, 0, 0, builder.intern("step"), {}, 0, 0, EventKind::Marker});
        builder.flush(bytesOf(std::string_view("state")));
    }
}

void expectEvents(const Trace& trace) {
    std::map<TrackId, std::uint64_t> positions;
    for (auto [track, name, expected] : kEvents) {
        const Event event = trace.event({track, positions[track]++}).value();
        EXPECT_EQ(trace.text(event.name), name);
        expected.name = event.name;
        EXPECT_EQ(event, expected) << name;
    }
    EXPECT_EQ(trace.eventCount(), kEvents.size() + 2 * kMarkerPairs);
    EXPECT_EQ(trace.rowCount(kStream), 2U);
    EXPECT_EQ(trace.event({kStream, 3}).value().row, 1);

    const std::vector<PlacedEvent> markers = eventsOf(trace, kMarkers);
    for (Time i = 0; i < 2 * kMarkerPairs; ++i)
        EXPECT_EQ(markers.at(i).start, 1000 + i / kMarkerPairs * 4000 + i % kMarkerPairs * 10);
    // This comes from a stored summary.
    const DrawItem fold{1000, 1175, 18, 90, 5, 0, markers[0].name, EventKind::Marker};
    EXPECT_EQ(trace.drawList(kMarkers, {0, 4096}, 1), std::vector{fold});

    const EventDetails details = trace.details({kThread, 0});
    std::vector<Field> fields;
    std::vector<std::string> texts;
    for (const NamedValue& value : details.values) {
        fields.push_back(value.field);
        texts.push_back(value.text);
    }
    EXPECT_EQ(fields, kFields);
    EXPECT_EQ(texts,
              (std::vector<std::string>{"18446744073709551615", "-5", "0.25", "true", "0xbeef", "negative",
                                        "Portable | Mapped | 0x8", "<b>é", "00 ff", "16 × 8 × 1", ""}));
    EXPECT_EQ(details.result, "hipErrorOutOfMemory");
}

void expectLaunches(const Trace& trace) {
    ASSERT_EQ(trace.launchCount(), 2U);
    EXPECT_EQ((std::vector{trace.launch(0), trace.launch(1)}), launches());
    EXPECT_EQ(trace.kernelEventOf(trace.launch(1)).value().start, 3500);
    EXPECT_EQ(trace.callOf(trace.launch(1)).value().start, 2200);
    EXPECT_EQ(trace.kernel(KernelId{1}), (Kernel{"_Z5scalePffi", std::string(kKernelName), CodeObjectId{1}}));

    const CodeObject* code = trace.codeObject(CodeObjectId{1});
    ASSERT_NE(code, nullptr);
    const Bytes image = trace.readBlob(code->image);
    EXPECT_EQ(XXH3_64bits(image.data(), image.size()), kImageHash);
    EXPECT_EQ(code->loadAddress, kLoadAddress);
    EXPECT_EQ(code->process, kProcess);
    EXPECT_EQ(trace.readBlob(trace.sourceFiles().at("/src/scale.hip")), bytesOf(kSource));

    EXPECT_EQ(trace.dumpCount(), 2U);
    const Dump dump = trace.dumpOf(trace.launch(0)).value();
    ASSERT_EQ(dump.regions.size(), 1U);
    EXPECT_EQ(dump.regions[0].allocation, kBuffer);
    EXPECT_TRUE(trace.readBlob(dump.regions[0].before) == bufferTimes(1));
    EXPECT_TRUE(trace.readBlob(dump.regions[0].after.value()) == bufferTimes(2.5));
    EXPECT_EQ(trace.dumpOf(trace.launch(1)), (Dump{4, 1, {}, "It ran in a graph."}));
}

void expectSummary(const Summary& summary) {
    EXPECT_EQ(summary.kernels, 2U);
    EXPECT_EQ(summary.kernelNs, 1700);
    EXPECT_EQ(summary.copies, 1U);
    EXPECT_EQ(summary.copyNs, 400);
    EXPECT_EQ(summary.copiedBytes, 276U);
    EXPECT_EQ(summary.fills, 1U);
    EXPECT_EQ(summary.apiCalls, 5U);
    EXPECT_EQ(summary.failedCalls, 1U);
    EXPECT_EQ(summary.processes, 1U);
    EXPECT_EQ(summary.busyNs, 1600);
    EXPECT_EQ(summary.spanNs, 8000);
    EXPECT_EQ(summary.lost, 3U);
    EXPECT_EQ(summary.untimed, 1U);
    EXPECT_EQ(summary.ended, "signal 9");
    EXPECT_EQ(summary.calls.at("hipMemcpy"), 1U);
    EXPECT_EQ(summary.warnings.back(), "Lost: 3 records dropped by a full spool.");
}

}  // namespace

void writeSample(const std::filesystem::path& path, ByteView image) {
    TraceBuilder builder(path);
    for (const Track& track : kTracks) builder.addTrack({track.kind, track.parent});
    const CodeObjectId code = builder.addCodeObject({builder.addBlob(image), kLoadAddress, kProcess});
    builder.addKernel({"_Z5scalePffi", std::string(kKernelName), code});
    builder.addSourceFile("/src/scale.hip", builder.addBlob(bytesOf(kSource)));
    for (const Launch& launch : launches()) builder.addLaunch(launch);
    Dump dump{3, 0, {{kBuffer, builder.addBlob(bufferTimes(1))}}};
    builder.addDump(dump);

    addEvents(builder);

    dump.regions[0].after = builder.addBlob(bufferTimes(2.5));
    builder.addDump(dump);
    builder.addDump({4, 1, {}, "It ran in a graph."});
    for (const AllocationLifetime& lifetime : kAllocations) builder.addAllocation(lifetime);
    for (std::uint32_t id = 0; id < kTracks.size(); ++id) builder.updateTrack(TrackId{id}, kTracks[id]);
    builder.info() = kInfo;
    builder.finish();
}

void expectSample(const Trace& trace) {
    EXPECT_EQ(trace.info(), kInfo);
    EXPECT_EQ(std::vector(trace.tracks().begin(), trace.tracks().end()), kTracks);
    EXPECT_EQ(trace.ancestor(kStream, TrackKind::Process), kProcess);
    std::vector<AllocationLifetime> allocations;
    trace.forEachAllocation([&](const AllocationLifetime& lifetime) { allocations.push_back(lifetime); });
    EXPECT_EQ(allocations, kAllocations);
    expectEvents(trace);
    expectLaunches(trace);
    expectSummary(summarize(trace));
}

std::string fixtureBytes() {
    const Bytes bytes = readFile(sourcePath(kFormat1Fixture));
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

}  // namespace lanescope::test
