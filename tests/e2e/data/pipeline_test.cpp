// Faults planted in a pipeline of fifty launches, in HIP and in OpenCL.

#include "tests/e2e/data/data_test.h"
#include "tests/support/marked_line.h"

#include <fstream>

namespace lanescope::test {
namespace {

using testing::AllOf;
using testing::AnyOf;
using testing::HasSubstr;

constexpr const char* kStages = "tests/e2e/data/programs/stages.cl";

class Pipeline : public testing::TestWithParam<std::string>, protected DataCommands {
protected:
    static bool isHip() { return GetParam() == "hip"; }

    Recording pipeline(const std::string& fault, const Strings& flags = {"--dump"},
                       const std::string& output = "run.lsc") const {
        return record(
            {buildPath(isHip() ? "tests/programs/system/pipeline" : "tests/programs/opencl_pipeline"), fault},
            flags, output);
    }

    /// The first finding of this kind, which must be at that launch. No error may come before it.
    Json expectFinding(const std::string& fault, const std::string& kind, int launch,
                       const std::string& mark = {}) const {
        pipeline(fault);
        const Json findings = json({"check", "run.lsc"}, 1)["findings"];
        EXPECT_EQ(findings.at(0)["launch"], launch) << findings.dump(1);
        for (const Json& finding : findings) {
            if (finding["kind"] != kind) continue;
            EXPECT_EQ(finding["launch"], launch) << findings.dump(1);
            EXPECT_EQ(finding["severity"], "error");
            if (!mark.empty()) {
                EXPECT_EQ(finding["line"], markedLine(kStages, mark)) << finding.dump(1);
            }
            return finding;
        }
        throw std::runtime_error("There is no such finding: " + findings.dump(1));
    }

    /// The kernels with another step in `shift`.
    std::string editedStages() const {
        std::ostringstream text;
        text << (isHip() ? "#include <hip/hip_runtime.h>\n" : "") << "#define STEP 0.25001f\n"
             << std::ifstream(sourcePath(kStages)).rdbuf();
        return m_folder.write(isHip() ? "my $(edit).hip" : "my $(edit).cl", text.str());
    }
};

TEST_P(Pipeline, AHealthyRunHasNoFindings) {
    pipeline("none");
    const Json result = json({"check", "run.lsc"});
    EXPECT_EQ(result["findings"], Json::array());
    EXPECT_EQ(result["unchecked"], Json::array());
    EXPECT_EQ(result["interpreted"], 50);
}

TEST_P(Pipeline, TracesANanToItsElementLaneAndLine) {
    const Json finding = expectFinding("nan", "nan", 32, "nan");
    EXPECT_EQ(finding["buffer"], "out");
    EXPECT_EQ(finding["index"], 77);
    EXPECT_EQ(finding["work_item"], Json({77, 0, 0}));
    EXPECT_EQ(json({"check", "run.lsc"}, 1)["errors"], 1) << "Later launches only pass it on.";

    const Json quick = json({"check", "run.lsc", "--quick"}, 1);
    EXPECT_EQ(quick["interpreted"], 0);
    EXPECT_EQ(quick["findings"][0]["launch"], 32);
    EXPECT_EQ(json({"check", "run.lsc", "--only", "race,leak"})["errors"], 0);
    EXPECT_EQ(json({"buffer", "run.lsc", "out", "--launch", "32", "--at", "nan"})["elements"][0]["index"],
              77);
}

TEST_P(Pipeline, TracesAnOverrun) {
    EXPECT_EQ(expectFinding("overrun", "out-of-bounds", 33, "store")["index"], 250);
}

TEST_P(Pipeline, TracesAnOverrunOfTheLds) {
    EXPECT_EQ(expectFinding("lds-overrun", "out-of-bounds", 31, "lds-read")["work_item"], Json({77, 0, 0}));
}

TEST_P(Pipeline, TracesARaceInTheLds) {
    const Json finding = expectFinding("lds-race", "race", 31);
    EXPECT_THAT(
        (std::vector{finding["line"], finding["other_line"]}),
        testing::UnorderedElementsAre(markedLine(kStages, "lds-read"), markedLine(kStages, "lds-write")));
}

TEST_P(Pipeline, TracesARaceInGlobalMemory) {
    EXPECT_EQ(expectFinding("global-race", "race", 33, "store")["index"], 77);
}

TEST_P(Pipeline, TracesAReadOfUnwrittenLds) {
    EXPECT_EQ(expectFinding("lds-unwritten", "uninitialized", 31, "lds-read")["work_item"], Json({77, 0, 0}));
}

TEST_P(Pipeline, TracesAReadOfUnwrittenGlobalMemory) {
    EXPECT_EQ(expectFinding("unwritten", "uninitialized", 30, "uninitialized")["buffer"], "in");
}

TEST_P(Pipeline, TracesADivergentBarrier) {
    expectFinding("divergence", "barrier-divergence", 34, "barrier");
}

TEST_P(Pipeline, TracesAFailedCall) {
    EXPECT_EQ(expectFinding("failed-call", "api-error", 29)["call"],
              isHip() ? "hipSetDevice" : "clEnqueueReadBuffer");
}

TEST_P(Pipeline, TracesAUseAfterFree) {
    // OpenCL's program only passes the pointer.
    expectFinding("use-after-free", "use-after-free", 30, isHip() ? "uninitialized" : "");
}

TEST_P(Pipeline, ALeakIsANoteAndWhatWasNotDumpedIsSaid) {
    pipeline("leak", {});
    const Json result = json({"check", "run.lsc"});
    ASSERT_EQ(result["findings"].size(), 1);
    EXPECT_EQ(result["findings"][0]["kind"], "leak");
    EXPECT_EQ(result["findings"][0]["severity"], "note");
    EXPECT_EQ(result["findings"][0]["launch"], 49);
    EXPECT_THAT(result["unchecked"].dump(), HasSubstr("record with --dump"));
    const ProcessResult extracted = run({"extract", "run.lsc", "--launch", "3", "-o", "bug"});
    EXPECT_EQ(extracted.status, 2);
    EXPECT_THAT(extracted.err, HasSubstr("--dump"));
    EXPECT_FALSE(std::filesystem::exists(m_folder / "bug"));
}

TEST_P(Pipeline, DumpOnNanSavesOnlyTheFirstOffender) {
    EXPECT_EQ(pipeline("none", {"--dump-on-nan"}).trace->dumpCount(), 0);
    const Recording recording = pipeline("nan", {"--dump-on-nan"});
    EXPECT_EQ(recording.trace->dumpCount(), 1);
    const auto isDisturbed = [&](int launch) {
        return recording.trace->kernelEventOf(recording.trace->launch(launch))->has(EventFlags::Disturbed);
    };
    EXPECT_TRUE(isDisturbed(3));
    EXPECT_FALSE(isDisturbed(40));
    const Json finding = json({"check", "run.lsc"}, 1)["findings"][0];
    EXPECT_EQ(finding["launch"], 32);
    EXPECT_EQ(finding["line"], markedLine(kStages, "nan"));
}

TEST_P(Pipeline, DiffFindsTheFirstDifferenceAndNotTheAddresses) {
    pipeline("none", {"--dump"}, "a.lsc");
    pipeline("moved");
    EXPECT_EQ(json({"diff", "a.lsc", "run.lsc", "--fail-on-difference"})["first_difference"], nullptr);

    pipeline("drift");
    const Json drift = json({"diff", "a.lsc", "run.lsc"});
    EXPECT_EQ(drift["first_difference"], 30);
    EXPECT_EQ(drift["data"]["inputs"], Json::array());
    EXPECT_EQ(drift["data"]["outputs"][0]["count"], 1);
    EXPECT_EQ(drift["data"]["outputs"][0]["elements"][0]["name"], "out[77]");
    EXPECT_EQ(json({"diff", "a.lsc", "run.lsc", "--tolerance", "0.01"})["first_difference"], nullptr);

    pipeline("other-input");
    const Json input = json({"diff", "a.lsc", "run.lsc", "--fail-on-difference"}, 1);
    EXPECT_EQ(input["first_difference"], 30);
    EXPECT_EQ(input["data"]["inputs_differ"], true);
    EXPECT_EQ(input["data"]["inputs"][0]["elements"][0]["name"], "in[0]");
}

TEST_P(Pipeline, AnExtractedLaunchReplaysAfterAMoveOnTheEmulatorAndOnADevice) {
    pipeline("none");
    for (const std::string launch : {"30", "31", "32", "33", "34"}) {
        ASSERT_EQ(run({"extract", "run.lsc", "--launch", launch, "-o", "bug"}).status, 0);
        const std::string moved = "sent " + launch;
        std::filesystem::rename(m_folder / "bug", m_folder / moved);
        EXPECT_THAT(m_folder.read(moved + "/kernel_config.json"), testing::Not(HasSubstr("\"/")));
        EXPECT_EQ(json({"replay", moved, "--launch", launch})["matches"], true);
        const Json onDevice = replayOnDevice({moved, "--repeat", "3"});
        EXPECT_EQ(onDevice["matches"], true);
        EXPECT_EQ(onDevice["times"].size(), 3);
    }
}

TEST_P(Pipeline, EditedSourceIsComparedByTypeAndTimed) {
    pipeline("none");
    const Strings words{"run.lsc", "--launch", "30", "--code", editedStages()};
    const auto with = [&](Strings more) { return more.insert(more.end(), words.begin(), words.end()), more; };
    const Json strict = json(with({"replay"}), 1);
    EXPECT_EQ(strict["differences"][0]["buffers"][0]["type"], "float");
    EXPECT_EQ(strict["differences"][0]["buffers"][0]["count"], 250);
    const Json loose = replayOnDevice(with({"--tolerance", "1e-4", "--repeat", "2"}));
    EXPECT_EQ(loose["tolerated"], 250);
    EXPECT_GT(loose["recorded_code_seconds"], 0);

    const ProcessResult broken =
        run({"replay", "run.lsc", "--launch", "30", "--code", m_folder.write("broken.txt", "void shift( {")});
    EXPECT_EQ(broken.status, 2);
    EXPECT_THAT(broken.err, AllOf(HasSubstr("does not compile"), HasSubstr("error")));
}

TEST_P(Pipeline, RecordRunsEditedSourceInPlaceOfOneKernel) {
    pipeline("none", {"--dump"}, "a.lsc");
    const std::string file = editedStages();
    const Recording recording = pipeline("none", {"--dump", "--code", "shift=" + file});
    EXPECT_THAT(recording.run.err, HasSubstr("was replaced by the one in"));
    EXPECT_EQ(recording.trace->launchCount(), 50);
    EXPECT_EQ(json({"diff", "a.lsc", "run.lsc"})["first_difference"], 0);
    EXPECT_EQ(json({"replay", "run.lsc", "--launch", "5"})["matches"], true)
        << "The capture holds the code that ran.";
}

TEST_P(Pipeline, ABuffersHistoryListsWhatChangedIt) {
    pipeline("other-input");
    const Json history = json({"buffer", "run.lsc", "in", "--launch", "0", "--history"})["history"];
    // Two copies, and two of each five launches.
    ASSERT_EQ(history.size(), 22) << history.dump(1);
    EXPECT_THAT(history[0]["name"], AnyOf("hipMemcpy", "clEnqueueWriteBuffer"));
    EXPECT_EQ(history[0]["bytes"], 1000);
    EXPECT_EQ(history[1]["launch"], 1);
    EXPECT_EQ(history[13]["bytes"], 4);
}

INSTANTIATE_TEST_SUITE_P(In, Pipeline, testing::Values("hip", "opencl"),
                         [](const auto& api) { return api.param; });

}  // namespace
}  // namespace lanescope::test
