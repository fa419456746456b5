#include "capture/doctor/kernel_driver.h"

#include <gmock/gmock.h>

#include "tests/support/scratch_folder.h"

namespace lanescope {
namespace {

TEST(KernelDriver, NamesGpuNodesAndSkipsCpuNodes) {
    const test::ScratchFolder nodes;
    int node = 0;
    for (const std::string version : {"0", "90010", "110000"}) {
        const std::string name = std::to_string(node++);
        std::filesystem::create_directory(nodes / name);
        nodes.write(name + "/properties",
                    "simd_count 416\ngfx_target_version " + version + "\nvendor_id 4098\n");
    }
    EXPECT_THAT(amdGpuArchitectures(nodes.path()), testing::ElementsAre("gfx90a", "gfx1100"));
    EXPECT_THAT(amdGpuArchitectures(nodes / "no driver"), testing::IsEmpty());
}

}  // namespace
}  // namespace lanescope
