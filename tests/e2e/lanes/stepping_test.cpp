#include <algorithm>
#include <map>

#include "core/lanes/lane_session.h"
#include "tests/e2e/lanes/recording_test.h"
#include "tests/support/marked_line.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Reason = Stop::Reason;

std::uint32_t line(const std::string& mark) {
    return markedLine("tests/e2e/lanes/lane_kernels.hip", mark);
}

class Stepping : public RecordingTest {
protected:
    /// Opens the kernel's launch in an unoptimised and in an optimised build, in turn.
    void forEachBuild(const std::string& kernel, const std::function<void()>& test) {
        for (const char* build : {"lanes_o0", "lanes_o3"}) {
            SCOPED_TRACE(build);
            m_session = openLaneSession(record(build, kernel), 0);
            test();
        }
    }

    WaveInfo selected() const { return m_session->wave(m_session->selectedThread()); }
    std::uint32_t lineOf(ThreadNumber thread) const {
        return m_session->wave(thread).place.location.value().line;
    }

    /// A letter for each lane of the selected wave: A for active, I for inactive, U for unused.
    std::string states() const {
        std::string letters;
        for (const LaneInfo& lane : selected().lanes) letters += "AIUR"[static_cast<int>(lane.state)];
        return letters;
    }

    void stepTo(const std::string& mark) {
        const ThreadNumber thread = m_session->selectedThread();
        while (lineOf(thread) != line(mark)) m_session->resume(Motion::Step);
        EXPECT_EQ(m_session->selectedThread(), thread);
    }

    void expectToEndAsRecorded() {
        const Stop stop = m_session->resume(Motion::Continue);
        EXPECT_EQ(stop.reason, Reason::LaunchEnded);
        EXPECT_EQ(stop.matches, true) << stop.message;
    }

    std::unique_ptr<LaneSession> m_session;
};
INSTANTIATE_FOR_HIP_RUNTIMES(Stepping);

// The second wave has the work-items 64 to 68, of which only 66 is a multiple of 3.
const std::string kUnused(59, 'U');

TEST_P(Stepping, ShowsTheLanesOfEachBranchAtBreakpoints) {
    forEachBuild("diverge", [&] {
        ASSERT_EQ(m_session->shape().waveCount, 2);
        for (const char* mark : {"THEN", "ELSE", "JOINED"}) m_session->addBreakpoint({.line = line(mark)});
        std::map<ThreadNumber, std::map<std::uint32_t, std::string>> seen;
        for (int hit = 0; hit < 6; ++hit) {
            ASSERT_EQ(m_session->resume(Motion::Continue).reason, Reason::Breakpoint);
            seen[selected().thread][lineOf(selected().thread)] = states();
            EXPECT_EQ(states().at(m_session->selectedLane()), 'A');
        }
        for (std::size_t lane = 0; lane < 64; ++lane) {
            EXPECT_EQ(seen[1][line("THEN")].at(lane), lane % 3 == 0 ? 'A' : 'I');
            EXPECT_EQ(seen[1][line("ELSE")].at(lane), lane % 3 == 0 ? 'I' : 'A');
        }
        EXPECT_THAT(seen[2],
                    ElementsAre(Pair(line("THEN"), "IIAII" + kUnused), Pair(line("ELSE"), "AAIAA" + kUnused),
                                Pair(line("JOINED"), "AAAAA" + kUnused)));
        expectToEndAsRecorded();
    });
}

TEST_P(Stepping, WalksOneWaveThroughBothBranches) {
    forEachBuild("diverge", [&] {
        const std::uint64_t entry = selected().place.pc;
        m_session->selectThread(2);
        EXPECT_EQ(selected().usedLanes, 5);
        EXPECT_EQ(selected().lanes[4].workItem, (Dim3{68, 0, 0}));
        EXPECT_ANY_THROW(m_session->selectLane(5));
        const auto registers = m_session->registers(2);
        EXPECT_THAT(std::ranges::find(registers, "exec", &Register::name)->values, ElementsAre(0b11111));
        EXPECT_EQ(std::ranges::find(registers, "v0", &Register::name)->values.at(4), 68);

        stepTo("CONDITION");
        std::map<std::uint32_t, std::string> seen;
        for (int step = 0; step < 3; ++step) {
            EXPECT_EQ(m_session->resume(Motion::Step).reason, Reason::Stepped);
            seen[lineOf(2)] = states();
        }
        EXPECT_THAT(seen,
                    ElementsAre(Pair(line("THEN"), "IIAII" + kUnused), Pair(line("ELSE"), "AAIAA" + kUnused),
                                Pair(line("JOINED"), "AAAAA" + kUnused)));
        EXPECT_EQ(m_session->wave(1).place.pc, entry);
        expectToEndAsRecorded();
    });
}

TEST_P(Stepping, FollowsTheDisassemblyAndShowsTheSavedSource) {
    forEachBuild("diverge", [&] {
        const CodePlace start = selected().place;
        EXPECT_EQ(start.function, "diverge");
        EXPECT_THAT(m_session->source(start.location->file)->lines.at(line("THEN") - 1),
                    HasSubstr("in[item] + 7"));
        const auto listing = m_session->disassemble(start.pc);
        EXPECT_EQ(listing.back().text, "s_endpgm");
        for (std::size_t i = 1; i <= 3; ++i) {
            m_session->resume(Motion::StepInstruction);
            EXPECT_EQ(selected().place.pc, listing.at(i).address);
        }
    });
}

TEST_P(Stepping, BringsOtherWavesOnlyAsFarAsTheBarrier) {
    forEachBuild("reverse", [&] {
        m_session->selectThread(2);
        stepTo("CALLEE");
        EXPECT_EQ(selected().place.function, "twice");
        stepTo("BARRIER");
        EXPECT_LE(lineOf(1), line("STORE"));
        m_session->resume(Motion::Step);
        EXPECT_EQ(lineOf(2), line("LOAD"));
        EXPECT_EQ(lineOf(1), line("BARRIER"));
        EXPECT_EQ(m_session->wave(3).place.pc, m_session->wave(1).place.pc);
        expectToEndAsRecorded();

        // Memory is as it was, and the waves that the first one waits for hit the breakpoint too.
        m_session->restart();
        m_session->addBreakpoint({.file = "lane_kernels.hip", .line = line("BARRIER")});
        for (const ThreadNumber thread : {1, 2, 3}) {
            EXPECT_EQ(m_session->resume(Motion::Continue).reason, Reason::Breakpoint);
            EXPECT_EQ(m_session->selectedThread(), thread);
        }
        expectToEndAsRecorded();
    });
}

TEST_P(Stepping, StartsTheWorkGroupsThatAWaveWaitsFor) {
    forEachBuild("relay", [&] {
        const std::uint64_t entry = selected().place.pc;
        m_session->selectThread(3);
        stepTo("PASSED");
        EXPECT_EQ(m_session->nextLiveThread(1), 3);
        EXPECT_EQ(m_session->wave(4).place.pc, entry);
        expectToEndAsRecorded();
    });
    forEachBuild("gather", [&] {
        m_session->selectThread(4);
        stepTo("GATHERED");
        expectToEndAsRecorded();
    });
}

TEST_P(Stepping, StopsInTheLaneThatFaults) {
    forEachBuild("stray", [&] {
        const Stop stop = m_session->resume(Motion::Continue);
        EXPECT_EQ(stop.signal, "SIGSEGV, Segmentation fault");
        EXPECT_THAT(stop.message, HasSubstr("argument 'out'"));
        EXPECT_EQ(laneTargetId(selected(), m_session->selectedLane()),
                  "AMDGPU Lane 1:1:1:2/2 (0,0,0)[66,0,0]");
        EXPECT_EQ(selected().state, WaveState::Faulted);
        EXPECT_EQ(lineOf(2), line("STRAY"));
        EXPECT_ANY_THROW(m_session->resume(Motion::StepInstruction));
    });
}

TEST_P(Stepping, PrintsOnTheWayToAFailedAssertion) {
    forEachBuild("assert", [&] {
        m_session->addBreakpoint({.line = line("ASSERT")});
        EXPECT_EQ(m_session->resume(Motion::Continue).output,
                  "lane 0 of speak:  1.50%\nlane 1 of speak:  1.50%\n");
        const Stop stop = m_session->resume(Motion::Continue);
        EXPECT_EQ(stop.signal, "SIGABRT, Aborted");
        EXPECT_THAT(stop.output, HasSubstr("out[0] == 0"));
        EXPECT_EQ(selected().place.function, "speak");
        EXPECT_EQ(lineOf(1), line("ASSERT"));
    });
}

}  // namespace
}  // namespace lanescope::test
