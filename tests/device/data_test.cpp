// Dumps, checks and replays on a real GPU.

#include <fstream>

#include "tests/device/cuda_test.h"
#include "tests/e2e/data/data_test.h"

namespace lanescope::test {
namespace {

using namespace testing;

class Data : public CudaTest, protected DataCommands {
protected:
    Recording recordHere(const Strings& command, Strings flags, const std::string& output = "run.lsc") const {
        flags.insert(flags.begin(), {"record", "-o", output});
        flags.emplace_back("--");
        flags.insert(flags.end(), command.begin(), command.end());
        Recording recording{run(flags), openTrace(m_folder / output)};
        EXPECT_EQ(recording.run.status, 0) << recording.run;
        return recording;
    }

    Json replay(std::uint64_t launch, Strings more = {}, int status = 0) const {
        more.insert(more.begin(),
                    {"replay", "run.lsc", "--on", "device", "--launch", std::to_string(launch)});
        return json(more, status);
    }

    std::string editedStages() const {
        std::ostringstream text;
        text << "#define STEP 0.25001f\n" << std::ifstream(program("stages.cl")).rdbuf();
        return m_folder.write("edited.cu", text.str());
    }

    static bool hasTorch() { return runProcess({"python3", "-c", "import torch"}).status == 0; }
};

TEST_F(Data, ANanIsTracedAndItsLaunchReplays) {
    const Recording recording = recordHere({program("cuda_pipeline"), "nan"}, {"--dump-on-nan"});
    EXPECT_EQ(recording.trace->dumpCount(), 1);
    const Json finding = json({"check", "run.lsc"}, 1)["findings"][0];
    EXPECT_EQ(finding["launch"], 32);
    EXPECT_EQ(finding["index"], 77);
    ASSERT_EQ(run({"extract", "run.lsc", "--launch", "32", "-o", "bug"}).status, 0);
    EXPECT_EQ(json({"replay", "bug", "--on", "device"})["matches"], true);
    EXPECT_THAT(run({"replay", "bug"}).err, HasSubstr("--on device"));
}

TEST_F(Data, GraphsRunNodeByNodeGiveTheSameData) {
    recordHere({program("cuda_pipeline"), "none"}, {"--dump"}, "plain.lsc");
    const Recording recording = recordHere({program("cuda_pipeline"), "none", "graphs"}, {"--dump"});
    EXPECT_EQ(recording.events(EventKind::Kernel).size(), 50);
    EXPECT_EQ(recording.events(EventKind::Copy).size(), 53);
    EXPECT_EQ(recording.untimed(EventKind::Kernel) + recording.untimed(EventKind::Copy), 0);
    const Json difference = json({"diff", "plain.lsc", "run.lsc"});
    EXPECT_EQ(difference["data"]["compared"], 50);
    EXPECT_EQ(difference["first_difference"], nullptr);
}

TEST_F(Data, EditedSourceRunsInAReplayAndInALiveRun) {
    const std::string file = editedStages();
    recordHere({program("cuda_pipeline"), "none"}, {"--dump", "--code", "shift=" + file}, "edited.lsc");
    recordHere({program("cuda_pipeline"), "none"}, {"--dump"});
    EXPECT_EQ(json({"diff", "run.lsc", "edited.lsc"})["first_difference"], 0);
    EXPECT_EQ(json({"replay", "edited.lsc", "--on", "device", "--launch", "5"})["matches"], true);
    EXPECT_EQ(replay(30, {"--code", file}, 1)["verdict"], "differs");
    EXPECT_EQ(replay(30, {"--code", file, "--tolerance", "1e-4", "--repeat", "5"})["times"].size(), 5);
}

TEST_F(Data, EditedSourceRunsHoweverAGraphsNodeGotItsKernel) {
    std::filesystem::create_directory(m_folder / "headers");
    m_folder.write("headers/factor.h", "constexpr int kFactor = 10;");
    m_folder.write(
        "ten.cu",
        "#include <factor.h>\n__global__ void addOne(int* total, int step) { *total += kFactor * step; }");
    const Strings command{program("cuda_runtime"), "graph-nodes"};
    EXPECT_EQ(recordHere(command, {}).reported("total"), 6);
    const Recording edited =
        recordHere(command, {"--code", "addOne=ten.cu", "--compile-option", "-Iheaders"});
    EXPECT_EQ(edited.reported("total"), 60) << edited.run;
    EXPECT_EQ(edited.trace->launchCount(), 6);
}

TEST_F(Data, PointersVariablesAndClustersReplay) {
    for (const Strings& command :
         {driver("reach"), Strings{program("cuda_managed")}, Strings{program("cuda_runtime"), "views"},
          Strings{program("cuda_runtime"), "other-launches"}}) {
        const Recording recording = recordHere(command, {"--dump"});
        for (std::uint64_t launch = 0; launch < recording.trace->launchCount(); ++launch)
            EXPECT_EQ(replay(launch)["matches"], true) << command.back() << ' ' << launch;
    }
}

TEST_F(Data, PyTorchsFirstNanIsDumpedViewedAndReplayed) {
    if (!hasTorch()) GTEST_SKIP() << "python3 has no PyTorch.";
    const Recording recording =
        recordHere({"python3", program("tensors.py"), "nan"}, {"--dump-on-nan", "--dtype", "float"});
    ASSERT_EQ(recording.trace->dumpCount(), 1) << recording.run;
    const Json finding = json({"check", "run.lsc"}, 1)["findings"][0];
    EXPECT_THAT(finding["kernel"], HasSubstr("log_kernel"));
    const std::uint64_t launch = finding["launch"];
    EXPECT_GT(json({"buffer", "run.lsc", finding["buffer"], "--launch", std::to_string(launch)})["nans"], 0);
    EXPECT_EQ(replay(launch)["matches"], true);
}

TEST_F(Data, PyTorchsGraphsAreDumpedAndItsTrainingIsHealthy) {
    if (!hasTorch()) GTEST_SKIP() << "python3 has no PyTorch.";
    const Strings script{"python3", program("tensors.py"), "graph"};
    const Recording recording = recordHere(script, {"--dump=log_kernel"});
    EXPECT_EQ(recording.run.out, runAlone(script).out);
    EXPECT_EQ(recording.trace->dumpCount(), 4);
    EXPECT_EQ(replay(recording.trace->launchCount() - 2)["matches"], true);
    EXPECT_EQ(recordHere({"python3", program("training_step.py")}, {"--dump-on-nan", "--dtype", "float"})
                  .trace->dumpCount(),
              0);
}

}  // namespace
}  // namespace lanescope::test
