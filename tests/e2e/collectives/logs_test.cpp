// RCCL's replay logs, and the debug logs of both libraries.

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <random>
#include <set>

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/collectives/grids.h"
#include "core/export/export.h"
#include "core/import/open_files.h"
#include "tests/e2e/collectives/job_commands.h"
#include "tests/support/recording.h"
#include "tests/support/samples.h"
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

class Logs : public testing::Test {
protected:
    static std::shared_ptr<const Trace> open(const std::filesystem::path& file) {
        return openFiles(std::vector{file});
    }

    std::string rewritten(const std::filesystem::path& file, const std::string& format) const {
        exportTrace(*open(file), m_scratch / "rewritten", {exportFormatNamed(format).value()});
        return m_scratch.read("rewritten");
    }

    ScratchFolder m_scratch;
};

std::string context(int milliseconds, int captured = -1, int graph = 0) {
    return fmt::format(
        "context : [time : 17456236156{:02}.781006, thread : 77, device : 1, captured : {}, graphID : {} ]]",
        milliseconds, captured, graph);
}

std::string operation(const std::string& name, int count, int root, int milliseconds, int rank = 1,
                      int task = 0) {
    return fmt::format(
        "{} : [opCount : 1f, sendbuff : [addr : 0x1010, base : 0x1000, size : 4096], recvbuff : [addr : "
        "0x8000, base : 0x8000, size : 512], acc : (nil), "
        "count : {}, datatype : 9, op : 2, root : {}, comm : 0xc0, nranks : 2, stream : 0x50, task : {}, "
        "globalrank : {}, {}",
        name, count, root, task, rank, context(milliseconds, 0));
}

/// Every kind of entry, as RCCL writes it.
std::string wholeTextLog() {
    return fmt::format(R"({{
  version : 1,
  GetUniqueId : [uniqueID : 17168916771200794912, {0},
  CommInitAll : [# of device : 2, {0}, devlist : [3, 1],
  CommInitRankConfig : [size : 2, uniqueID : 17168916771200794912, rank : 1, {0}, ncclConfig : [size : 48, magic : 3405692655, version : 22203, blocking : -2147483648, cgaClusterSize : 4, minCTA : 1, maxCTA : 32, netname : (null), splitshare : 0],
  CommInitDev : [comm : 0xc0, size : 2, uniqueID : 17168916771200794912, rank : 1, dev : 1, {0},
  ncclCommCount : [time : 1745623615610.781006],
  GetVersion : [time : 1745623615610.781006],
  MemAlloc : [returned ptr : 0x1000, size : 4096, {0},
  CommRegister : [comm : 0xc0, buff : [addr : 0x1000, base : 0x1000, size : 4096], returned handle : 0x77, count : 64, {0},
  RedOpCreatePreMulSum : [scalar : 0x7ffc, datatype : 7, op : 1234, residence : 1, comm : 0xc0, {0},
  {1},
  {{
    {{
      {2}
    }},
    {3}
  }},
  {4}, sendcounts : [1, 2], sdispls : [0, 1], recvcounts : [3, 2], rdispls : [0, 3],
  {4},
  {{
  }}[size : 24, magic : 1952993923, version : 22203, estimated time : 5.500000, timestamp : 1745623615630.781006],
  CommSplit : [comm : 0xc0, color : -1073741632, key : 5, newcomm : 0xffffffff, {5},
  RedOpDestroy : [op : 1234, comm : 0xc0, {5},
  CommDeregister : [comm : 0xc0, handle : 0x77, {5},
  MemFree : [ptr : 0x1000, {5},
  CommFinalize : [comm : 0xc0, {5},
  CommAbort : [comm : 0xc00000c0, {5},
  CommDestroy : [comm : (nil), {5}
}}
)",
                       context(10), operation("AllReduce", 100, 0, 25), operation("Send", 7, 0, 21),
                       operation("Recv", 7, 0, 22, 1, 1), operation("AllToAllv", 0, 0, 23), context(40));
}

TEST_F(Logs, ATextLogIsWrittenBackLetterForLetterAlsoByWayOfACapture) {
    const auto file = m_scratch.write("log.4242.node.7.example.json", wholeTextLog());
    EXPECT_EQ(rewritten(file, "rccl-json"), wholeTextLog());
    const Recording log{.trace = open(file)};
    EXPECT_EQ(log.trace->info().host, "node.7.example");
    EXPECT_EQ(log.trace->track(log.tracks(TrackKind::Process).at(0)).number, 4242);
    EXPECT_THAT(log.values(log.calls("ncclSend").at(0)),
                IsSupersetOf({"sendbuff=0x8000", "peer=0", "datatype=ncclBfloat16", "opCount=31"}));
    EXPECT_THAT(log.values(log.calls("ncclCommSplit").at(0)),
                IsSupersetOf({"color=5", "key=-1", "newcomm=0xc00000c0"}));

    exportTrace(*log.trace, m_scratch / "log.lsc", {});
    EXPECT_EQ(rewritten(m_scratch / "log.lsc", "rccl-json"), wholeTextLog());
}

TEST_F(Logs, ATextLogKeepsThroughEitherBinaryLayoutAllThatThoseHold) {
    std::string text = wholeTextLog();
    for (const auto& [from, to] : {std::pair(", ncclConfig", ",\n"),
                                   {"  ncclCommCount", "  MemAlloc"},
                                   {"size : 24, magic", "],\n"}}) {
        const std::size_t start = text.find(from);
        text.erase(start, text.find(to, start) - start);
    }
    const auto file = m_scratch.write("log.4242.node.json", text);
    EXPECT_EQ(rewritten(m_scratch.write("b", rewritten(file, "rccl-binary")), "rccl-json"), text);
    for (std::size_t at = 0; (at = text.find("acc : (nil), ")) != std::string::npos;) text.erase(at, 13);
    EXPECT_EQ(rewritten(m_scratch.write("a", rewritten(file, "rccl-binary-a")), "rccl-json"), text);
    EXPECT_EQ(rewritten(m_scratch.write("older.json", text), "rccl-json"), text);
}

/// Records of every type with random bytes in every field that may hold any, laid out by the offsets of
/// RCCL's source.
std::string randomBinaryLog(bool isOlder, unsigned seed) {
    std::mt19937_64 random(seed);
    const std::size_t shift = isOlder ? 0 : 8;
    std::string log;
    for (std::int32_t type = 0; type <= (isOlder ? 30 : 31); ++type) {
        std::string record(152 + shift, 0);
        for (char& byte : record) byte = static_cast<char>(random());
        const auto put = [&](std::size_t offset, auto value) {
            std::memcpy(record.data() + offset, &value, sizeof value);
        };
        put(0, std::array<std::int32_t, 4>{4242, 4242 + type % 3, type % 8, -1});
        // Threads can write their entries out of the order of their times.
        put(16, 1745623615674.781 + static_cast<double>(random() % 100'000) / 7);
        put(32, std::array<std::int32_t, 2>{type % 3 - 1, type});
        put(112 + shift, std::array<std::int32_t, 2>{2, 3});
        log += record;
        const std::int32_t newerType = type + (isOlder && type >= 5 ? 1 : 0);
        for (int byte = 0; byte < (newerType == 9 ? 4 * 3 * 8 : newerType == 19 ? 2 * 4 : 0); ++byte)
            log += static_cast<char>(byte % 4 == 0 ? random() % 100 : 0);
    }
    return log;
}

TEST_F(Logs, ABinaryLogOfEitherLayoutIsWrittenBackByteForByte) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        const std::string log = randomBinaryLog(seed % 2 == 0, seed);
        EXPECT_TRUE(rewritten(m_scratch.write("log", log), "rccl-binary") == log) << seed;
    }
    const Recording older{.trace = open(m_scratch.write("log", randomBinaryLog(true, 1)))};
    EXPECT_EQ(older.calls("ncclRedOpDestroy").size(), 1);
    EXPECT_THAT(older.calls("ncclAllReduceWithBias"), IsEmpty());
    EXPECT_THAT([&] { rewritten(m_scratch.write("log", randomBinaryLog(false, 1)), "rccl-binary-a"); },
                testing::ThrowsMessage<Error>(HasSubstr("has no AllReduceWithBias")));
}

TEST_F(Logs, ADamagedBinaryLogLosesOneRecordAndAnUnknownLayoutIsRefused) {
    std::string log = randomBinaryLog(false, 3);
    log.erase(6 * 160 + 2, 40);
    const json summary = askJson({"summary", m_scratch.write("log", log)});
    EXPECT_EQ(std::pair(summary.at("api_calls"), summary.at("lost")), std::pair(json(31), json(1)));

    std::string wider;
    for (std::size_t record = 0; record < 8; ++record)
        wider += randomBinaryLog(false, 3).substr(record * 160, 160) + std::string(16, '\1');
    const ProcessResult refusal = runLanescope({"summary", m_scratch.write("wider", wider)});
    EXPECT_EQ(refusal.status, 2);
    EXPECT_THAT(refusal.err, HasSubstr("fits neither of the two layouts"));
}

TEST_F(Logs, AReplayLogCutAnywhereOpensWithWhatIsWholeOrIsRefused) {
    for (const std::string& log : {wholeTextLog(), randomBinaryLog(false, 5)}) {
        std::uint64_t most = 0;
        for (std::size_t length = 1; length <= log.size(); length += 37) {
            try {
                const auto trace = open(m_scratch.write("cut", log.substr(0, length)));
                collectives::examineJob(*trace, {}, {});
                EXPECT_GE(trace->eventCount() + 1, most) << length;
                most = trace->eventCount();
            } catch (const Error&) {
                EXPECT_LT(length, 4 * 160);
            }
        }
        EXPECT_GE(most, 24);
    }
}

TEST_F(Logs, TheLogsOfAKilledJobNameTheRankThatNeverCame) {
    for (int rank = 0; rank < 2; ++rank) {
        std::string log = fmt::format(
            "{{\n  version : 1,\n  CommInitDev : [comm : 0xc0, size : 2, uniqueID : 5, rank : {}, dev : 0, "
            "{},\n  {}",
            rank, context(1), operation("AllReduce", 8, 0, 2, rank));
        if (rank == 1) log += ",\n  " + operation("Broadcast", 8, 0, 3, rank);
        m_scratch.write(fmt::format("log.{}.node.json", 10 + rank), log);
    }
    EXPECT_THAT(
        collectiveErrorsIn({m_scratch.path()}),
        ElementsAre(AllOf(
            StartsWith("collective-missing 0: Rank 0 (process 10 on node) never arrived at collective 1"),
            HasSubstr("last call was ncclAllReduce"))));
}

TEST_F(Logs, AnAllToAllvWhoseEndsDisagreeIsAFault) {
    for (int rank = 0; rank < 2; ++rank) {
        m_scratch.write(fmt::format("log.{}.node.json", rank),
                        fmt::format("{{\n  version : 1,\n  {}, sendcounts : [1, 2], sdispls : [0, 1], "
                                    "recvcounts : [{}], rdispls : [0, 9]\n}}\n",
                                    operation("AllToAllv", 0, 0, 1, rank), rank == 0 ? "1, 1" : "5, 2"));
    }
    EXPECT_THAT(collectiveErrorsIn({m_scratch.path()}),
                ElementsAre(AllOf(StartsWith("collective-mismatch 1"),
                                  HasSubstr("rank 0 gives 2 elements to rank 1, which takes 5"))));
}

std::string debugLine(int rank, const std::string& message) {
    return fmt::format("node-{0}:{1}:{1} [{0}] NCCL INFO {2}\n", rank, 100 + rank, message);
}

std::string debugInit(int rank) {
    return debugLine(rank, fmt::format("ncclCommInitRank comm 0xc0 rank {0} nranks 3 cudaDev {0} nvmlDev {0} "
                                       "busId 17000 commId 0x54fe - Init COMPLETE",
                                       rank));
}

std::string debugCall(int rank, int count, const std::string& name = "AllReduce", int root = 0) {
    return debugLine(rank, fmt::format("{}: opCount 0 sendbuff 0x10 recvbuff 0x20 count {} datatype 7 op 0 "
                                       "root {} comm 0xc0 [nranks=3] stream (nil)",
                                       name, count, root));
}

TEST_F(Logs, ADebugLogAmongAProgramsOutputNamesAWrongCountAndInventsNoTime) {
    std::string log = "[rank0]: " + std::string(100'000, '.') + '\n';
    for (int rank = 0; rank < 3; ++rank) log += debugInit(rank);
    for (int step = 0; step < 5; ++step) {
        for (int rank = 0; rank < 3; ++rank)
            log += (step == 1 ? "loss 0.25" : "") + debugCall(rank, step == 3 && rank == 1 ? 9 : 8);
    }
    const std::string file = m_scratch.write("slurm-1.out", log);
    const json summary = askJson({"summary", file});
    for (const auto& [key, value] :
         {std::pair("collectives", 15), {"processes", 3}, {"lost", 0}, {"span_ns", 0}})
        EXPECT_EQ(summary.at(key), value) << key;
    EXPECT_THAT(
        collectiveErrorsIn({file}),
        ElementsAre(StartsWith(
            "collective-mismatch 1: Rank 1 (process 101 on node-1) has another count at collective 3")));
    const json first = askJson({"collectives", file}).at("operations").at(0);
    for (const char* key : {"start_ns", "late_ns", "transfer_ns", "busbw"})
        EXPECT_TRUE(first.at(key).is_null()) << key;
    EXPECT_THAT(runLanescope({"summary", file}).out, HasSubstr("shows only the order"));
}

TEST_F(Logs, ATornLineIsCountedAndBlamesNobody) {
    std::string log;
    for (int rank = 0; rank < 3; ++rank) log += debugInit(rank) + debugCall(rank, 8);
    log += debugCall(0, 9) + debugCall(1, 9) + debugCall(2, 9).substr(0, 70) + debugLine(0, "Channel 00");
    const std::string file = m_scratch.write("torn.log", log);
    EXPECT_EQ(askJson({"summary", file}).at("lost"), 1);
    const json findings = askJson({"check", file}).at("findings");
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].at("severity"), "note");
}

TEST_F(Logs, DebugLogsWithTimesShowWhoCalledLateAndTheirSendsAreTakenForGrouped) {
    for (int rank = 0; rank < 3; ++rank) {
        std::string log = "[2026-01-31 10:00:00.000000] " + debugInit(rank);
        for (int second = 1; second < 6; ++second) {
            const std::string time =
                fmt::format("[2026-01-31 10:00:0{}.{}00000] ", second, rank == 2 ? 5 : 0);
            log += time + debugCall(rank, 8);
        }
        log += "[2026-01-31 10:00:07.000000] " + debugCall(rank, 4, "Send", (rank + 1) % 3) +
               "[2026-01-31 10:00:07.000010] " + debugCall(rank, 4, "Recv", (rank + 2) % 3);
        m_scratch.write(fmt::format("nccl.node.{}", 100 + rank), log);
    }
    const json job = askJson({"summary", m_scratch.path()}).at("job");
    EXPECT_EQ(job.at("stragglers"), json({2}));
    EXPECT_EQ(job.at("ranks").at(2).at("delay_ns"), 2'500'000'000);
    EXPECT_TRUE(job.at("ranks").at(2).at("waiting_ns").is_null());
    EXPECT_THAT(askJson({"check", m_scratch.path()}).at("findings"), IsEmpty());
}

TEST_F(Logs, AFolderLeavesOutTheDebugLogsBesideItsTraces) {
    m_scratch.write("log.1.node.json", wholeTextLog());
    m_scratch.write("slurm-1.out", debugInit(0) + debugCall(0, 8));
    const json summary = askJson({"summary", m_scratch.path()});
    EXPECT_EQ(summary.at("processes"), 1);
    EXPECT_THAT(summary.at("warnings").get<Strings>(), Contains(HasSubstr("'slurm-1.out'")));
}

TEST_F(Logs, TheSamplesGiveTheCountsThatAreExpectedOfThem) {
    const std::filesystem::path folder = samplesFolder() / "collectives";
    std::ifstream table(folder / "EXPECTED.tsv");
    if (!table) GTEST_SKIP() << kNoSamples;
    std::map<std::string, std::map<std::string, std::string>> files;
    for (std::string file, metric, value; table >> file >> metric >> value;) files[file][metric] = value;
    files.erase("file");
    ASSERT_THAT(files, testing::Not(IsEmpty()));
    for (auto& [file, facts] : files) {
        SCOPED_TRACE(file);
        const auto expected = [&facts = facts](const char* metric) { return std::stoull(facts.at(metric)); };
        const json summary = askJson({"summary", folder / file});
        const auto trace = open(folder / file);
        if (facts.contains("header_version")) {
            for (const auto& [metric, value] : facts) {
                if (metric.starts_with("calls_")) {
                    EXPECT_EQ(summary.at("calls").at("nccl" + metric.substr(6)), std::stoull(value));
                }
            }
            EXPECT_EQ(summary.at("calls").at("ncclGroupStart"), expected("groups"));
            EXPECT_EQ(summary.at("api_calls"), expected("calls") + 2 * expected("groups"));
            EXPECT_NEAR(summary.at("span_ns").get<double>() / 1e6, std::stod(facts.at("span_ms")), 1e-6);
            EXPECT_NEAR(static_cast<double>(trace->span().begin) / 1e6, std::stod(facts.at("first_time_ms")),
                        1e-3);
            continue;
        }
        const collectives::Job job = collectives::readJob(*trace, {});
        std::uint64_t bytes = 0;
        std::uint64_t members = 0;
        std::set<TrackId> processes;
        for (const collectives::Rank& rank : job.ranks) {
            for (const collectives::Call& call : rank.calls) bytes += call.count * sizeOf(call.type);
            members += rank.members.size();
            processes.insert(rank.process);
        }
        EXPECT_EQ(summary.at("collectives"), expected("calls_ending_a_line"));
        EXPECT_EQ(bytes, expected("calls_ending_a_line_sum_count_times_typesize"));
        EXPECT_EQ(processes.size(), expected("processes"));
        EXPECT_EQ(members, expected("communicators"));
        EXPECT_EQ(job.communicators.at(0).size, expected("nranks_values"));
        if (facts.at("library_version") != "-") {
            EXPECT_EQ(trace->info().properties.at("version NCCL"), facts.at("library_version"));
        }
        const std::uint64_t recovered = expected("calls_ending_a_line") - expected("whole_line_calls");
        EXPECT_GE(summary.at("lost"), expected("other_lines_mentioning_opCount_sendbuff") - recovered);
        if (facts.contains("kernel_launch_KL_lines")) {
            EXPECT_EQ(summary.at("kernels"), expected("kernel_launch_KL_lines"));
        }
        EXPECT_THAT(collectiveErrorsIn({folder / file}), IsEmpty());
    }
}

}  // namespace
}  // namespace lanescope::test
