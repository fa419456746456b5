// Debian's own OpenCL programs, recorded on PoCL.

#include <gmock/gmock.h>

#include <algorithm>

#include "core/analysis/summary.h"
#include "core/arguments/arguments.h"
#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

enum class Output { Exact, HasTimes };

std::string withoutNumbers(std::string text) {
    std::erase_if(
        text, [](char c) { return std::string_view("0123456789.e+- ").find(c) != std::string_view::npos; });
    return text;
}

Strings ffmpeg(const std::string& filter) {
    return {"ffmpeg",
            "-nostdin",
            "-v",
            "error",
            "-init_hw_device",
            "opencl=cl:0.0",
            "-filter_hw_device",
            "cl",
            "-f",
            "lavfi",
            "-i",
            "testsrc=size=320x240:rate=25:duration=2",
            "-vf",
            "format=yuv420p,hwupload," + filter + ",hwdownload,format=yuv420p",
            "-f",
            "framemd5",
            "-"};
}

class PublicProgram : public testing::Test {
protected:
    Recording record(const Strings& command, std::uint64_t kernels) const {
        Strings arguments{"record", "-o", "run.lsc", "--"};
        arguments.insert(arguments.end(), command.begin(), command.end());
        Recording recording{runLanescope(arguments, m_options), openTrace(m_folder / "run.lsc")};
        EXPECT_EQ(recording.run.status, 0) << recording.run;
        const Summary summary = summarize(*recording.trace);
        EXPECT_EQ(summary.kernels, kernels);
        EXPECT_EQ(summary.untimed, 0U);
        EXPECT_EQ(summary.lost, 0U);
        EXPECT_THAT(summary.warnings, testing::IsEmpty());
        expectDescribed(*recording.trace);
        return recording;
    }

    void expectUnchanged(const Strings& command, std::uint64_t kernels, Output output) const {
        const ProcessResult recorded = record(command, kernels).run;
        const ProcessResult alone = runProcess(command, m_options);
        ASSERT_EQ(alone.status, 0) << alone;
        EXPECT_NE(alone.out, "");
        if (output == Output::Exact) {
            EXPECT_EQ(recorded.out, alone.out);
        } else {
            EXPECT_EQ(withoutNumbers(recorded.out), withoutNumbers(alone.out));
        }
        EXPECT_THAT(recorded.err, testing::StartsWith(alone.err + "lanescope:"));
    }

private:
    static void expectDescribed(const Trace& trace) {
        const ArgumentReader reader(trace);
        for (std::uint64_t number = 0; number < std::min<std::uint64_t>(trace.launchCount(), 300); ++number) {
            const Launch launch = trace.launch(number);
            const LaunchArguments arguments = reader.read(launch);
            ASSERT_EQ(arguments.note, "") << "launch " << number;
            for (const ArgumentValue& value : arguments.values) {
                ASSERT_NE(value.name, "") << "launch " << number;
                ASSERT_THAT(toText(value.role), testing::AnyOf("value", "buffer", "image", "local", "null"))
                    << value.name << " of launch " << number;
            }
            ASSERT_NE(trace.program(trace.kernel(launch.kernel).program), nullptr);
        }
    }

    ScratchFolder m_folder;
    ProcessOptions m_options{
        {"OCL_ICD_VENDORS=pocl.icd", "POCL_CACHE_DIR=" + buildPath("tests/pocl-cache").string(),
         "XDG_CACHE_HOME=" + m_folder.path().string()},
        m_folder.path()};
};

TEST_F(PublicProgram, Clpeak) {
    expectUnchanged({"clpeak", "--kernel-latency"}, 20'002, Output::HasTimes);
}

TEST_F(PublicProgram, ClblastAxpy) {
    expectUnchanged({"clblast_test_xaxpy", "-q"}, 144, Output::Exact);
}

TEST_F(PublicProgram, ClblastDot) {
    expectUnchanged({"clblast_test_xdot", "-q"}, 144, Output::Exact);
}

TEST_F(PublicProgram, ClblastTuner) {
    // What it prints depends on which variant was the fastest.
    const Recording recording = record({"clblast_tuner_xdot", "-n", "65536", "-runs", "2"}, 42);
    EXPECT_THAT(recording.run.out, testing::HasSubstr("results match"));
    EXPECT_THAT(recording.run.out, testing::Not(testing::HasSubstr("error")));
}

TEST_F(PublicProgram, Clfft) {
    expectUnchanged({"clFFT-client", "-x", "1024", "-p", "10"}, 11, Output::HasTimes);
}

TEST_F(PublicProgram, PyOpenCl) {
    expectUnchanged({"/usr/bin/python3", "-c",
                     "import numpy as np, pyopencl as cl, pyopencl.array as cla\n"
                     "q = cl.CommandQueue(cl.create_some_context(interactive=False))\n"
                     "a = cla.to_device(q, np.arange(1000000, dtype=np.float32))\n"
                     "print(cla.sum(a * 2 + 1).get())\n"},
                    4, Output::Exact);
}

TEST_F(PublicProgram, FfmpegBlur) {
    expectUnchanged(ffmpeg("avgblur_opencl=3"), 300, Output::Exact);
}

TEST_F(PublicProgram, FfmpegUnsharpAndSobel) {
    expectUnchanged(ffmpeg("unsharp_opencl,sobel_opencl"), 300, Output::Exact);
}

}  // namespace
}  // namespace lanescope::test
