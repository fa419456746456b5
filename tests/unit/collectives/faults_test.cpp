#include <random>

#include "core/base/error.h"
#include "core/collectives/replay_plan.h"
#include "tests/unit/collectives/job_test.h"

namespace lanescope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class CollectiveFaults : public JobTest {
protected:
    /// Four steps of three collectives. `change` edits the third step of one rank.
    void runSteps(std::uint32_t size, std::uint32_t odd,
                  const std::function<void(std::vector<Call>&)>& change) {
        run(size, [&](MadeRank& made, std::uint32_t rank) {
            for (int step = 0; step < 4; ++step) {
                std::vector<Call> calls{{.count = 10},
                                        {.function = "ncclBroadcast", .count = 20, .peer = 1},
                                        {.function = "ncclAllGather", .count = 30}};
                if (rank == odd && step == 2) change(calls);
                for (const Call& call : calls) made.call(call);
            }
        });
    }

    static Call send(std::int64_t peer, std::uint64_t count = 8) {
        return {.function = "ncclSend", .count = count, .peer = peer};
    }
    static Call receive(std::int64_t peer, std::uint64_t count = 8) {
        return {.function = "ncclRecv", .count = count, .peer = peer};
    }
};

TEST_F(CollectiveFaults, NamesTheRankAndWhatItGotWrongAmongManyAndBetweenTwo) {
    const std::vector<std::pair<std::string, std::function<void(std::vector<Call>&)>>> cases{
        {"has another count at collective 6 of communicator 0: it called AllReduce (sum) of 11 ×",
         [](auto& calls) { calls[0].count = 11; }},
        {"has another type at collective 6", [](auto& calls) { calls[0].type = 2; }},
        {"has another reduction at collective 6", [](auto& calls) { calls[0].reduction = 2; }},
        {"has another root at collective 7", [](auto& calls) { calls[1].peer = 0; }},
        {"has another operation at collective 8",
         [](auto& calls) { calls[2].function = "ncclReduceScatter"; }},
        {"has its calls in another order at collective 7",
         [](auto& calls) { std::swap(calls[1], calls[2]); }},
        {"has left out a call at collective 7", [](auto& calls) { calls.erase(calls.begin() + 1); }},
        {"has made a call too many at collective 7",
         [](auto& calls) { calls.insert(calls.begin() + 1, {.count = 99}); }}};
    for (const auto& [words, change] : cases) {
        for (const auto& [size, odd] : {std::pair(2U, 0U), {2U, 1U}, {4U, 2U}}) {
            runSteps(size, odd, change);
            EXPECT_THAT(faults(), ElementsAre(fault(fmt::format("error {}", odd), words))) << size;
            EXPECT_THAT([&] { requireReplayable(m_report, m_report.job.size); },
                        ThrowsMessage<Error>(HasSubstr("would hang")));
        }
        for (const std::uint32_t rank : {2, 3}) std::filesystem::remove(fileOf(rank));
    }
}

TEST_F(CollectiveFaults, SaysSoWhereNothingShowsWhichOfTwoIsWrong) {
    run(2, [](MadeRank& made, std::uint32_t rank) { made.call({.count = 5 + rank}); });
    EXPECT_THAT(faults(),
                ElementsAre(fault("error 1", "of 6 × float32, where rank 0 called AllReduce (sum) of 5",
                                  "Nothing shows which side")));
}

TEST_F(CollectiveFaults, CountsRepeatsAndStillFindsAnotherRanksFault) {
    run(5, [](MadeRank& made, std::uint32_t rank) {
        for (int step = 0; step < 6; ++step)
            made.call(
                {.count = rank == 1 && step % 2 == 1 ? 7U : 8U, .type = rank == 3 && step == 4 ? 2 : 7});
    });
    EXPECT_THAT(faults(), ElementsAre(fault("error 1", "count at collective 1"),
                                      fault("error 3", "type at collective 4")));
    EXPECT_EQ(m_report.faults.list[0].repeats, 2);
}

TEST_F(CollectiveFaults, AllowsCustomReductionsAndEqualBytesOfAnotherType) {
    run(2, [](MadeRank& made, std::uint32_t rank) {
        made.call({.reduction = 100 + rank});
        made.call({.function = "ncclAllGather", .count = rank == 0 ? 4U : 16U, .type = rank == 0 ? 7 : 0});
    });
    EXPECT_THAT(faults(), ElementsAre(fault("note 1", "so it works")));
    EXPECT_NO_THROW(requireReplayable(m_report, 2));
}

TEST_F(CollectiveFaults, NamesTheRankThatNeverArrivedAndNotThoseThatOnlyRanLessFarAhead) {
    run(4, [](MadeRank& made, std::uint32_t rank) {
        for (std::uint32_t step = 0; step < std::array{9U, 5U, 3U, 4U}[rank]; ++step) made.call({});
        if (rank == 2) made.mark("save", {1000, 9000}, EventFlags::NeverReturned);
    });
    EXPECT_THAT(faults(),
                ElementsAre(fault("error 2",
                                  "(process 1002 on node) never arrived at collective 3 of communicator 0, "
                                  "AllReduce (sum) of 1,000 × float32, which ranks 0, 1, 3 entered",
                                  "Its last call was ncclAllReduce, and it ended inside the range 'save'. "
                                  "Its last operation was collective 2")));
}

TEST_F(CollectiveFaults, ARankWithoutAFileIsNoCulprit) {
    run(4, [](MadeRank& made, std::uint32_t) { made.call({}); });
    std::filesystem::remove(fileOf(2));
    open();
    EXPECT_THAT(faults(), IsEmpty());
    EXPECT_THAT(m_report.job.caveats, ElementsAre(HasSubstr("no data for rank 2, of 4")));
    EXPECT_THAT([&] { requireReplayable(m_report, 4); },
                ThrowsMessage<Error>(HasSubstr("only 3 of the 4 ranks")));
}

TEST_F(CollectiveFaults, ARankThatWaitsElsewhereIsOnlyAVictim) {
    // Rank 3 stalls, so rank 2 waits for it in their pair, and never gets to the whole job's collective.
    run(4, [](MadeRank& made, std::uint32_t rank) {
        const Call ofPair{.on = {2 + rank / 2, rank % 2, 2}};
        for (const Call& call : {ofPair, Call()}) made.call(call);
        if (rank < 3) made.call(ofPair);
        if (rank < 2) made.call({});
    });
    EXPECT_THAT(faults(),
                ElementsAre(fault("error 3", "never arrived"),
                            fault("note 2", "It is itself waiting in collective 1 of communicator 2")));
}

TEST_F(CollectiveFaults, BlamesTheOneThatCalledOnceMoreWhenTheOthersWereDone) {
    run(4, [](MadeRank& made, std::uint32_t rank) {
        made.call({});
        rank == 1 ? made.call({}) : made.destroy();
    });
    EXPECT_THAT(faults(), ElementsAre(fault("error 1", "a call too many at collective 1")));
}

TEST_F(CollectiveFaults, FindsTransfersWithoutTheirOtherEndOrWithAnotherCount) {
    run(3, [](MadeRank& made, std::uint32_t rank) {
        made.call({});
        if (rank == 0) made.group({send(1), send(2)});
        if (rank == 0) made.call(send(1));
        if (rank == 1) made.group({receive(0), receive(0, 9)});
        if (rank == 1) made.call(send(7));
    });
    EXPECT_THAT(faults(),
                testing::UnorderedElementsAre(
                    fault("error 2",
                          "never posted the receive for transfer 0 from rank 0 to rank 2 on communicator 0"),
                    fault("error 1", "another count at transfer 1 from rank 0 to rank 1"),
                    fault("error 1", "which has only 3 ranks")));
}

TEST_F(CollectiveFaults, SendsThatWaitForEachOtherHangUnlessTheyAreGrouped) {
    const auto exchange = [](bool isGrouped, std::optional<TimeRange> kernel) {
        return [=](MadeRank& made, std::uint32_t rank) {
            std::vector<Call> calls{send(1 - rank), receive(1 - rank)};
            calls[0].kernel = kernel;
            if (isGrouped) return made.group(calls);
            for (const Call& call : calls) made.call(call);
        };
    };
    run(2, exchange(true, {}));
    EXPECT_THAT(faults(), IsEmpty());
    run(2, exchange(false, {}));
    EXPECT_THAT(faults(), ElementsAre(fault("error 0", "Rank 0 waits in transfer 0 from rank 0 to rank 1",
                                            "Rank 1 waits in transfer 0 from rank 1 to rank 0")));
    run(2, exchange(false, TimeRange{1000, 2000}));
    EXPECT_THAT(faults(), ElementsAre(fault("note 0", "It ran through this time")));
}

TEST_F(CollectiveFaults, TwoCommunicatorsInOppositeOrdersHangOnOneStreamOnly) {
    const auto crossing = [](std::uint64_t secondStream) {
        return [=](MadeRank& made, std::uint32_t rank) {
            std::vector<Call> calls{{}, {.on = {2}, .stream = secondStream}};
            if (rank == 2) std::swap(calls[0], calls[1]);
            for (const Call& call : calls) made.call(call);
        };
    };
    run(4, crossing(1));
    EXPECT_THAT(faults(), ElementsAre(fault("error 2", "in an order that cannot run")));
    run(4, crossing(2));
    EXPECT_THAT(faults(), IsEmpty());
}

TEST_F(CollectiveFaults, RanksRecordedForDifferentStretchesStillLineUp) {
    run(2, [](MadeRank& made, std::uint32_t rank) {
        made.pause(std::vector<Call>(2 + rank));
        for (std::uint64_t number = 2 + rank; number < 5 + 2 * rank; ++number)
            made.call({.count = 100 + number});
        made.pause();
    });
    EXPECT_THAT(faults(), IsEmpty());
    EXPECT_THAT(m_report.faults.unchecked, ElementsAre(HasSubstr("The recording of rank 0 ends before")));
    // Only collectives 3 and 4 are on both.
    std::vector<std::uint64_t> counts;
    for (const auto& batch : planReplay(*m_trace, m_report.job, 1).batches)
        counts.push_back(batch.front().call.count);
    EXPECT_THAT(counts, ElementsAre(103, 104));
}

TEST_F(CollectiveFaults, LostRecordsMakeAFaultANote) {
    run(3, [](MadeRank& made, std::uint32_t rank) {
        made.call({});
        rank == 1 ? void(made.builder().info().losses["dropped by a full spool"] = 3) : made.call({});
    });
    EXPECT_THAT(faults(), ElementsAre(fault("note 1", "Records were lost")));
}

TEST_F(CollectiveFaults, RandomSoundJobsHaveNoFaultAndAnyDroppedCallIsFound) {
    constexpr std::uint32_t kSize = 4;
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        std::array<std::vector<Call>, kSize> calls;
        // Every rank belongs to each communicator from the start.
        for (std::uint32_t rank = 0; rank < kSize; ++rank)
            calls[rank] = {{}, {.on = {2 + rank / 2, rank % 2, 2}}};
        for (int step = 0; step < 30; ++step) {
            const std::uint32_t first = random() % kSize;
            const std::uint32_t second = (first + 1 + random() % (kSize - 1)) % kSize;
            const std::uint64_t count = 1 + random() % 3;
            const auto kind = random() % 3;
            for (std::uint32_t rank = 0; rank < kSize; ++rank) {
                if (kind == 0) calls[rank].push_back({.count = count});
                if (kind == 1 && rank / 2 == first / 2)
                    calls[rank].push_back({.count = count, .on = {2 + rank / 2, rank % 2, 2}});
                if (kind == 2 && rank == first) calls[rank].push_back(send(second, count));
                if (kind == 2 && rank == second) calls[rank].push_back(receive(first, count));
            }
        }
        const Program program = [&](MadeRank& made, std::uint32_t rank) {
            for (const Call& call : calls[rank]) made.call(call);
        };
        run(kSize, program);
        EXPECT_THAT(faults(), IsEmpty()) << seed;
        std::vector<Call>& victim = calls[seed % kSize];
        victim.erase(victim.begin() + 2 + static_cast<std::ptrdiff_t>(random() % (victim.size() - 2)));
        run(kSize, program);
        EXPECT_THAT(faults(), Contains(testing::StartsWith("error"))) << seed;
    }
}

}  // namespace
}  // namespace lanescope::test
