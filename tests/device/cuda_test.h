#pragma once

#include <gmock/gmock.h>

#include "tests/support/recording.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {

/// The environment in which programs find a CUDA driver, or nothing if there is none. Each test program
/// defines this: for the machine's GPU, or for the stand-in of tests/e2e/cuda.
std::optional<Strings> cudaEnvironment();

struct Setting {
    Strings flags;
    Strings environment;
    int status = 0;
};

class CudaTest : public testing::Test {
protected:
    void SetUp() override;
    /// Keeps the capture of a test that failed, since its machine may be far from a debugger.
    void TearDown() override;

    /// Throws unless the command ends with the status that is expected.
    Recording record(const Strings& command, const Setting& setting = {}) const;
    /// Also runs it alone, and expects the same output and status.
    Recording recordAndCompare(const Strings& command, const Setting& setting = {}) const;
    static ProcessResult runAlone(const Strings& command, const Strings& environment = {});

    /// The shell's words for what the window's button does to the recording: start, stop or status.
    std::string recordingCommand(const std::string& action) const;

    static std::string program(const std::string& name);
    static Strings driver(const std::string& scenario, const std::string& parameter = "") {
        return {program("cuda_driver"), scenario, parameter};
    }

private:
    ScratchFolder m_scratch;
};

/// The text of one argument of each launch.
Strings argumentOfEach(const Recording& recording, std::size_t index);
/// The decimal numbers from `first` on.
Strings numbersFrom(int first, int count);
/// "host to device 8" for each copy, and then "fill 8" for each fill.
Strings transfersOf(const Recording& recording);
/// "device 1000 freed", "global runs 4": each allocation, by the time at which it was made.
Strings allocationsOf(const Recording& recording);
/// For each region of a launch's dump, its name or size and its first numbers: "16: 1 2 3 4", or
/// "runs: 0 > 1" if they changed. A skipped dump gives its reason.
Strings dumpOf(const Recording& recording, std::uint64_t launch);
std::map<std::string, int> countsByName(const Recording& recording, EventKind kind);
/// For the scenario long-runs, which is long enough for the runtime's calls to be inferred.
void expectLongRunsOfRuntimeLaunches(const Recording& recording);

}  // namespace lanescope::test
