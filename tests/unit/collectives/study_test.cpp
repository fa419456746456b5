#include "core/collectives/replay_plan.h"
#include "core/trace/trace.h"
#include "tests/unit/collectives/job_test.h"

namespace lanescope::test {
namespace {

using namespace collectives;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Time kMicro = 1000;
constexpr Time kMilli = 1'000'000;

class CollectiveTimes : public JobTest {
protected:
    using Call = MadeRank::Call;

    /// In each of ten steps, `late` arrives 3 ms after the others, and the transfer takes 1 ms.
    static void step(MadeRank& made, bool isLate, const std::function<void(TimeRange)>& meanwhile = {}) {
        for (Time start = 10 * kMilli; start <= 100 * kMilli; start += 10 * kMilli) {
            if (isLate && meanwhile) meanwhile({start - kMilli, start + 3 * kMilli - 5 * kMicro});
            made.call({.kernel = TimeRange{start + (isLate ? 3 * kMilli : 0), start + 4 * kMilli}});
        }
    }

    std::vector<std::uint32_t> stragglers() const {
        std::vector<std::uint32_t> found;
        for (const std::uint32_t rank : m_report.study.lateRanks) {
            if (m_report.study.ranks[rank].isStraggler) found.push_back(rank);
        }
        return found;
    }
};

TEST_F(CollectiveTimes, SplitsEachOperationIntoWaitingAndTransfer) {
    const Study& study = run(4, [](MadeRank& made, std::uint32_t rank) { step(made, rank == 2); }).study;
    ASSERT_EQ(study.operations.size(), 10);
    EXPECT_EQ(study.operations[0].transfer(), kMilli);
    EXPECT_EQ(study.operations[0].waiting, 9 * kMilli / 4);
    EXPECT_EQ(study.operations[0].lastRank, 2);
    EXPECT_EQ(std::tuple(study.ranks[0].waiting, study.ranks[0].transfer, study.ranks[0].timesLate),
              std::tuple(30 * kMilli, 10 * kMilli, 0));
    EXPECT_EQ(std::tuple(study.ranks[2].waiting, study.ranks[2].delay, study.ranks[2].timesLate),
              std::tuple(0, 30 * kMilli, 10));
    EXPECT_THAT(stragglers(), ElementsAre(2));

    const Time start = study.operations[0].first;
    EXPECT_EQ(open({start + 15 * kMilli, start + 45 * kMilli}).study.ranks[2].timesLate, 3);
}

TEST_F(CollectiveTimes, SaysWhatALateRankWasDoing) {
    const auto causeWith = [&](const std::function<void(MadeRank&, TimeRange)>& activity) {
        run(2, [&](MadeRank& made, std::uint32_t rank) {
            made.mark("epoch", {0, 200 * kMilli});
            step(made, rank == 1, [&](TimeRange time) { activity(made, time); });
        });
        return toText(m_report.study.ranks[1].causes.at(0));
    };
    EXPECT_EQ(causeWith([](MadeRank& made, TimeRange time) { made.compute("attention", time); }),
              "running attention");
    EXPECT_EQ(causeWith([](MadeRank& made, TimeRange time) { made.mark("load", time); }),
              "on the host, in the range 'load'");
    EXPECT_EQ(causeWith([](MadeRank&, TimeRange) {}), "on the host, in the range 'epoch'");
    EXPECT_EQ(
        causeWith([](MadeRank& made, TimeRange time) { made.compute("ncclDevKernel_AllGather", time); }),
        "in an earlier collective");
    EXPECT_THAT(stragglers(), IsEmpty());
}

TEST_F(CollectiveTimes, NobodyStragglesWhereRanksTakeTurnsOrNobodyWaits) {
    run(2, [](MadeRank& made, std::uint32_t rank) {
        for (Time turn = 1; turn <= 10; ++turn)
            made.call({.kernel = TimeRange{turn * 10 * kMilli + (turn % 2 == rank ? 3 * kMilli : 0),
                                           turn * 10 * kMilli + 4 * kMilli}});
    });
    EXPECT_THAT(stragglers(), IsEmpty());
    run(2, [](MadeRank& made, std::uint32_t rank) {
        for (Time turn = 1; turn <= 10; ++turn) {
            const Time start = turn * 10 * kMilli + rank * 3 * kMilli;
            made.call({.function = "ncclBroadcast", .kernel = TimeRange{start, start + 5 * kMicro}});
        }
    });
    EXPECT_THAT(m_report.study.lateRanks, IsEmpty());
}

TEST_F(CollectiveTimes, GivesTheBandwidthsOfNcclTests) {
    const Study& study =
        run(4, [](MadeRank& made, std::uint32_t rank) {
            Time start = 0;
            const auto next = [&] { return TimeRange{start += 10 * kMilli, start + kMilli}; };
            for (const char* name : {"ncclAllReduce", "ncclAllGather", "ncclReduceScatter", "ncclBroadcast",
                                     "ncclReduce", "ncclAllToAll", "ncclGather"})
                made.call({.function = name, .count = 250'000, .kernel = next()});
            made.group({{.function = "ncclSend", .count = 250'000, .peer = (rank + 1) % 4, .kernel = next()},
                        {.function = "ncclRecv", .count = 250'000, .peer = (rank + 3) % 4}});
        }).study;
    // A megabyte in a millisecond is 1 GB/s.
    std::vector<std::string> rates;
    rates.reserve(study.bandwidth.size());
    for (const BandwidthClass& it : study.bandwidth)
        rates.push_back(fmt::format("{:g} {:g}", it.algorithmRate() / 1e9, it.busRate() / 1e9));
    EXPECT_THAT(rates, ElementsAre("1 1.5", "4 3", "4 3", "1 1", "1 1", "4 3", "4 3", "1 1"));

    // To rank 0: half of the AllReduce, and all of each other operation but the broadcast.
    EXPECT_EQ(study.traffic.at(3, 0), 6.5e6);
    EXPECT_EQ(study.traffic.at(0, 3), 4.5e6);
    EXPECT_EQ(study.traffic.at(0, 0), 0);
}

TEST_F(CollectiveTimes, TheCallsOfAGroupShareItsKernel) {
    const Study& study =
        run(2, [](MadeRank& made, std::uint32_t) {
            made.group({{.count = 250'000, .kernel = TimeRange{kMilli, 5 * kMilli}}, {.count = 750'000}});
        }).study;
    for (const std::uint32_t operation : {0, 1}) {
        const Rates rates = ratesOf(m_report.job, study, operation).value();
        EXPECT_THAT(rates.bytes / rates.seconds, DoubleNear(1e9, 1e3));
    }
    EXPECT_EQ(study.ranks[0].transfer, 4 * kMilli);
}

TEST_F(CollectiveTimes, MeasuresHowMuchIsHiddenBehindCompute) {
    const Study& study = run(2, [](MadeRank& made, std::uint32_t rank) {
                             made.call({.kernel = TimeRange{10 * kMilli, 20 * kMilli}});
                             if (rank == 1) return;
                             made.compute("a", {5 * kMilli, 12 * kMilli});
                             made.compute("b", {11 * kMilli, 13 * kMilli});
                             made.compute("c", {19 * kMilli, 30 * kMilli});
                         }).study;
    EXPECT_EQ(std::pair(study.ranks[0].communicating, study.ranks[0].overlapped),
              std::pair(10 * kMilli, 4 * kMilli));
    EXPECT_EQ(study.ranks[1].overlapped, 0);
}

TEST_F(CollectiveTimes, AlignsHostsWhoseClocksAreWrongOnTheTimelineToo) {
    // Rank 2 seems to come first by its wall clock, and is the straggler.
    const std::array<Time, 3> errors{0, 7 * kMilli, -3600'000 * kMilli};
    const Job& job = run(
                         3, [](MadeRank& made, std::uint32_t rank) { step(made, rank == 2); },
                         [&](MadeRank::Place& place) {
                             place.host = fmt::format("host{}", place.rank);
                             place.clockError = errors[place.rank];
                         })
                         .job;
    ASSERT_EQ(job.clocks.size(), 3);
    for (std::size_t rank = 1; rank < 3; ++rank) {
        EXPECT_EQ(job.clocks[rank].correction, -errors[rank]);
        // All that the kernels prove is that they overlapped.
        EXPECT_EQ(job.clocks[rank].uncertainty, 4 * kMilli);
    }
    EXPECT_EQ(m_report.study.operations[0].last - m_report.study.operations[0].first, 3 * kMilli);
    EXPECT_LT(m_trace->span().length(), 200 * kMilli);
    EXPECT_THAT(m_trace->warnings(), IsEmpty());
}

TEST_F(CollectiveTimes, FollowsAClockThatDriftsAndOneThatIsTiedOnlyThroughAnother) {
    constexpr Time kSecond = 1000 * kMilli;
    // Ranks 0 and 1 share one communicator, and ranks 1 and 2 another.
    const Job& job =
        run(
            3,
            [](MadeRank& made, std::uint32_t rank) {
                for (Time start = kSecond; start < 60 * kSecond; start += kSecond) {
                    if (rank < 2)
                        made.call({.on = {2, rank, 2}, .kernel = TimeRange{start, start + 50 * kMicro}});
                    if (rank > 0)
                        made.call({.on = {3, rank - 1, 2},
                                   .kernel = TimeRange{start + kMilli, start + kMilli + 50 * kMicro}});
                }
            },
            [](MadeRank::Place& place) {
                place.host = fmt::format("host{}", place.rank);
                place.clockError = place.rank * 5 * kMilli;
                place.drift = place.rank == 2 ? 20e-6 : 0;
            })
            .job;
    EXPECT_THAT(job.clocks[2].fit.drift, DoubleNear(-20e-6, 1e-8));
    EXPECT_NEAR(job.clocks[2].uncertainty.value(), 100 * kMicro, kMicro);
    for (const OperationTime& time : m_report.study.operations) EXPECT_LT(time.last - time.first, kMicro);
}

TEST_F(CollectiveTimes, SaysWhenNothingTiesTwoClocks) {
    const Job& job =
        run(
            2,
            [](MadeRank& made, std::uint32_t) {
                made.call({.function = "ncclBroadcast", .kernel = TimeRange{kMilli, 2 * kMilli}});
            },
            [](MadeRank::Place& place) { place.host = std::to_string(place.rank); })
            .job;
    EXPECT_EQ(job.clocks[1].uncertainty, std::nullopt);
}

TEST_F(CollectiveTimes, AFoldedGridKeepsOneLateCallAndOneFaultInSight) {
    run(32, [](MadeRank& made, std::uint32_t rank) {
        for (Time number = 0; number < 200; ++number) {
            const Time start = (number + 1) * 10 * kMilli;
            made.call({.count = rank == 3 && number == 20 ? 1U : 2U,
                       .kernel = TimeRange{start + (rank == 21 && number == 155 ? kMilli : 0),
                                           start + 2 * kMilli}});
        }
    });
    const Grid grid = operationGrid(m_report, axesOf(m_report, std::nullopt, false), Measure::Lateness,
                                    {{0, 32}, {0, 200}, 4, 10}, {});
    ASSERT_EQ(grid.cells.size(), 40);
    EXPECT_EQ(std::tuple(grid.at(2, 7).value, grid.at(2, 7).row, grid.at(2, 7).column),
              std::tuple(1e6, 21, 155));
    EXPECT_EQ(grid.at(0, 1).state, Grid::Cell::State::Faulty);
    EXPECT_EQ(std::ranges::count(grid.cells, 0, &Grid::Cell::value), 39);
    EXPECT_EQ(axesOf(m_report, std::nullopt, true).ranks.front(), 21);
}

TEST_F(CollectiveTimes, AReplayGivesTheCallsOfAGroupMemoryOfTheirOwn) {
    run(2, [](MadeRank& made, std::uint32_t) {
        made.group(
            {{.function = "ncclAllGather", .count = 100}, {.function = "ncclReduceScatter", .count = 1000}});
        made.call({.count = 10, .stream = 2});
    });
    const ReplayPlan plan = planReplay(*m_trace, m_report.job, 1);
    const std::vector<PlannedCall>& group = plan.batches.at(0);
    EXPECT_THAT((std::array{group.at(0).sendOffset, group[0].receiveOffset, group.at(1).sendOffset,
                            group[1].receiveOffset}),
                ElementsAre(0, 512, 1536, 9728));
    EXPECT_THAT(plan.onSeveralStreams, ElementsAre(0));
    EXPECT_THAT(plan.memory, ElementsAre(9728 + 4000, 256 + 40));
}

}  // namespace
}  // namespace lanescope::test
