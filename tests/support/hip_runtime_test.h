#pragma once

#include <gtest/gtest.h>

#include <string>

#include "tests/support/paths.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

/// The base of tests that run once on each HIP runtime. The parameter is "system" or "rocm6".
class HipRuntimeTest : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (!std::filesystem::exists(programFolder())) {
            GTEST_SKIP() << "HIP 6.3.3 is not installed; packaging/install-rocm6.sh installs it.";
        }
    }

    /// A program made by lanescope_hip_program, linked to this test's runtime.
    static std::string program(std::string_view name) { return programFolder() / name; }

    ScratchFolder m_scratch;

private:
    static std::filesystem::path programFolder() { return buildPath("tests/programs") / GetParam(); }
};

}  // namespace lanescope::test

#define INSTANTIATE_FOR_HIP_RUNTIMES(Suite)                                 \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("system", "rocm6"), \
                             [](const auto& runtime) { return runtime.param; })
