#pragma once

#include <gmock/gmock.h>

#include "tests/support/hip_runtime_test.h"
#include "tests/support/recording.h"

namespace lanescope::test {

/// Runs the scenarios of programs/scenarios.h on each HIP runtime, over the emulated GPU, and on PoCL.
class GuestTest : public HipRuntimeTest {
protected:
    static bool isOpenCl() { return GetParam() == "opencl"; }
    static Strings scenario(const std::string& name, const std::string& parameter = "") {
        return {program("guest"), name, parameter};
    }
    /// The functions behind gpu::query(), gpu::launch() and gpu::hang().
    static std::string queryName() { return isOpenCl() ? "clGetContextInfo" : "hipGetDevice"; }
    static std::string launchName() { return isOpenCl() ? "clEnqueueNDRangeKernel" : "hipLaunchKernel"; }
    static std::string hangName() { return isOpenCl() ? "clFinish" : "hipStreamSynchronize"; }

    /// The words that record `command`.
    Strings recordCommand(const Strings& command, const Strings& flags = {}) const;
    /// Runs any command with the variables that the scenarios need.
    ProcessResult run(const Strings& command, const Strings& environment = {}) const;
    /// Throws unless `record` ends with `status`.
    Recording record(const Strings& command, const Strings& flags = {}, int status = 0) const;

    std::filesystem::path output() const { return m_scratch / "out.lsc"; }
    std::filesystem::path partial() const { return m_scratch / "out.lsc.partial"; }
    /// The spool is made in it.
    const std::filesystem::path& temporaryFolder() const { return m_temporary.path(); }
    Strings spools() const;

private:
    ScratchFolder m_temporary;
};

Strings joined(Strings first, const Strings& second);

/// The argument of each launch.
std::vector<int> launchValues(const Recording& recording);
/// From `first` up to, but without, `end`.
std::vector<int> counting(int first, int end);

}  // namespace lanescope::test

#define INSTANTIATE_FOR_HIP_AND_OPENCL(Suite)                                         \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("system", "rocm6", "opencl"), \
                             [](const auto& runtime) { return runtime.param; })
