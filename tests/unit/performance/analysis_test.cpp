#include <random>

#include "core/analysis/range_summary.h"
#include "core/analysis/search.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/performance/counters.h"
#include "core/performance/name_meanings.h"
#include "tests/support/paths.h"
#include "tests/unit/performance/made_run.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Causes = std::map<std::string_view, Time>;

Causes causesOf(const Trace& trace, TimeRange range = {}) {
    const IdleTime idle = analyze(trace, range).devices.at(0).idle;
    Causes causes;
    for (std::size_t i = 0; i < kIdleCauseCount; ++i) {
        if (idle.causes[i].total > 0)
            causes[toText(static_cast<IdleCause>(i))] = idle.causes[i].total / kMicro;
    }
    return causes;
}

std::vector<std::string_view> adviceOf(MadeRun& run) {
    std::vector<std::string_view> kinds;
    for (const Advice& advice : analyze(*run.finish()).advice) kinds.push_back(toText(advice.kind));
    return kinds;
}

/// Random work of all classes on two streams, with ranges on the host. The tests count it nanosecond by
/// nanosecond.
class RandomRun : public testing::TestWithParam<unsigned> {
protected:
    static constexpr Time kLength = 6000;
    struct Piece {
        Time called, start, end;
        std::size_t workClass;
    };
    struct Range {
        std::string name;
        Time start, end;
    };

    RandomRun() {
        auto below = [random = std::mt19937(GetParam())](Time limit) mutable {
            return static_cast<Time>(random() % limit);
        };
        MadeRun run;
        run.add(run.thread, EventKind::Other, "all", 0, kLength);
        for (Time called = below(200); called < kLength - 800; called += 1 + below(90)) {
            const Time start = called + below(120);
            const Piece piece =
                m_work.emplace_back(called, start, start + below(below(6) == 0 ? 400 : 40), below(4));
            constexpr std::array kKinds{EventKind::Kernel, EventKind::Kernel, EventKind::Copy,
                                        EventKind::Command};
            run.call(below(5) == 0 ? "hipMemcpy" : "hipLaunchKernel", called, called + 1);
            run.work(piece.workClass == 1 ? "ncclDevKernel_AllReduce" : "work",
                     {.start = start, .end = piece.end, .kind = kKinds[piece.workClass]},
                     below(2) == 0 ? run.stream : run.otherStream);
        }
        for (int i = 0; i < 30; ++i) {
            const Time start = below(kLength - 900);
            const Range& range = m_ranges.emplace_back(std::string(1, static_cast<char>('a' + below(4))),
                                                       start, start + 2 + below(800));
            run.add(run.markers, EventKind::Marker, range.name, range.start, range.end);
        }
        m_trace = run.finish();
        const Time begin = below(kLength / 2);
        m_asked = {TimeRange{}, TimeRange{begin, begin + 1 + below(kLength / 2)}};
    }

    std::vector<Piece> m_work;
    std::vector<Range> m_ranges;
    std::shared_ptr<const Trace> m_trace;
    std::array<TimeRange, 2> m_asked;
};

TEST_P(RandomRun, TheTimesOfADeviceAreThoseOfEachNanosecond) {
    for (const TimeRange asked : m_asked) {
        const Analysis analysis = analyze(*m_trace, asked);
        DeviceTime counted;
        std::uint64_t deepest = 0;
        for (Time now = analysis.range.begin; now < analysis.range.end; ++now) {
            std::set<std::size_t> running;
            std::uint64_t waiting = 0;
            for (const Piece& piece : m_work) {
                if (piece.start <= now && now < piece.end) running.insert(piece.workClass);
                if (piece.called <= now && now < piece.start) ++waiting;
            }
            deepest = std::max(deepest, waiting);
            for (const std::size_t workClass : running) ++counted.classes[workClass].busy;
            if (running.size() > 1) ++counted.overlap;
            if (running.empty()) continue;
            ++counted.busy;
            ++counted.classes[*running.begin()].exposed;
        }
        const DeviceAnalysis& device = analysis.devices.at(0);
        EXPECT_EQ(device.time.busy, counted.busy);
        EXPECT_EQ(summarizeRange(*m_trace, analysis.range).busy, counted.busy);
        EXPECT_EQ(device.time.overlap, counted.overlap);
        for (std::size_t i = 0; i < kWorkClassCount; ++i) {
            EXPECT_EQ(device.time.classes[i].busy, counted.classes[i].busy) << i;
            EXPECT_EQ(device.time.classes[i].exposed, counted.classes[i].exposed) << i;
        }
        Time idle = 0;
        for (const IdleTime::OfCause& cause : device.idle.causes) idle += cause.total;
        EXPECT_EQ(idle, analysis.range.length() - counted.busy);
        EXPECT_EQ(device.idle.of(IdleCause::Unknown).total, 0);
        EXPECT_EQ(device.latency.maxDepth, deepest);
    }
}

TEST_P(RandomRun, ARangeHasTheWorkThatWasCalledWithinIt) {
    for (const TimeRange asked : m_asked) {
        std::map<std::string, Time> counted;
        Time waited = 0;
        Time inAnyRange = 0;
        for (const Piece& piece : m_work) {
            if (!asked.overlaps(piece.start, piece.end)) continue;
            waited += piece.start - piece.called;
            std::set<std::string> names;
            for (const Range& range : m_ranges) {
                if (range.start <= piece.called && piece.called < range.end) names.insert(range.name);
            }
            for (const std::string& name : names) counted[name] += piece.end - piece.start;
            if (!names.empty()) inAnyRange += piece.end - piece.start;
        }
        const Analysis analysis = analyze(*m_trace, asked);
        for (const RangeTime& range : analysis.ranges) {
            EXPECT_EQ(range.deviceTime, counted[std::string(m_trace->text(range.name))]);
            inAnyRange -= range.ownDeviceTime;
        }
        EXPECT_EQ(inAnyRange, 0);
        EXPECT_EQ(analysis.devices.at(0).latency.inQueue.total, waited);
    }
}

TEST_P(RandomRun, TheDepthCounterIsTheWorkThatWaits) {
    const DerivedCounters counters = deriveCounters(*m_trace);
    ASSERT_EQ(counters.owners.size(), 1);
    EXPECT_GT(counters.samples->eventCount(), m_work.size());
    counters.samples->forEachEvent(TrackId{0}, {}, [&](const Event& sample) {
        const auto waits = [&](const Piece& piece) {
            return piece.called <= sample.start && sample.start < piece.start;
        };
        EXPECT_EQ(sample.sampleValue(), std::ranges::count_if(m_work, waits));
    });
}

TEST_P(RandomRun, ASearchVisitsEachMatchInOrderAndGoesRound) {
    const NameSearch search(*m_trace, "WORK");
    std::vector<NameSearch::Place> due;
    for (std::uint32_t track = 0; track < m_trace->tracks().size(); ++track) {
        m_trace->forEachEvent(TrackId{track}, {}, [&](const PlacedEvent& event) {
            if (m_trace->text(event.name) == "work") due.push_back({event.start, event.id});
        });
    }
    std::ranges::sort(due);
    ASSERT_EQ(search.count(), due.size());
    for (std::size_t i = 0; i < due.size(); ++i) {
        const NameSearch::Place next = due[(i + 1) % due.size()];
        EXPECT_EQ(search.next(*m_trace, due[i], NameSearch::Direction::Forward).value().id, next.id);
        EXPECT_EQ(search.next(*m_trace, next, NameSearch::Direction::Backward).value().id, due[i].id);
    }
    EXPECT_FALSE(NameSearch(*m_trace, "nothing").next(*m_trace, {}, NameSearch::Direction::Forward));
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomRun, testing::Range(1U, 9U));

TEST(Idle, EachPartOfAGapHasItsCause) {
    MadeRun run;
    run.launch(0, 10 * kMicro, 100 * kMicro);
    // The host is 200 µs late.
    run.launch(300 * kMicro, 310 * kMicro, 400 * kMicro);
    // It waits for 80 µs of the kernel and 5 µs more, and then works for 95 µs.
    run.call("hipStreamSynchronize", 320 * kMicro, 405 * kMicro);
    run.launch(500 * kMicro, 510 * kMicro, 600 * kMicro);
    run.call("hipMalloc", 610 * kMicro, 650 * kMicro);
    run.launch(660 * kMicro, 670 * kMicro, 700 * kMicro);
    // These two are queued in good time.
    run.launch(680 * kMicro, 702 * kMicro, 800 * kMicro);
    run.launch(690 * kMicro, 1000 * kMicro, 1100 * kMicro);
    const auto trace = run.finish();
    EXPECT_EQ(causesOf(*trace), (Causes{{"outside", 10},
                                        {"host_late", 200 + 15 + 20},
                                        {"synchronise", 85},
                                        {"allocation", 40},
                                        {"launch_cost", 32},
                                        {"held_back", 200}}));
    // A range within one gap still knows why.
    EXPECT_EQ(causesOf(*trace, {150 * kMicro, 305 * kMicro}),
              (Causes{{"host_late", 150}, {"launch_cost", 5}}));
    const LaunchLatency latency = analyze(*trace).devices.at(0).latency;
    EXPECT_EQ(latency.onIdleDevice.count, 4);
    EXPECT_EQ(latency.onIdleDevice.max, 10 * kMicro);
    EXPECT_EQ(latency.inQueue.max, 310 * kMicro);
}

TEST(Idle, WhatWasNotSeenIsNotBlamedOnTheHost) {
    MadeRun run;
    run.launch(0, 0, 100 * kMicro);
    run.add(run.process, EventKind::Pause, "off", 100 * kMicro, 1000 * kMicro);
    run.launch(1000 * kMicro, 1000 * kMicro, 1100 * kMicro);
    run.add(run.stream, EventKind::Kernel, "untimed", 1150 * kMicro, 1150 * kMicro, EventFlags::Untimed);
    run.launch(1400 * kMicro, 1400 * kMicro, 1500 * kMicro);
    run.add(run.stream, EventKind::Kernel, "uncalled", 1520 * kMicro, 1600 * kMicro);
    run.call("hipLaunchKernel", 1601 * kMicro, 1700 * kMicro);
    run.work("dumped", {.start = 1650 * kMicro,
                        .end = 1700 * kMicro,
                        .kind = EventKind::Kernel,
                        .flags = EventFlags::Disturbed});
    const auto trace = run.finish();
    EXPECT_EQ(causesOf(*trace), (Causes{{"not_recorded", 950}, {"unknown", 320}}));
    const Analysis analysis = analyze(*trace);
    EXPECT_THAT(analysis.advice, IsEmpty());
    for (const char* words :
         {"Recording was off for 900 µs", "no times for 1 piece", "no call for 1 piece", "no markers"})
        EXPECT_THAT(analysis.lacks, Contains(HasSubstr(words)));
}

TEST(Idle, OpenClsBlockingReadIsASynchroniseAndItsPhasesAreKept) {
    MadeRun run;
    const SignatureId phases =
        run.builder.addSignature({{{field_name::kQueued, "", ValueKind::Timestamp},
                                   {field_name::kSubmitted, "", ValueKind::Timestamp}}});
    run.call("clEnqueueReadBuffer", 0, 110 * kMicro);
    run.builder.addEvent(run.stream,
                         {.start = 30 * kMicro,
                          .end = 100 * kMicro,
                          .correlation = 1,
                          .signature = phases,
                          .kind = EventKind::Copy},
                         std::array{Value::number(2 * kMicro), Value::number(9 * kMicro)});
    run.launch(150 * kMicro, 150 * kMicro, 160 * kMicro);
    const auto trace = run.finish();
    EXPECT_EQ(causesOf(*trace), (Causes{{"outside", 30}, {"synchronise", 50}}));
    const LaunchLatency latency = analyze(*trace).devices.at(0).latency;
    EXPECT_THAT((std::array{latency.queued.total, latency.submitted.total, latency.running.total}),
                ElementsAre(7 * kMicro, 21 * kMicro, 70 * kMicro));
}

TEST(Advice, TheDearestFaultLeadsAndAGraphIsNoFault) {
    for (const bool isGraph : {false, true}) {
        MadeRun run;
        Time now = 0;
        for (int step = 0; step < 10; ++step, now += 700 * kMicro) {
            if (isGraph) run.call("hipGraphLaunch", now, now + kMicro);
            for (int i = 0; i < 50; ++i, now += 20 * kMicro) {
                const Event tiny{.start = now + 5 * kMicro,
                                 .end = now + 7 * kMicro,
                                 .part = static_cast<std::uint32_t>(i),
                                 .kind = EventKind::Kernel};
                if (!isGraph) run.call("hipLaunchKernel", now, now + kMicro);
                run.work("tiny", tiny);
            }
            run.launch(now - 19 * kMicro, now - 13 * kMicro, now + 500 * kMicro, "long");
            run.call("hipDeviceSynchronize", now, now + 510 * kMicro);
        }
        const Analysis analysis = analyze(*run.finish());
        ASSERT_EQ(analysis.advice.size(), isGraph ? 1 : 2);
        EXPECT_EQ(analysis.advice.back().kind, Advice::Kind::Synchronise);
        EXPECT_EQ(analysis.advice.back().cost, 9 * (205 * kMicro));
        if (!isGraph) {
            EXPECT_EQ(analysis.advice.front().cost, 10 * 49 * (17 * kMicro));
        }
    }
}

TEST(Advice, ALoopOfTinyLaunchesIsFoundBehindALongCompilation) {
    MadeRun run;
    run.launch(0, 0, kMicro, "set up");
    for (Time i = 0; i < 1000; ++i)
        run.launch(i * 5 * kMicro, 500 * kMilli + i * 1800, 500 * kMilli + i * 1800 + 300);
    EXPECT_THAT(adviceOf(run), ElementsAre("tiny-launches"));
}

TEST(Advice, SettingUpOnceIsNoFault) {
    MadeRun run;
    Time now = 0;
    for (int buffer = 0; buffer < 6; ++buffer, now += 2 * kMilli) {
        run.call("hipMalloc", now, now + kMilli);
        run.call("hipMemcpy", now + kMilli, now + 2 * kMilli);
        run.work("Memcpy HtoD (Pageable -> Device)", {.start = now + kMilli,
                                                      .end = now + 2 * kMilli,
                                                      .bytes = 1 << 24,
                                                      .kind = EventKind::Copy,
                                                      .direction = CopyDirection::HostToDevice});
    }
    for (Time step = 0; step < 20; ++step)
        run.launch(now + step * 5 * kMicro, now + kMicro + step * kMilli, now + (step + 1) * kMilli);
    run.call("hipDeviceSynchronize", now + kMilli, now + 21 * kMilli);
    EXPECT_THAT(adviceOf(run), IsEmpty());
}

TEST(Advice, ALateHostIsNamedByWhatItDid) {
    MadeRun run;
    run.add(run.markers, EventKind::Marker, "epoch", 0, 100 * kMilli);
    run.launch(0, 0, kMilli);
    run.add(run.markers, EventKind::Marker, "load batch", 2 * kMilli, 9 * kMilli);
    run.launch(10 * kMilli, 10 * kMilli, 11 * kMilli);
    const Advice advice = analyze(*run.finish()).advice.at(0);
    EXPECT_EQ(advice.cost, 9 * kMilli);
    EXPECT_EQ(advice.example, (TimeRange{kMilli, 10 * kMilli}));
    EXPECT_THAT(advice.evidence, HasSubstr("the host was in load batch."));
}

TEST(Advice, CommunicationCostsOnlyWhereNothingHidesIt) {
    for (const Time hidden : {Time{0}, 4 * kMilli}) {
        MadeRun run;
        run.launch(0, 0, 4 * kMilli + hidden);
        run.work("ncclDevKernel_Generic(ncclDevComm*)",
                 {.start = 4 * kMilli, .end = 8 * kMilli, .part = 1, .kind = EventKind::Kernel},
                 run.otherStream);
        EXPECT_EQ(adviceOf(run), hidden > 0 ? std::vector<std::string_view>()
                                            : std::vector<std::string_view>{"exposed-communication"});
    }
}

TEST(Advice, WorkThatIsHeldBackAgainAndAgain) {
    MadeRun run;
    for (Time step = 0; step < 5; ++step)
        run.launch(step * 5 * kMicro, step * 2 * kMilli, (step * 2 + 1) * kMilli);
    EXPECT_THAT(adviceOf(run), ElementsAre("held-back"));
}

TEST(Occupancy, ARecordedKernelsNeedsAreThoseOfItsCodeObject) {
    MadeRun run;
    const CodeObjectId code =
        run.builder.addCodeObject({run.builder.addBlob(readFile(buildPath("tests/code/pressure.co")))});
    run.launch(0, 0, kMilli, "pressure");
    run.builder.addLaunch({.correlation = 1,
                           .kernel = run.builder.addKernel({"pressure", "pressure", code}),
                           .stream = run.stream,
                           .grid = {1000, 1, 1},
                           .block = {8, 10, 1},
                           .dynamicLds = 1024});
    const Analysis analysis = analyze(*run.finish());
    const KernelShape& shape = analysis.shapes.at(0);
    // Sixteen waves share four SIMDs of 512 registers.
    EXPECT_EQ(shape.needs.registers, 128);
    EXPECT_GE(shape.needs.spills, 200 - 128);
    EXPECT_EQ(shape.needs.lds, 1024);
    EXPECT_EQ(shape.occupancy.value().waves, 16);
    EXPECT_EQ(shape.occupancy.value().limit, Occupancy::Limit::Registers);
    EXPECT_EQ(shape.idleLanes, 48.0 / 128);
    ASSERT_EQ(analysis.advice.size(), 2);
    EXPECT_EQ(analysis.advice[0].kind, Advice::Kind::PartialWaves);
    EXPECT_EQ(analysis.advice[1].kind, Advice::Kind::Spills);
}

TEST(Occupancy, EachLimitIsThatOfTheVendorsTables) {
    using enum Occupancy::Limit;
    struct Case {
        const char* architecture;
        KernelNeeds needs;
        std::uint32_t waves;
        Occupancy::Limit limit;
    };
    for (const Case& each : std::vector<Case>{
             {"sm_90", {.groupSize = 256, .registers = 32, .lds = 0}, 64, None},
             {"sm_90", {.groupSize = 256, .registers = 33, .lds = 0}, 48, Registers},
             {"sm_90", {.groupSize = 32, .registers = 16, .lds = 0}, 32, GroupSize},
             {"sm_80", {.groupSize = 128, .registers = 32, .lds = 41 << 10}, 12, Lds},
             {"sm_86", {.groupSize = 1024, .registers = 16, .lds = 0}, 32, GroupSize},
             {"gfx906", {.groupSize = 64, .registers = 25, .lds = 0}, 36, Registers},
             {"gfx906",
              {.groupSize = 64, .registers = 8, .scalarRegisters = 96, .lds = 0},
              32,
              ScalarRegisters},
             {"gfx908",
              {.groupSize = 256, .registers = 64, .accumulationRegisters = 64, .lds = 0},
              16,
              Registers},
             {"gfx942",
              {.groupSize = 256, .registers = 126, .accumulationRegisters = 128, .lds = 0},
              8,
              Registers},
             {"gfx942", {.groupSize = 256, .registers = 32, .lds = 32 << 10}, 8, Lds},
             {"gfx1100", {.groupSize = 128, .registers = 97, .lds = 0}, 48, Registers},
             {"gfx1030", {.groupSize = 64, .registers = 64, .lds = 0, .waveSize = 64}, 32, Registers}}) {
        const Occupancy occupancy =
            occupancyOf(architectureNamed(each.architecture).value(), each.needs).value();
        EXPECT_EQ(std::pair(occupancy.waves, occupancy.limit), std::pair(each.waves, each.limit))
            << each.architecture << ' ' << each.waves;
    }
    EXPECT_TRUE(occupancyOf(*architectureNamed("sm_90"), {.groupSize = 64}).value().isUpperBound);
    EXPECT_FALSE(architectureNamed("sm_990") || architectureNamed("gfx") || architectureNamed("pthread"));
}

TEST(Copies, AreClassedBySizeAndByTheHostMemoryOfTheirCalls) {
    MadeRun run;
    const SignatureId memcpy =
        run.builder.addSignature({{{"dst", "", ValueKind::Pointer}, {"src", "", ValueKind::Pointer}}});
    run.builder.addAllocation({{0x1000, 0x1000, MemoryKind::Host}, run.process});
    Time now = 0;
    for (const auto& [source, bytes, length] :
         {std::tuple(0x1800, 1024, 100), {0x1000, 4095, 400}, {0x1000, 4096, 100}, {0x2000, 1024, 512}}) {
        run.builder.addEvent(run.thread,
                             {.start = now,
                              .end = now,
                              .correlation = ++run.correlation,
                              .name = run.builder.intern("hipMemcpy"),
                              .signature = memcpy,
                              .kind = EventKind::Call},
                             std::array{Value::number(0x9000), Value::number(source)});
        run.work("copy", {.start = now,
                          .end = now + length,
                          .bytes = static_cast<std::uint64_t>(bytes),
                          .kind = EventKind::Copy,
                          .direction = CopyDirection::HostToDevice});
        now += 1000;
    }
    std::vector<std::tuple<HostMemory, std::uint64_t, std::uint64_t, double>> classes;
    for (const CopyClass& copies : analyze(*run.finish()).copies)
        classes.emplace_back(copies.hostMemory, copies.leastBytes, copies.count,
                             std::round(copies.rate() / 1e6));
    EXPECT_THAT(classes, ElementsAre(std::tuple(HostMemory::Pageable, 1024, 1, 2000),
                                     std::tuple(HostMemory::Pinned, 1024, 2, 10238),
                                     std::tuple(HostMemory::Pinned, 4096, 1, 40960)));
}

TEST(Memory, ThePeakIsOfWhatWasHeldAtOnceInTheRange) {
    MadeRun run;
    run.launch(0, 0, 1000 * kMicro);
    const auto allocate = [&](const Allocation& memory, Time start, std::optional<Time> end) {
        run.builder.addAllocation({memory, run.process, start, end});
    };
    allocate({.size = 100, .kind = MemoryKind::Device, .device = 0}, 10, 500);
    allocate({.size = 30, .kind = MemoryKind::Device, .device = 0}, 200, std::nullopt);
    allocate({.size = 90, .kind = MemoryKind::Device, .device = 0}, 500, 600);
    allocate({.size = 999, .kind = MemoryKind::Host}, 10, 900);
    allocate({.size = 999, .kind = MemoryKind::Device, .parent = 1, .device = 0}, 10, 900);
    const auto trace = run.finish();
    for (const auto& [range, peak, time] :
         {std::tuple(TimeRange{}, 130, 200), {{500, 700}, 120, 500}, {{800, 900}, 30, 800}}) {
        const std::vector<DeviceMemory> memory = analyze(*trace, range).memory;
        ASSERT_EQ(memory.size(), 1);
        EXPECT_EQ(memory[0].peak, peak);
        EXPECT_EQ(memory[0].peakTime, time);
        EXPECT_EQ(std::ranges::max(memory[0].bytes.values()), peak);
    }
}

TEST(Names, SayWhatCallsAndKernelsAre) {
    for (const char* name : {"cudaStreamSynchronize", "cuCtxSynchronize", "hipEventSynchronize", "clFinish"})
        EXPECT_EQ(roleOfCall(name), CallRole::Synchronise);
    for (const char* name : {"cudaFree", "cuMemAlloc", "hipHostMalloc", "clCreateBuffer"})
        EXPECT_EQ(roleOfCall(name), CallRole::Allocation);
    for (const char* name :
         {"cudaMallocAsync", "cudaGraphAddMemcpyNode", "cuMemGetAllocationGranularity", "hsa_signal_wait"})
        EXPECT_EQ(roleOfCall(name), CallRole::Other);
    for (const char* name : {"ncclKernel_SendRecv", "void vllm::cross_device_reduce_1stage<half>(int)",
                             "(anonymous namespace)::two_shot_all_reduce()"})
        EXPECT_EQ(classOfWork(EventKind::Kernel, name), WorkClass::Communication) << name;
    for (const char* name : {"void reduce_kernel<512, AllReduceOp>(int)", "scale(ncclDataType_t)"})
        EXPECT_EQ(classOfWork(EventKind::Kernel, name), WorkClass::Compute) << name;
}

TEST(Analysis, OfNothingSaysSoAndCanBeCancelled) {
    EXPECT_THAT(analyze(*MadeRun().finish()).lacks, Contains(HasSubstr("no device work")));
    MadeRun run;
    run.launch(0, 0, 1);
    const std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(analyze(*run.finish(), {}, stop.get_token()), Cancelled);
}

TEST(Analysis, TellsHowFarItIs) {
    MadeRun run;
    for (Time at = 0; at < 400 * kMilli; at += 10 * kMicro) run.launch(at, at + kMicro, at + 5 * kMicro);
    const auto trace = run.finish();
    for (const TimeRange range : {TimeRange{}, TimeRange{100 * kMilli, 300 * kMilli}}) {
        std::vector<double> shares{0};
        analyze(*trace, range, {}, [&](double share) { shares.push_back(share); });
        shares.push_back(1);
        for (std::size_t i = 1; i < shares.size(); ++i)
            EXPECT_THAT(shares[i] - shares[i - 1], testing::AllOf(testing::Ge(0), testing::Lt(0.15))) << i;
    }
}

TEST(Analysis, TheMostDistantTimesDoNotOverflow) {
    MadeRun run;
    for (int i = 0; i < 4; ++i) run.launch(kMinTime + 1, kMinTime + 1, kMaxTime - 1);
    const Analysis analysis = analyze(*run.finish());
    EXPECT_EQ(analysis.devices.at(0).time.busy, analysis.range.length());
}

}  // namespace
}  // namespace lanescope::test
