// Two ranks of real NCCL on one GPU, which torchrun starts.

#include <fmt/format.h>

#include "tests/device/cuda_test.h"
#include "tests/e2e/collectives/job_commands.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Nccl : public CudaTest {
protected:
    void SetUp() override {
        CudaTest::SetUp();
        if (!IsSkipped() && runProcess({"sh", "-c", "command -v torchrun"}).status != 0)
            GTEST_SKIP() << "PyTorch is not installed.";
        std::filesystem::create_directory(job());
    }

    std::string job() const { return m_folder / "job"; }

    /// NCCL lets two ranks share a GPU only if it takes them for two hosts. `script` runs in a shell, in
    /// which `launch` starts them.
    ProcessResult launch(const Strings& command, const std::string& script = "launch \"$@\"") const {
        Strings words{
            "sh", "-c",
            R"(launch() { exec torchrun --standalone --local-addr 127.0.0.1 --nproc-per-node 2 --no-python sh -c 'NCCL_HOSTID=$RANK exec "$@"' sh "$@"; }; )" +
                script,
            "sh"};
        words.insert(words.end(), command.begin(), command.end());
        return runProcess(words,
                          {.environment = {"NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1", "OMP_NUM_THREADS=1"},
                           .folder = m_folder.path()});
    }

    Strings recorded(const Strings& command) const {
        Strings words{buildPath("bin/lanescope"), "record", "-o", job() + "/%r.lsc", "--"};
        words.insert(words.end(), command.begin(), command.end());
        return words;
    }

    Strings training(const std::string& scenario) const {
        return recorded({"python3", program("distributed_step.py"), scenario, m_folder.path()});
    }

    void expectReplay() const {
        const ProcessResult result =
            launch({buildPath("bin/lanescope"), "replay", "--collectives", job(), "--json"});
        ASSERT_EQ(result.status, 0) << result;
        const json calls = json::parse(result.out).at("calls");
        EXPECT_EQ(shapesOf(calls), operationsIn({job()}));
        for (const json& call : calls) EXPECT_GT(call.at("seconds"), 0) << call;
    }

    ScratchFolder m_folder;
};

TEST_F(Nccl, EveryKindOfCallIsRecordedMatchedAndReplayed) {
    if (!std::filesystem::exists(program("cuda_ranks")))
        GTEST_SKIP() << "NCCL was not installed when this was built.";
    const ProcessResult result = launch(recorded({program("cuda_ranks"), "kinds", m_folder.path()}));
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(operationsIn({job()}), AllOf(testing::SizeIs(16), Contains("AllToAll 800 float32 x2"),
                                             Contains("Broadcast 77 int8 x2")));
    EXPECT_EQ(askJson({"check", job()}).at("errors"), 0);
    // The range that NCCL ends with a payload is closed, and the recorder's own questions make none.
    const json markers = askJson({"summary", job()}).at("by_marker");
    EXPECT_THAT(markers.dump(), testing::Not(HasSubstr("ncclCommCuDevice")));
    expectReplay();
}

TEST_F(Nccl, TheKernelsOfAGraphBelongToWhatWasCaptured) {
    if (!std::filesystem::exists(program("cuda_ranks")))
        GTEST_SKIP() << "NCCL was not installed when this was built.";
    ASSERT_EQ(launch(recorded({program("cuda_ranks"), "graph", m_folder.path()})).status, 0);
    const json operations = askJson({"collectives", job()}).at("operations");
    EXPECT_THAT(shapesOf(operations), Contains("AllReduce 111 float32 x2").Times(3));
    for (const json& operation : operations) EXPECT_FALSE(operation.at("transfer_ns").is_null()) << operation;
}

TEST_F(Nccl, APytorchJobIsRecordedAndReplayed) {
    const ProcessResult result = launch(training("kinds"));
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(operationsIn({job()}), Contains("AllReduce 16 float32 x2").Times(8));
    EXPECT_EQ(askJson({"check", job()}).at("errors"), 0);
    expectReplay();
}

TEST_F(Nccl, AStragglerIsNamedAlsoWhenTheCommunicatorsDoNotBlock) {
    ASSERT_EQ(launch(training("straggler"), "export TORCH_NCCL_USE_COMM_NONBLOCKING=1; launch \"$@\"").status,
              0);
    const json answer = askJson({"summary", job()}).at("job");
    EXPECT_EQ(answer.at("stragglers"), json({1}));
    EXPECT_EQ(answer.at("ranks").at(1).at("late_causes").at(0).at("name"), "load_batch");
}

/// Waits until both ranks have got to the planted fault, and ends the job as a scheduler would.
constexpr const char* kEndWhenStuck =
    R"(launch "$@" & until [ -e stuck-0 ] && [ -e stuck-1 ]; do sleep 0.1; done; kill $!; wait)";

TEST_F(Nccl, AWrongCountIsNamed) {
    launch(training("wrong-count"), kEndWhenStuck);
    EXPECT_THAT(collectiveErrorsIn({job()}),
                Contains(AllOf(StartsWith("collective-mismatch 1"), HasSubstr("of 24 × float32"))));
}

TEST_F(Nccl, AMissingRankIsNamed) {
    launch(training("missing"), kEndWhenStuck);
    EXPECT_THAT(collectiveErrorsIn({job()}),
                ElementsAre(AllOf(StartsWith("collective-missing 1"),
                                  HasSubstr("inside the range 'save_checkpoint'"))));
    std::filesystem::remove(job() + "/1.lsc");
    EXPECT_THAT(collectiveErrorsIn({job()}), IsEmpty());
}

}  // namespace
}  // namespace lanescope::test
