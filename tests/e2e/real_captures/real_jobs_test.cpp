// Jobs of two ranks on one NVIDIA H200, with PyTorch 2.11 and NCCL 2.28. torchrun started each rank as:
//
//     lanescope record -o SCENARIO/%r.lsc -- python3 distributed_step.py SCENARIO . (tests/device/programs)
//
// `profiled` is from PyTorch's own profiler, and `logged` has the lines on calls and communicators of NCCL's
// debug logs of `ranks kinds` (tests/e2e/collectives/programs).

#include "tests/e2e/collectives/job_commands.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::StartsWith;

std::string job(const std::string& name) {
    return sourcePath("tests/fixtures/nvidia-job/" + name);
}

const Strings kOfEveryKind{"Broadcast 1024 float32 x2",   "Reduce 1024 float32 x2",
                           "AllGather 1024 float32 x2",   "ReduceScatter 1024 float32 x2",
                           "AllToAll 1024 float32 x2",    "Send 1024 float32 x2",
                           "AllReduce 524800 float32 x2", "AllReduce 1 float32 x2"};

TEST(RealJobs, ASoundJobHasNoErrorAndNoStragglerAndEachOperationHasItsKernels) {
    const json answer = askJson({"collectives", job("kinds")});
    EXPECT_THAT(shapesOf(answer.at("operations")), IsSupersetOf(kOfEveryKind));
    for (const json& operation : answer.at("operations")) EXPECT_GT(operation.at("busbw"), 0) << operation;
    EXPECT_THAT(answer.at("job").at("stragglers"), IsEmpty());
    EXPECT_EQ(answer.at("job").at("communicators").size(), 2);
    // NCCL's own failed calls are notes.
    EXPECT_EQ(askJson({"check", job("kinds")}).at("errors"), 0);
}

TEST(RealJobs, TheStragglerIsNamedWithWhatItDid) {
    EXPECT_THAT(runLanescope({"summary", job("straggler")}).out,
                AllOf(HasSubstr("Rank 1 holds the others up"), HasSubstr("'load_batch'")));
}

TEST(RealJobs, TheWrongCountIsNamed) {
    EXPECT_THAT(
        collectiveErrorsIn({job("wrong-count")}),
        ElementsAre(AllOf(StartsWith("collective-mismatch 1"), HasSubstr("collective 15 of communicator 0"),
                          HasSubstr("of 24 × float32"))));
}

TEST(RealJobs, TheMissingRankIsNamedUnlessItsFileIsAbsent) {
    EXPECT_THAT(collectiveErrorsIn({job("missing")}),
                ElementsAre(AllOf(StartsWith("collective-missing 1"),
                                  HasSubstr("Its last call was cudaDeviceSynchronize, and it ended inside "
                                            "the range 'save_checkpoint'"))));
    EXPECT_THAT(collectiveErrorsIn({job("missing/0.lsc")}), IsEmpty());
}

TEST(RealJobs, PytorchsProfilerGivesTheSameOperationsWithTheirKernels) {
    const json answer = askJson({"collectives", job("profiled")});
    EXPECT_THAT(
        shapesOf(answer.at("operations")),
        AllOf(IsSupersetOf(kOfEveryKind), Contains("Send 1024 float32 x2").Times(3), testing::SizeIs(14)));
    for (const json& operation : answer.at("operations"))
        EXPECT_FALSE(operation.at("transfer_ns").is_null()) << operation;
    EXPECT_EQ(answer.at("job").at("communicators").at(0).at("name"), "default_pg");
    EXPECT_THAT(collectiveErrorsIn({job("profiled")}), IsEmpty());
}

TEST(RealJobs, NcclsDebugLogsShowItsSplits) {
    const json answer = askJson({"collectives", job("logged")});
    json members = json::array();
    for (const json& communicator : answer.at("job").at("communicators"))
        members.push_back(communicator.at("ranks"));
    EXPECT_EQ(members, json::parse("[[0, 1], [0, 1], [0], [1]]"));
    EXPECT_THAT(shapesOf(answer.at("operations")),
                AllOf(testing::SizeIs(16), Contains("Broadcast 77 int8 x2"),
                      Contains("Send 900 float32 x2").Times(2)));
    EXPECT_THAT(askJson({"check", job("logged")}).at("findings"), IsEmpty());
}

}  // namespace
}  // namespace lanescope::test
