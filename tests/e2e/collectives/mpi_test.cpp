// Real mpirun starts four ranks on the emulated GPU, with the stand-in for RCCL.

#include <fmt/format.h>

#include <fstream>

#include "core/base/strings.h"
#include "core/import/open_files.h"
#include "tests/e2e/collectives/job_commands.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::StartsWith;

Strings operator+(Strings first, const Strings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class MpiJob : public testing::Test {
protected:
    MpiJob() {
        for (const char* folder : {"meet", "job", "spool"})
            std::filesystem::create_directory(m_scratch / folder);
    }

    static Strings mpirun(int ranks = 4) {
        return {"mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                "-np",    std::to_string(ranks)};
    }
    static std::string lanescope() { return buildPath("bin/lanescope"); }
    Strings program(const std::string& scenario) const {
        return {buildPath("tests/programs/ranks"), scenario, m_scratch / "meet"};
    }
    Strings recorder(const Strings& flags = {}) const {
        return Strings{lanescope(),         "record", "--emulate",      "--spool-dir",
                       m_scratch / "spool", "-o",     job() + "/%r.lsc"} +
               flags + Strings{"--"};
    }
    std::string job() const { return m_scratch / "job"; }

    /// Open MPI cannot make its folder for two jobs at once.
    ProcessResult start(const Strings& command) const {
        return runProcess(command, {.environment = {"STAND_IN_FOLDER=" + (m_scratch / "meet").string(),
                                                    "TMPDIR=" + m_scratch.path().string()},
                                    .folder = m_scratch.path()});
    }

    ProcessResult record(const std::string& scenario, int ranks = 4, const Strings& flags = {}) const {
        const ProcessResult result = start(mpirun(ranks) + recorder(flags) + program(scenario));
        EXPECT_EQ(result.status, 0) << result;
        return result;
    }

    /// Starts it, waits until `ready` holds in the shell, and kills the recorders and the ranks at once.
    void recordAndKill(const std::string& scenario, const std::string& ready) const {
        const std::string script = fmt::format(
            R"("$@" & until {}; do sleep 0.05; done; recorders=$(pgrep -P $!); kill -KILL $recorders $(for it in $recorders; do pgrep -P $it; done); wait)",
            ready);
        start(Strings{"sh", "-c", script, "sh"} + mpirun() + recorder() + program(scenario));
    }

    ProcessResult replay(int ranks, const Strings& words) const {
        return start(mpirun(ranks) +
                     Strings{lanescope(), "emulate", "--", lanescope(), "replay", "--collectives",
                             "--library", buildPath("tests/programs/stand_in/librccl.so")} +
                     words);
    }

    /// What the stand-in has listed for a rank. The list starts again.
    std::string takeListOf(int rank, const std::string& library = "librccl") const {
        const std::string name = fmt::format("meet/{}.so-{}.txt", library, rank);
        std::string list = m_scratch.read(name);
        std::filesystem::remove(m_scratch / name);
        return list;
    }

    Recording open(int rank) const {
        return {.trace = openFiles(std::vector{m_scratch / fmt::format("job/{}.lsc", rank)})};
    }

    Strings convert(const std::string& format) const {
        std::filesystem::create_directory(m_scratch / format);
        EXPECT_EQ(
            runLanescope({"convert", job(), "-o", m_scratch / format / "log.out", "--format", format}).status,
            0);
        return {m_scratch / format};
    }

    ScratchFolder m_scratch;
};

const Strings kKinds{"AllGather 4000 float32 x4", "AllReduce 10 float32 x4", "AllReduce 100 int32 x2",
                     "AllReduce 1000 float32 x4", "AllReduce 101 int32 x2",  "AllReduce 30 float32 x4",
                     "AllReduce 50 float32 x4",   "AllToAll 800 float32 x4", "AllToAllv 0 float32 x4",
                     "AllToAllv 10 float32 x4",   "Broadcast 5000 int8 x4",  "Broadcast 77 int8 x3",
                     "Gather 600 float32 x4",     "Reduce 2000 int32 x4",    "ReduceScatter 3000 float32 x4",
                     "Scatter 700 float32 x4",    "Send 900 float32 x2",     "Send 900 float32 x2",
                     "Send 900 float32 x2",       "Send 900 float32 x2"};

TEST_F(MpiJob, EachCallHasItsArgumentsItsAllocationsAndItsPlace) {
    record("kinds");
    const Recording rank = open(3);
    const Strings first = rank.values(rank.calls("ncclAllReduce").at(0));
    EXPECT_THAT(first, IsSupersetOf({"count=1000", "datatype=ncclFloat32", "op=ncclSum", "rank=3", "nranks=4",
                                     "device=0", "opCount=0", "graphID=0", "sendbuff.size=1048576"}));
    const auto addressOf = [&](const std::string& name) {
        return std::stoull(
            std::string(textAfter(
                *std::ranges::find_if(first, [&](const auto& it) { return it.starts_with(name + '='); }),
                "=")),
            nullptr, 16);
    };
    EXPECT_EQ(addressOf("sendbuff") - addressOf("sendbuff.base"), 32);
    EXPECT_THAT(rank.values(rank.calls("ncclAllToAllv").at(0)),
                IsSupersetOf({"sendcounts=[31, 32, 33, 34]", "recvcounts=[4, 14, 24, 34]",
                              "rdispls=[0, 1000, 2000, 3000]"}));
    EXPECT_THAT(rank.values(rank.calls("ncclRecv").at(0)),
                IsSupersetOf({"peer=2", "task=1", "opCount=11", "sequence=0"}));
    EXPECT_THAT(rank.values(rank.calls("ncclCommSplit").at(0)), IsSupersetOf({"color=1", "key=-3"}));
    EXPECT_THAT(rank.values(rank.calls("ncclCommRegister").at(0)),
                IsSupersetOf({"size=2097152", "buff.size=2097152"}));
    EXPECT_THAT(rank.values(rank.calls("ncclRedOpCreatePreMulSum").at(0)), Contains("op=103"));
    // Those that Bcast and AllToAllv are made of are the library's own.
    EXPECT_EQ(rank.calls("ncclBroadcast").size(), 1);
    EXPECT_EQ(rank.calls("ncclSend").size(), 1);
    EXPECT_EQ(rank.calls("ncclCommDestroy").size(), 3);
}

TEST_F(MpiJob, FourFilesOpenAsOneJobWithEachOperationLinkedToItsKernels) {
    record("kinds");
    const json answer = askJson({"collectives", job()});
    EXPECT_EQ(shapesOf(answer.at("operations")), kKinds);
    for (const json& operation : answer.at("operations"))
        EXPECT_EQ(operation.at("transfer_ns").is_null(), operation.at("count") == 0) << operation;
    json members = json::array();
    for (const json& communicator : answer.at("job").at("communicators"))
        members.push_back(communicator.at("ranks"));
    EXPECT_EQ(members, json::parse("[[0, 1, 2, 3], [1, 2, 3], [2, 0], [3, 1]]"));
    EXPECT_EQ(askJson({"summary", job()}).at("collectives"), 4 * 16 + 3);
    EXPECT_THAT(collectiveErrorsIn({job()}), IsEmpty());
}

TEST_F(MpiJob, OneRecorderCanWrapTheLauncher) {
    const ProcessResult result = start(recorder() + mpirun() + program("kinds"));
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_EQ(operationsIn({job() + "/0.lsc"}), kKinds);
}

TEST_F(MpiJob, EveryExportAndEveryKindOfReplayLogHoldsTheSameJob) {
    record("kinds");
    for (const char* format :
         {"rccl-json", "rccl-binary", "rccl-binary-a", "lsc", "json", "pftrace", "sqlite"}) {
        const Strings files = convert(format);
        EXPECT_EQ(operationsIn(files), kKinds) << format;
        EXPECT_THAT(collectiveErrorsIn(files), IsEmpty()) << format;
    }
    ASSERT_EQ(runLanescope({"convert", job() + "/3.lsc", "-o", m_scratch / "3.json", "--format", "rccl-json"})
                  .status,
              0);
    EXPECT_THAT(m_scratch.read("3.json"), AllOf(HasSubstr("task : 1, globalrank : 3, context"),
                                                HasSubstr("]], sendcounts : [31, 32, 33, 34], sdispls")));

    // Ranks from recordings and from logs are one job too.
    EXPECT_EQ(operationsIn({job() + "/0.lsc", job() + "/1.lsc", job() + "/2.lsc", m_scratch / "3.json"}),
              kKinds);
}

TEST_F(MpiJob, WhatIsCapturedRunsAtEachLaunchOfItsGraph) {
    record("graph");
    const Recording rank = open(0);
    EXPECT_THAT(rank.values(rank.calls("ncclAllReduce").at(0)), Contains("graphID=0"));
    EXPECT_THAT(rank.values(rank.calls("ncclAllReduce").at(1)), testing::Not(Contains("graphID=0")));
    const json operations = askJson({"collectives", job()}).at("operations");
    EXPECT_THAT(shapesOf(operations), AllOf(Contains("AllReduce 111 float32 x4").Times(3),
                                            Contains("Send 222 float32 x2").Times(12)));
    for (const json& operation : operations) EXPECT_FALSE(operation.at("transfer_ns").is_null()) << operation;
    EXPECT_EQ(operationsIn(convert("rccl-json")), shapesOf(operations));
    EXPECT_THAT(collectiveErrorsIn({m_scratch / "rccl-json"}), IsEmpty());
}

TEST_F(MpiJob, CallsFromManyThreadsStayWholeAndInOrder) {
    record("threads", 1);
    const Recording rank = open(0);
    std::map<TrackId, std::vector<Strings>> byThread;
    for (const PlacedEvent& call : rank.calls("ncclAllReduce"))
        byThread[call.id.track].push_back(rank.values(call));
    ASSERT_EQ(byThread.size(), 4);
    for (const auto& [thread, calls] : byThread) {
        ASSERT_EQ(calls.size(), 200);
        const int first = std::stoi(calls[0].at(2).substr(std::string_view("count=").size()));
        for (int i = 0; i < 200; ++i)
            ASSERT_THAT(calls[i],
                        IsSupersetOf({fmt::format("count={}", first + i), fmt::format("opCount={}", i)}));
    }
}

TEST_F(MpiJob, FailedCallsAreFindingsAndNoOperations) {
    record("alone", 1);
    EXPECT_THAT(operationsIn({job()}), ElementsAre("AllReduce 4 float32 x1"));
    EXPECT_THAT(runLanescope({"check", job()}).out,
                AllOf(HasSubstr("ncclSend("), HasSubstr("failed with ncclInvalidArgument")));
}

TEST_F(MpiJob, EachOfTwoCopiesOfTheLibraryGetsItsOwnCalls) {
    const ProcessResult result =
        start(recorder() + Strings{buildPath("tests/programs/collectives_two_copies"),
                                   buildPath("tests/programs/libcollectives_plugin.so"),
                                   buildPath("tests/programs/stand_in/libnccl.so")});
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(takeListOf(0, "librccl"), StartsWith("AllReduce count 11 "));
    EXPECT_THAT(takeListOf(0, "libnccl"), StartsWith("AllReduce count 22 "));
    EXPECT_THAT(operationsIn({job()}), ElementsAre("AllReduce 11 int8 x1", "AllReduce 22 int8 x1"));
}

TEST_F(MpiJob, NamesAStraggler) {
    record("slow-host");
    EXPECT_EQ(askJson({"summary", job()}).at("job").at("stragglers").at(0), 2);
    ASSERT_EQ(runLanescope({"report", job(), "-o", m_scratch / "job.html"}).status, 0);
    EXPECT_THAT(m_scratch.read("job.html"),
                AllOf(HasSubstr("Rank 2 holds the others up"), HasSubstr("Lateness by rank and operation"),
                      HasSubstr("Bus bandwidth by message size"), HasSubstr("Bytes by sender and receiver")));
}

TEST_F(MpiJob, NamesAWrongCountAndRefusesToReplayIt) {
    record("wrong-count");
    EXPECT_THAT(collectiveErrorsIn({job()}), ElementsAre(AllOf(StartsWith("collective-mismatch 2: "),
                                                               HasSubstr("collective 10 of communicator 0"),
                                                               HasSubstr("of 4,000 × float32"))));
    const ProcessResult result = replay(4, {job()});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr("The sequence would hang, so it is not replayed. Rank 2"));
}

TEST_F(MpiJob, NamesAMissingRankAfterAllWereKilledAndNoRankWithoutAFile) {
    recordAndKill("missing", "[ $(ls meet | grep -c stuck) = 4 ]");
    ASSERT_TRUE(std::filesystem::exists(job() + "/2.lsc.partial"));
    EXPECT_THAT(collectiveErrorsIn({job()}),
                ElementsAre(AllOf(StartsWith("collective-missing 2: "),
                                  HasSubstr("never arrived at collective 6 of communicator 0"),
                                  HasSubstr("Its last call was hipMemset."))));
    std::filesystem::remove(job() + "/2.lsc.partial");
    EXPECT_THAT(collectiveErrorsIn({job()}), IsEmpty());
    EXPECT_THAT(runLanescope({"check", job()}).out, HasSubstr("There is no data for rank 2"));
}

TEST_F(MpiJob, NamesARankThatNeverJoined) {
    // The first number in the stand-in's file counts the ranks that have joined.
    recordAndKill("never-joins",
                  "[ -e meet/stuck-2 ] && [ \"$(od -An -N4 -td4 meet/comm-* | tr -d ' ')\" = 3 ]");
    EXPECT_THAT(collectiveErrorsIn({job()}),
                ElementsAre(AllOf(StartsWith("collective-missing 2: "),
                                  HasSubstr("never joined communicator 0, which ranks 0, 1, 3"))));
}

TEST_F(MpiJob, AReplayMakesTheSameCallsOnEachRankFromARecordingOrALog) {
    record("kinds");
    Strings lists;
    for (int rank = 0; rank < 4; ++rank) lists.push_back(takeListOf(rank));
    for (const Strings& files : {Strings{job()}, convert("rccl-binary")}) {
        const ProcessResult result = replay(4, files + Strings{"--json", "--repeat", "2"});
        ASSERT_EQ(result.status, 0) << result;
        // One run comes before those that are timed.
        for (int rank = 0; rank < 4; ++rank)
            EXPECT_EQ(takeListOf(rank), lists[rank] + lists[rank] + lists[rank]) << rank;
        const json calls = json::parse(result.out).at("calls");
        EXPECT_EQ(shapesOf(calls), kKinds);
        const json& first = calls.at(0);
        EXPECT_DOUBLE_EQ(first.at("algbw"), 4000 / first.at("seconds").get<double>());
        EXPECT_DOUBLE_EQ(first.at("busbw"), 1.5 * first.at("algbw").get<double>());
    }
    for (const auto& entry : std::filesystem::directory_iterator(m_scratch.path()))
        EXPECT_THAT(entry.path().filename().string(), testing::Not(StartsWith(".lanescope")));
}

TEST_F(MpiJob, AReplayRefusesAWrongNumberOfRanksAndGivesUpOnOneThatNeverComes) {
    record("steps");
    const ProcessResult three = replay(3, {job()});
    EXPECT_EQ(three.status, 2);
    EXPECT_THAT(three.err, HasSubstr("The job has 4 ranks, and 3 processes were started"));
    EXPECT_THAT(runLanescope({"replay", "--collectives", job()}).err, HasSubstr("and 1 process was started"));

    const Strings alone{"env",       "RANK=0",    "WORLD_SIZE=4", lanescope(),     "emulate",
                        "--",        lanescope(), "replay",       "--collectives", job(),
                        "--timeout", "200ms",     "--library"};
    const ProcessResult lonely = start(alone + Strings{buildPath("tests/programs/stand_in/librccl.so")});
    EXPECT_EQ(lonely.status, 2);
    EXPECT_THAT(lonely.err, HasSubstr("Nothing came from ranks 1-3 within 200 ms"));
    EXPECT_THAT(start(alone + Strings{"libm.so.6"}).err, HasSubstr("has no function ncclAllReduce"));
}

}  // namespace
}  // namespace lanescope::test
