#include "core/lanes/lane_session.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "tests/unit/replay/sample_launch.h"

namespace lanescope::test {
namespace {

using testing::HasSubstr;
using Reason = Stop::Reason;

std::unique_ptr<LaneSession> open(SavedLaunch saved, Dim3 grid, Dim3 block) {
    saved.launch.grid = grid;
    saved.launch.block = block;
    return openLaneSession(std::move(saved));
}

TEST(LaneSession, ReachesAnyWaveOfAHugeLaunch) {
    const auto session = open(sampleLaunch("last", {0}), {4'000'000, 60'000, 1000}, {1024, 1, 1});
    const std::uint64_t count = std::uint64_t{4'000'000} * 60'000 * 1000 * 16;
    ASSERT_EQ(session->shape().waveCount, count);
    session->selectThread(count);
    const WaveInfo wave = session->wave(count);
    EXPECT_EQ(laneTargetId(wave, 63), "AMDGPU Lane 1:1:1:3840000000000000/63 (3999999,59999,999)[1023,0,0]");
    EXPECT_EQ(session->threadAt(wave.group, 0), count - 15);

    while (session->selectedThread() == count) session->resume(Motion::Step);
    EXPECT_EQ(session->selectedThread(), 1);
    EXPECT_EQ(session->wave(count).state, WaveState::Ended);
    EXPECT_EQ(session->nextLiveThread(count), std::nullopt);
    EXPECT_THAT([&] { session->selectThread(count); }, throwsErrorWith("has terminated"));
    EXPECT_THAT([&] { session->selectThread(count + 1); }, throwsErrorWith("Unknown thread"));
}

TEST(LaneSession, NumbersTheWavesOfPartialWorkGroups) {
    SavedLaunch saved = sampleLaunch("last", {0});
    const Dim3 items{37, 11, 9};
    saved.launch.workItems = items;
    const auto session = open(saved, {3, 3, 3}, {16, 4, 4});
    std::uint64_t lanes = 0;
    std::uint64_t lastGroup = 0;
    for (ThreadNumber thread = 1; thread <= session->shape().waveCount; ++thread) {
        const WaveInfo wave = session->wave(thread);
        EXPECT_EQ(session->threadAt(wave.group, wave.indexInGroup), thread);
        const std::uint64_t group = (wave.group.z * 3 + wave.group.y) * 3 + wave.group.x;
        EXPECT_EQ(group, lastGroup + (wave.indexInGroup == 0 && thread > 1 ? 1 : 0));
        lastGroup = group;
        lanes += wave.usedLanes;
    }
    EXPECT_EQ(lanes, items.volume());
}

TEST(LaneSession, RunsEachWaveOnceInWhateverOrderItIsAsked) {
    const auto session = open(sampleLaunch("last", {0}, "bare.co"), {6, 1, 1}, {1, 1, 1});
    for (const ThreadNumber thread : {4, 2, 3}) {
        session->selectThread(thread);
        while (session->selectedThread() == thread) session->resume(Motion::StepInstruction);
    }
    EXPECT_EQ(session->nextLiveThread(2), 5);
    session->addBreakpoint({.function = "last"});
    std::vector<ThreadNumber> hit;
    Stop stop;
    while ((stop = session->resume(Motion::Continue)).reason == Reason::Breakpoint) {
        hit.push_back(session->selectedThread());
    }
    // The step had already stopped thread 5 there.
    EXPECT_THAT(hit, testing::ElementsAre(6, 1));
    EXPECT_EQ(stop.matches, true);
    EXPECT_THAT([&] { session->resume(Motion::Continue); }, throwsErrorWith("not being run"));
}

TEST(LaneSession, HitsABreakpointAtTheFirstInstructionAfterEachRestart) {
    const auto session = open(sampleLaunch("last", {1}, "bare.co"), {2, 1, 1}, {3, 1, 1});
    const Breakpoint breakpoint = session->addBreakpoint({.address = session->wave(1).place.pc});
    for (int run = 0; run < 2; ++run) {
        for (const ThreadNumber thread : {1, 2}) {
            EXPECT_EQ(session->resume(Motion::Continue).hitLanes, 0b111);
            EXPECT_EQ(session->selectedThread(), thread);
        }
        EXPECT_EQ(session->breakpoints().at(0).hits, 2);
        session->restart();
    }
    session->removeBreakpoint(breakpoint.number);
    EXPECT_EQ(session->resume(Motion::Continue).reason, Reason::LaunchEnded);
}

TEST(LaneSession, BreaksInEachCopyOfAnUnrolledLine) {
    for (const std::uint8_t count : {3, 8}) {
        SavedLaunch saved = sampleLaunch("unrolled", Words(count, 7));
        saved.launch.arguments.push_back(std::byte{count});
        const auto session = openLaneSession(saved);
        session->addBreakpoint({.line = sampleLine("UNROLLED")});
        EXPECT_EQ(session->resume(Motion::Continue).reason, Reason::Breakpoint) << +count;
        EXPECT_EQ(session->wave(1).place.location->line, sampleLine("UNROLLED"));
    }
}

TEST(LaneSession, ShowsWhereABranchGoes) {
    const auto session = openLaneSession(sampleLaunch("spin", {0}));
    std::uint64_t branch = 0;
    while (session->wave(1).place.pc > branch) {
        branch = session->wave(1).place.pc;
        session->resume(Motion::StepInstruction);
    }
    const CodePlace target = session->wave(1).place;
    const auto listing = session->disassemble(branch);
    EXPECT_THAT(std::ranges::find(listing, branch, &DisassemblyLine::address)->text,
                testing::EndsWith(fmt::format("# {:#x} <spin+{}>", target.pc, target.offset)));
}

TEST(LaneSession, SaysWhyABreakpointCannotBeSet) {
    const auto session = openLaneSession(sampleLaunch("last", {0}));
    const auto add = [&](const BreakpointRequest& request) {
        return [&] { session->addBreakpoint(request); };
    };
    EXPECT_THAT(add({.function = "absent"}), throwsErrorWith("Function \"absent\" not defined."));
    EXPECT_THAT(add({.function = "last", .file = "other.hip"}), throwsErrorWith("No source file named"));
    EXPECT_EQ(session->locate({.function = "last", .file = "sample.hip"}).size(), 1);
    EXPECT_THAT(add({.file = "other.hip", .line = 1}), throwsErrorWith("No source file named other.hip."));
    EXPECT_THAT(add({.file = "sample.hip", .line = 9999}), throwsErrorWith("No line 9999 in file"));
    EXPECT_THAT(add({.address = session->wave(1).place.pc + 2}), throwsErrorWith("No instruction starts at"));
    EXPECT_THAT([&] { session->removeBreakpoint(1); }, throwsErrorWith("No breakpoint number 1."));
}

TEST(LaneSession, AsksForDebugInformationWhereItNeedsLines) {
    const auto session = openLaneSession(sampleLaunch("last", {0}, "bare.co"));
    EXPECT_FALSE(session->shape().hasLines);
    EXPECT_THAT([&] { session->resume(Motion::Step); }, throwsErrorWith("-g"));
    EXPECT_THAT([&] { session->addBreakpoint({.line = 3}); }, throwsErrorWith("-g"));
}

TEST(LaneSession, MovesAnotherWaveWhenTheSelectedOneSpins) {
    const auto session = open(sampleLaunch("handOver", {42}), {2, 1, 1}, {65, 1, 1});
    const std::uint64_t entry = session->wave(1).place.pc;
    while (session->wave(1).place.location->line != sampleLine("HANDED")) session->resume(Motion::Step);
    EXPECT_EQ(session->selectedThread(), 1);
    EXPECT_EQ(session->wave(3).place.pc, entry);
    EXPECT_EQ(session->resume(Motion::Continue).matches, true);
}

TEST(LaneSession, ReportsAGridBarrierThatCannotOpen) {
    const auto session = open(sampleLaunch("stuck", {0}), {3, 1, 1}, {1, 1, 1});
    const Stop stop = session->resume(Motion::Continue);
    EXPECT_EQ(stop.reason, Reason::Fault);
    EXPECT_THAT(stop.message, HasSubstr("grid-wide barrier"));
    EXPECT_EQ(session->wave(3).state, WaveState::AtBarrier);
}

TEST(LaneSession, CanBeInterruptedAndGoOn) {
    const auto session = openLaneSession(sampleLaunch("spin", {0}));
    std::stop_source source;
    const std::jthread interrupter([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        source.request_stop();
    });
    EXPECT_EQ(session->resume(Motion::Continue, source.get_token()).reason, Reason::Interrupted);
    const std::uint64_t pc = session->wave(1).place.pc;
    EXPECT_EQ(session->resume(Motion::StepInstruction).reason, Reason::Stepped);
    EXPECT_NE(session->wave(1).place.pc, pc);
}

TEST(LaneSession, NeverShowsAFileOfThisMachineAsTheSource) {
    const auto session = openLaneSession(sampleLaunch("last", {0}));
    const std::string file = session->wave(1).place.location->file;
    ASSERT_TRUE(std::filesystem::exists(file));
    EXPECT_TRUE(session->source(file)->lines.empty());
    EXPECT_THAT(session->source(file)->missing, HasSubstr("does not hold"));
}

}  // namespace
}  // namespace lanescope::test
