// What each kind of record becomes in a capture. Every test also runs with a collector that dies after each
// record, and whose successor carries on from the checkpoint.

#include <gmock/gmock.h>

#include "capture/collector/harvester.h"
#include "capture/spool/blob_file.h"
#include "core/analysis/inventory.h"
#include "core/analysis/memory_use.h"
#include "core/analysis/summary.h"
#include "core/lsc/open.h"
#include "core/trace/running_call.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/spool/fake_program.h"

namespace lanescope::spool {
namespace {

using collector::Harvester;
using collector::SpoolFolder;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using Strings = std::vector<std::string>;
using Target = RenameRecord::Target;

ByteView text(std::string_view letters) {
    return std::as_bytes(std::span(letters));
}

template <class... Parts>
Bytes joined(const Parts&... parts) {
    Bytes bytes;
    (encodeInto(bytes, parts), ...);
    return bytes;
}

enum class Collectors : std::uint8_t { One, OneForEachRecord };

class Decoding : public testing::TestWithParam<Collectors> {
protected:
    template <class Record>
    void store(const Record& record, ByteView tail = {}) {
        m_program->store(record, tail);
        if (GetParam() == Collectors::OneForEachRecord) replaceCollector();
    }

    void enter(std::uint32_t depth = 0) { store(CallEntryRecord{1, depth}, joined(std::uint64_t{depth})); }
    void leave(std::uint16_t transfers = 0) { store(CallExitRecord{.transfers = transfers}); }
    template <class Record>
    void call(const Record& work, ByteView tail = {}, std::uint16_t transfers = 0) {
        enter();
        store(work, tail);
        leave(transfers);
    }
    /// It took `duration`, and has just ended.
    void report(ActivityRecord activity, Time duration) {
        activity.end = now();
        activity.start = activity.end - duration;
        store(activity);
    }
    void push(std::string_view name, std::uint64_t depth = 0, std::uint32_t domain = 0) {
        store(MarkerRecord{.id = depth, .domain = domain, .scope = MarkerScope::Nested}, text(name));
    }
    void pop(std::uint64_t depth = 0, std::uint32_t domain = 0) {
        store(MarkerEndRecord{depth, domain, MarkerScope::Nested});
    }
    BlobId blob(std::string_view content) const { return storeBlob(m_spool.path(), text(content)); }

    void flush() {
        while (!m_harvester->read(now() + 1)) {
        }
        m_harvester->flush();
    }

    void replaceCollector() {
        flush();
        m_harvester.reset();
        m_builder.reset();
        const Checkpoint checkpoint = readCheckpoint(m_partial).value();
        m_builder = std::make_unique<TraceBuilder>(m_partial, m_output);
        m_harvester = std::make_unique<Harvester>(*m_builder, m_spool);
        m_harvester->restore(checkpoint.state);
    }

    /// Ends the program, and opens its capture.
    const Trace& finish() {
        m_program.reset();
        m_harvester->finish();
        m_trace = openTrace(m_output);
        EXPECT_FALSE(m_trace->info().losses.contains(collector::kUnreadable));
        return *m_trace;
    }

    /// Track by track.
    std::vector<PlacedEvent> events(EventKind kind) const {
        std::vector<PlacedEvent> found;
        for (std::uint32_t track = 0; track < m_trace->tracks().size(); ++track) {
            m_trace->forEachEvent(TrackId{track}, {}, [&](const PlacedEvent& event) {
                if (event.kind == kind) found.push_back(event);
            });
        }
        return found;
    }
    Strings names(EventKind kind) const {
        Strings found;
        for (const PlacedEvent& event : events(kind)) found.emplace_back(m_trace->text(event.name));
        return found;
    }
    Strings values(const PlacedEvent& event) const {
        Strings found;
        for (const NamedValue& value : m_trace->details(event.id).values)
            found.push_back(value.field.name + '=' + value.text);
        return found;
    }
    std::string content(Blob stored) const { return std::string(asText(m_trace->readBlob(stored))); }
    std::string titleOf(TrackId track) const { return trackTitle(m_trace->track(track)); }

    test::ScratchFolder m_folder;
    std::filesystem::path m_output = m_folder / "out.lsc";
    std::filesystem::path m_partial = m_folder / "out.lsc.partial";
    std::unique_ptr<TraceBuilder> m_builder = std::make_unique<TraceBuilder>(m_output);
    SpoolFolder m_spool = SpoolFolder::create(m_folder.path(), {}, m_partial);
    std::unique_ptr<Harvester> m_harvester = std::make_unique<Harvester>(*m_builder, m_spool);
    std::unique_ptr<FakeProgram> m_program = std::make_unique<FakeProgram>(m_spool.path());
    std::shared_ptr<const Trace> m_trace;
};

INSTANTIATE_TEST_SUITE_P(By, Decoding, testing::Values(Collectors::One, Collectors::OneForEachRecord),
                         [](const auto& run) { return run.index == 0 ? "OneCollector" : "ManyCollectors"; });

TEST_P(Decoding, CallsNestAndThoseThatNeverReturnAreListed) {
    enter();
    enter(1);
    store(LaunchRecord{.ticket = 1, .kernel = 1, .stream = 1});
    leave();
    store(LaunchRecord{.ticket = 2, .kernel = 1, .stream = 1});
    leave();
    enter();
    enter(1);
    const Trace& trace = finish();
    const std::vector<PlacedEvent> calls = events(EventKind::Call);
    ASSERT_EQ(calls.size(), 4U);
    EXPECT_LT(calls[1].end, calls[0].end);
    EXPECT_EQ(trace.callOf(trace.launch(0)).value().id, calls[0].id);
    EXPECT_EQ(trace.callOf(trace.launch(1)).value().id, calls[1].id);
    const std::vector<PlacedEvent> unfinished = listUnfinished(trace, EventKind::Call);
    ASSERT_EQ(unfinished.size(), 2U);
    EXPECT_EQ(unfinished[0].id, calls[2].id);
}

TEST_P(Decoding, AnUnfinishedCaptureNamesALongCallUntilItEnds) {
    constexpr TrackId kThread{3};
    const auto runningASecondLater = [&] {
        m_harvester->read(now() + 1'000'000'000);
        m_harvester->flush();
        m_trace = openTrace(m_partial);
        return runningCallOf(m_trace->track(kThread));
    };
    enter();
    const RunningCall first = runningASecondLater().value();
    EXPECT_EQ(first.name, "launch");
    leave();
    EXPECT_FALSE(runningASecondLater());
    EXPECT_EQ(first.start, events(EventKind::Call).at(0).start);
    enter();
    EXPECT_TRUE(runningASecondLater());
    EXPECT_FALSE(runningCallOf(finish().track(kThread)));
}

TEST_P(Decoding, ARecoveredCallThatHungLastsAsLongAsItWasWatched) {
    m_program->store(CallEntryRecord{1});
    const Time watched = now();
    replaceCollector();
    finish();
    EXPECT_GE(events(EventKind::Call).at(0).end, watched);
}

TEST_P(Decoding, ValuesOfVaryingLengthAreListsNumbersOrBytes) {
    const auto varying = [](const char* name, ValueKind kind) {
        return ParameterDefinition{name, "", {ValueLayout::Place::Text, kind}};
    };
    store(FunctionRecord{
        .id = 2,
        .name = "f",
        .parameters = {varying("sizes", ValueKind::UnsignedList), varying("events", ValueKind::PointerList),
                       varying("word", ValueKind::Signed), varying("odd", ValueKind::Signed)}});
    const std::array<std::uint64_t, 9> words{16, 1024, 2, 8, 0xbeef, 4, 0xffffffff, 3, 0x030201};
    store(CallEntryRecord{2}, bytesOf(words));
    leave();
    finish();
    EXPECT_THAT(values(events(EventKind::Call).at(0)),
                ElementsAre("sizes=[1024, 2]", "events=[0xbeef]", "word=-1", "odd=01 02 03"));
}

TEST_P(Decoding, ALaunchKeepsItsWholeGeometry) {
    const WorkRange wide{{std::uint64_t{1} << 40, 3, 1}, {5, 6, 0}, 2};
    call(LaunchRecord{.ticket = 1,
                      .kernel = 1,
                      .stream = 1,
                      .grid = {69, 1, 1},
                      .flags = LaunchRecord::GridInWorkItems,
                      .dimensions = 1});
    call(LaunchRecord{.ticket = 2,
                      .kernel = 1,
                      .stream = 1,
                      .block = {1024, 2, 1},
                      .flags = LaunchRecord::Wide | LaunchRecord::Clustered},
         joined(wide, Dim3{2, 1, 1}, 'x'));
    call(LaunchRecord{.ticket = 3, .kernel = 1, .stream = 1, .grid = {4, 1, 1}, .block = {64, 1, 1}});
    const Trace& trace = finish();

    EXPECT_EQ(trace.launch(0).range, (WorkRange{{69, 1, 1}, {}, 1}));
    EXPECT_EQ(trace.launch(0).grid, Dim3{});
    const Launch large = trace.launch(1);
    EXPECT_EQ(large.range, wide);
    EXPECT_EQ(large.workItems, (Dim3{UINT32_MAX, 3, 1}));
    EXPECT_EQ(large.grid, (Dim3{1U << 30, 2, 1}));
    EXPECT_EQ(large.cluster, (Dim3{2, 1, 1}));
    EXPECT_EQ(asText(large.arguments), "x");
    const Launch plain = trace.launch(2);
    EXPECT_TRUE(!plain.range && !plain.workItems && plain.cluster == Dim3{} && plain.arguments.empty());
}

TEST_P(Decoding, HandlesMatchExactlyAndBringTheirParents) {
    const ImageLayout layout{0x10f1, 0x10b5, 0x10d2, 4, 8, 2, 1, 1, 32};
    store(AllocationRecord{0x1000, 4096, MemoryKind::Buffer});
    store(AllocationRecord{
        .address = 0x1100, .size = 64, .kind = MemoryKind::SubBuffer, .parent = 0x1000, .offset = 128});
    store(AllocationRecord{0x1200, 64, MemoryKind::Image}, bytesOf(layout));
    store(AllocationRecord{.address = 0x9000, .size = 256, .kind = MemoryKind::Svm, .device = 0});
    const auto launchWith = [&](Ticket ticket, std::uint64_t word) {
        call(LaunchRecord{.ticket = ticket, .kernel = 1, .stream = 1}, bytesOf(word));
    };
    launchWith(1, 0x1100);
    launchWith(2, 0x1008);
    launchWith(3, 0x1200);
    launchWith(4, 0x9010);
    store(ReleaseRecord{0x1100, 1});
    store(ReleaseRecord{0x1000, 1});
    launchWith(5, 0x1100);
    store(AllocationRecord{0x1000, 100, MemoryKind::Buffer});
    const Trace& trace = finish();

    EXPECT_THAT(trace.launch(0).allocations,
                ElementsAre(Allocation{0x1100, 64, MemoryKind::SubBuffer, 2, "", 0x1000, 128},
                            Allocation{0x1000, 4096, MemoryKind::Buffer, 1}));
    EXPECT_THAT(trace.launch(1).allocations, IsEmpty());
    EXPECT_EQ(trace.launch(2).allocations.at(0).image, layout);
    EXPECT_EQ(trace.launch(3).allocations.at(0).device, 0);
    EXPECT_THAT(trace.launch(4).allocations, IsEmpty());
    EXPECT_EQ(measureMemoryUse(trace), (MemoryUse{5, 4096 + 64 + 256, 3, 64 + 256 + 100}));
}

TEST_P(Decoding, ProgramsAreKeptWhetherOrNotTheyBuild) {
    const BlobId source = blob("kernel void k() {}");
    ProgramRecord program{.id = 7, .origin = ProgramOrigin::Source, .source = source};
    store(program);
    store(ProgramRecord{
        .id = 8, .step = BuildStep::Link, .status = -17, .source = BlobId{12345}, .inputs = {7}});
    program.options = "-DX";
    program.headers = {{"a.h", "/include/a.h", blob("#define A")}};
    program.builds = {{1, "cpu", blob("warning"), blob("binary")}};
    store(program);
    store(KernelRecord{.id = 2, .mangledName = "k", .api = Api::OpenCl, .hasParameters = true, .program = 7});
    call(LaunchRecord{.ticket = 1, .kernel = 2, .stream = 1});
    const Trace& trace = finish();

    ASSERT_EQ(trace.programs().size(), 2U);
    const Kernel& kernel = trace.kernel(trace.launch(0).kernel);
    EXPECT_EQ(kernel.parameters, std::vector<KernelParameter>());
    const Program* built = trace.program(kernel.program);
    ASSERT_NE(built, nullptr);
    EXPECT_EQ(content(built->source), "kernel void k() {}");
    EXPECT_EQ(built->options, "-DX");
    EXPECT_EQ(content(built->headers.at(0).text), "#define A");
    EXPECT_EQ(content(built->builds.at(0).binary), "binary");
    const Program& failed = trace.programs()[1];
    EXPECT_EQ(failed.status, -17);
    EXPECT_THAT(failed.inputs, ElementsAre(kernel.program));
    EXPECT_THAT(failed.problem, testing::HasSubstr("missing"));
    EXPECT_THAT(trace.warnings(), IsEmpty());
}

TEST_P(Decoding, CodeThatComesLateReachesOnlyItsOwnKernel) {
    KernelRecord kernel{.id = 2, .mangledName = "add", .api = Api::Cuda, .mayBeUpdated = true};
    store(kernel);
    call(LaunchRecord{.ticket = 1, .kernel = 2, .stream = 1});
    kernel.id = 3;
    store(kernel);
    call(LaunchRecord{.ticket = 2, .kernel = 3, .stream = 1});
    kernel.codeObject = blob("cubin");
    store(kernel);
    const Trace& trace = finish();
    EXPECT_EQ(trace.kernel(trace.launch(0).kernel).codeObject, CodeObjectId::None);
    const CodeObject* code = trace.codeObject(trace.kernel(trace.launch(1).kernel).codeObject);
    ASSERT_NE(code, nullptr);
    EXPECT_EQ(content(code->image), "cubin");
    EXPECT_THAT(trace.warnings(), IsEmpty());
}

TEST_P(Decoding, ALaunchNamesItsCallStack) {
    store(ModuleRecord{1, "/no/such/program"});
    store(StackRecord{4, {{0x1234, 1}}});
    call(LaunchRecord{.ticket = 1, .kernel = 1, .stream = 1, .stack = 4});
    const Trace& trace = finish();
    EXPECT_EQ(toText(trace.callStack(trace.launch(0).stack).frames.at(0)), "/no/such/program+0x1234");
}

TEST_P(Decoding, CommandsHaveNamesQueueTimesAndErrors) {
    store(EnumerationRecord{1, "errors", {-5}, {"OUT_OF_RESOURCES"}});
    store(FunctionRecord{.id = 1, .name = "enqueue", .results = 1});
    call(TransferRecord{.ticket = 1, .bytes = 64, .stream = 1, .kind = EventKind::Command}, text("Map"), 1);
    call(TransferRecord{.ticket = 2, .stream = 1, .kind = EventKind::Command}, {}, 1);
    const Time end = now();
    store(ActivityRecord{
        .ticket = 1, .start = end - 100, .end = end, .queued = end - 600, .submitted = end - 300});
    store(ActivityRecord{.ticket = 2, .start = end + 2, .end = end + 1, .queued = end, .error = -5});
    const Trace& trace = finish();

    ASSERT_THAT(names(EventKind::Command), ElementsAre("enqueue", "Map"));
    const PlacedEvent failed = events(EventKind::Command)[0];
    EXPECT_EQ(failed.flags, EventFlags::Failed | EventFlags::Untimed);
    EXPECT_EQ(trace.resultText(failed), "OUT_OF_RESOURCES");
    const PlacedEvent map = events(EventKind::Command)[1];
    EXPECT_THAT(values(map),
                ElementsAre("queued=500 ns before the start", "submitted=200 ns before the start"));
    EXPECT_EQ(map.bytes, 64U);
    EXPECT_EQ(trace.workOf(trace.callOf(map).value()).size(), 1U);
    const Summary summary = summarize(trace);
    EXPECT_EQ(std::tuple(summary.commands, summary.copies, summary.untimed, summary.busyNs),
              std::tuple(2, 0, 1, 100));
}

TEST_P(Decoding, OnlyTheDeviceMayKnowTheStream) {
    store(StreamRecord{.id = 2, .ordinal = 7, .api = Api::Cuda});
    call(LaunchRecord{.ticket = 1, .kernel = 1});
    report({.ticket = 1, .kind = EventKind::Kernel, .stream = 2}, 10);
    report({.ticket = 99, .kind = EventKind::Kernel, .stream = 2, .kernel = 1}, 10);
    const Trace& trace = finish();
    EXPECT_EQ(titleOf(trace.launch(0).stream), "Stream 7");
    EXPECT_EQ(trace.eventCount(trace.launch(0).stream), 2U);
    EXPECT_THAT(names(EventKind::Kernel), ElementsAre("k()", "k()"));
}

TEST_P(Decoding, TimingIsOffForOneApiAlone) {
    store(TimingRecord{TimingSource::Off, Api::OpenCl});
    call(LaunchRecord{.ticket = 1, .kernel = 1, .stream = 1});
    report({.ticket = 1, .kind = EventKind::Kernel}, 10);
    const Trace& trace = finish();
    EXPECT_EQ(trace.kernelEventOf(trace.launch(0)).value().duration(), 10);
    EXPECT_EQ(trace.info().timing, TimingSource::Activity);
}

TEST_P(Decoding, AGraphsKernelsMatchByNodeInAnyOrder) {
    using Content = GraphNodeRecord::Content;
    const auto setKernel = [&](std::uint64_t node, char argument) {
        store(GraphNodeRecord{5, node, Content::Launch}, joined(LaunchRecord{.kernel = 1}, argument));
    };
    setKernel(30, 'a');
    setKernel(10, 'b');
    setKernel(20, 'c');
    store(GraphNodeRecord{5, 40, Content::Transfer},
          joined(TransferRecord{.bytes = 8, .kind = EventKind::Fill}));
    call(GraphLaunchRecord{.ticket = 1, .graph = 5, .stream = 1});
    setKernel(30, 'd');
    store(GraphNodeRecord{5, 10, Content::Disable});
    call(GraphLaunchRecord{.ticket = 2, .graph = 5, .stream = 1});
    store(GraphReleaseRecord{5});
    call(GraphLaunchRecord{.ticket = 3, .graph = 5, .stream = 1});
    for (const auto& [ticket, node] : {std::pair{2U, 20}, {1, 20}, {1, 10}, {2, 30}, {1, 30}})
        report({.ticket = ticket, .kind = EventKind::Kernel, .node = static_cast<std::uint64_t>(node)},
               node + ticket);
    report({.ticket = 1, .kind = EventKind::Fill, .node = 40}, 5);
    const Trace& trace = finish();

    Strings launches;
    for (std::uint64_t number = 0; number < trace.launchCount(); ++number) {
        const Launch launch = trace.launch(number);
        launches.push_back(std::string(asText(launch.arguments)) +
                           std::to_string(trace.kernelEventOf(launch).value().duration()));
    }
    EXPECT_THAT(launches, ElementsAre("a31", "b11", "c21", "d32", "c22"));
    const Summary summary = summarize(trace);
    EXPECT_EQ(std::tuple(summary.kernels, summary.fills, summary.untimed), std::tuple(5, 2, 1));
}

TEST_P(Decoding, AGraphMayBeTimedOnlyAsAWhole) {
    store(GraphNodeRecord{5, 1, GraphNodeRecord::Content::Launch}, joined(LaunchRecord{.kernel = 1}));
    call(GraphLaunchRecord{.ticket = 1, .graph = 5, .stream = 1, .timedAsWhole = 1}, text("Command buffer"),
         1);
    report({.ticket = 1}, 70);
    const Trace& trace = finish();
    EXPECT_TRUE(trace.kernelEventOf(trace.launch(0)).value().has(EventFlags::Untimed));
    EXPECT_THAT(names(EventKind::Command), ElementsAre("Command buffer"));
    EXPECT_EQ(trace.totals().busy, 70);
}

TEST_P(Decoding, DevicesOfEachApiCountApartAndNamesComeAtAnyTime) {
    store(RenameRecord{Target::Stream, 0xa0, "early"});
    store(RenameRecord{Target::Thread, static_cast<std::uint64_t>(::gettid()), "worker"});
    store(StreamRecord{.id = 2, .ordinal = 1, .handle = 0xa0, .api = Api::Cuda});
    store(StreamRecord{.id = 3, .ordinal = 2, .handle = 0xb0, .api = Api::Cuda});
    store(DeviceRecord{Api::Cuda, 0, "H100", "0000:03:00.0", "580"});
    store(DeviceRecord{Api::Cuda, 1, "H200"});
    store(RenameRecord{Target::Stream, 0xb0, "late"});
    call(LaunchRecord{.ticket = 1, .kernel = 1, .stream = 2});
    call(LaunchRecord{.ticket = 2, .kernel = 1, .stream = 3});
    store(PropertyRecord{PropertyRecord::Kind::Version, "CUDA", "13.0"});
    store(PropertyRecord{PropertyRecord::Kind::Variable, "CUDA_VISIBLE_DEVICES", "1,0"});
    const Trace& trace = finish();

    Strings devices;
    for (const DeviceFacts& device : listDevices(trace))
        devices.push_back(device.api + ' ' + titleOf(device.track) + device.pciAddress +
                          (device.used ? " used" : ""));
    EXPECT_THAT(devices,
                ElementsAre("HIP Device 0", "CUDA Device 0: H1000000:03:00.0 used", "CUDA Device 1: H200"));
    EXPECT_EQ(titleOf(trace.launch(0).stream), "Stream 1: early");
    EXPECT_EQ(titleOf(trace.launch(1).stream), "Stream 2: late");
    EXPECT_EQ(trace.track(events(EventKind::Call).at(0).id.track).name, "worker");
    EXPECT_THAT(listProcesses(trace).at(0).versions, ElementsAre(Pair("CUDA", "13.0")));
    EXPECT_THAT(listProcesses(trace).at(0).variables, ElementsAre(Pair("CUDA_VISIBLE_DEVICES", "1,0")));
}

TEST_P(Decoding, MarkersNestByDomainAndStayOpenAtTheEnd) {
    store(RenameRecord{.target = Target::MarkerCategory, .number = 3, .name = "io"});
    push("outer");
    push("library", 0, 1);
    push("inner", 1);
    store(MarkerRecord{.id = 9, .scope = MarkerScope::Free}, text("free"));
    pop(1);
    pop(0, 1);
    pop(5);
    store(MarkerRecord{0, std::bit_cast<std::uint64_t>(0.5), 0, 3, 0xff00ff00, MarkerScope::Instant,
                       MarkerRecord::Payload::Real},
          text("mark"));
    store(MarkerEndRecord{.id = 9, .scope = MarkerScope::Free});
    store(RenameRecord{Target::MarkerDomain, 1, "NCCL"});
    const Trace& trace = finish();

    ASSERT_THAT(names(EventKind::Marker), ElementsAre("outer", "inner", "mark", "library", "free"));
    const std::vector<PlacedEvent> markers = events(EventKind::Marker);
    EXPECT_EQ(markers[1].row, 1);
    EXPECT_THAT(values(markers[2]), ElementsAre("category=io", "payload=0.5", "color=0xff00ff00"));
    EXPECT_EQ(titleOf(markers[3].id.track), "Markers: NCCL");
    EXPECT_EQ(trace.ancestor(markers[4].id.track, TrackKind::Thread), std::nullopt);
    ASSERT_EQ(listUnfinished(trace, EventKind::Marker).size(), 1U);
    EXPECT_EQ(markers[0].flags, EventFlags::NeverReturned);
    EXPECT_THAT(trace.warnings(), IsEmpty());
}

TEST_P(Decoding, EverNewMarkersAreNamedByTheirPattern) {
    constexpr int kCount = 10'000;
    for (int step = 0; step < kCount; ++step)
        m_program->store(MarkerRecord{}, text("step " + std::to_string(step)));
    push("step 7");
    pop();
    const Trace& trace = finish();
    const Summary summary = summarize(trace);
    EXPECT_EQ(summary.markers, kCount + 1U);
    EXPECT_LT(summary.byMarker.size(), 9000U);
    EXPECT_EQ(names(EventKind::Marker).back(), "step 7");
    EXPECT_EQ(names(EventKind::Marker).at(kCount - 1), "step #");
    EXPECT_THAT(values(events(EventKind::Marker).at(kCount - 1)), ElementsAre("message=step 9999"));
}

TEST_P(Decoding, APauseIsStoredAndHidesOnlyWhatLiesWithinIt) {
    store(PauseRecord{1});
    push("straddles");
    push("within", 1);
    pop(1);
    report({.ticket = 50, .kind = EventKind::Kernel}, 1);
    const Time resumed = now();
    store(PauseRecord{0, resumed});
    pop();
    call(LaunchRecord{.ticket = 1, .kernel = 1, .stream = 1});
    const Time paused = now();
    store(PauseRecord{1, paused});
    store(PauseRecord{1});
    report({.ticket = 1, .kind = EventKind::Kernel}, 1);
    flush();
    EXPECT_EQ(openTrace(m_partial)->pausedSince(TrackId{0}), paused);
    const Trace& trace = finish();

    EXPECT_THAT(names(EventKind::Marker), ElementsAre("straddles"));
    EXPECT_EQ(summarize(trace).kernels, 1U);
    EXPECT_EQ(summarize(trace).untimed, 0U);
    const std::vector<PauseSpan> pauses = listPauses(trace, 10);
    ASSERT_EQ(pauses.size(), 2U);
    EXPECT_EQ(pauses[0].end, resumed);
    EXPECT_EQ(pauses[1].start, paused);
    EXPECT_GT(pauses[1].end, paused);
    EXPECT_GT(trace.totals().span.begin, pauses[0].start);
}

TEST_P(Decoding, WhatIsLeftOutOrLostIsNamed) {
    store(FunctionRecord{.id = 1, .name = "launch", .excluded = true});
    store(ExclusionRecord{{"getDevice", "launch"}});
    store(ExcludedCallsRecord{1, 40});
    call(LaunchRecord{.ticket = 1, .kernel = 1, .stream = 1});
    store(LossRecord{"dropped by the driver", 3});
    const Trace& trace = finish();
    EXPECT_THAT(trace.info().excluded, ElementsAre(Pair("getDevice", std::nullopt), Pair("launch", 41U)));
    EXPECT_THAT(trace.info().losses, ElementsAre(Pair("dropped by the driver", 3U)));
    EXPECT_THAT(events(EventKind::Call), IsEmpty());
    EXPECT_EQ(trace.launchCount(), 1U);
}

TEST_P(Decoding, TheCaptureHoldsTheCheckpointIfTheSpoolCannot) {
    for (const char* name : {"/checkpoint-1", "/checkpoint-2"})
        std::filesystem::create_directory(m_spool.path() + name);
    enter();
    replaceCollector();
    leave();
    finish();
    EXPECT_EQ(events(EventKind::Call).at(0).flags, EventFlags::None);
}

}  // namespace
}  // namespace lanescope::spool
