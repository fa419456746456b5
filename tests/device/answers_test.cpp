// The bandwidth test's PTX, and occupancy beside the runtime's own figure.

#include "capture/babel/kernels.h"
#include "core/performance/analysis.h"
#include "tests/device/cuda_test.h"

namespace lanescope::test {
namespace {

using Answers = CudaTest;

TEST(Ptx, OfEveryShapeAssembles) {
    const ScratchFolder scratch;
    for (const babel::Shape& shape : {babel::Shape{false, 512, 4, 2},
                                      {true, 32, 4, 16, true, true},
                                      {true, 1, 1, 1},
                                      {false, 1024, 1, 3}}) {
        const ProcessResult result =
            runProcess({NVCC, "-cubin", "-arch=sm_90", scratch.write("babel.ptx", ptxSource(shape)), "-o",
                        scratch / "babel.cubin"});
        EXPECT_EQ(result.status, 0) << result;
    }
}

TEST_F(Answers, TheBandwidthTestIsValidThroughCudaAndOpenCl) {
    for (const char* api : {"cuda", "opencl"}) {
        for (Strings flags : std::vector<Strings>{
                 {"-s", "1"},
                 {"-s", "1000003", "--float", "--only", "All", "--data", "normal"},
                 {"-s", "1000003", "--order", "Sustained", "--nontemporal", "all", "--chunks", "3"},
                 {"-s", "70001", "--dwords", "1", "--group-size", "32", "--sweep"}}) {
            flags.insert(flags.begin(), {"babel", "--api", api, "-n", "40"});
            EXPECT_THAT(runLanescope(flags).out, testing::AllOf(testing::HasSubstr("NVIDIA"),
                                                                testing::HasSubstr("every element is right")))
                << testing::PrintToString(flags);
        }
        EXPECT_THAT(runLanescope({"babel", "--api", api, "-s", "999999999999"}).err,
                    testing::HasSubstr("has room for"));
    }
}

TEST_F(Answers, OccupancyIsThatOfTheRuntime) {
    const Recording recording = record({program("cuda_faults"), "partial-waves"});
    const KernelShape shape = analyze(*recording.trace).shapes.at(0);
    EXPECT_EQ(shape.needs.groupSize, 40);
    EXPECT_EQ(shape.occupancy.value().waves, recording.reported("waves"));
}

}  // namespace
}  // namespace lanescope::test
