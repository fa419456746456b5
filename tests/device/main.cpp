// Runs the tests on this machine's NVIDIA GPU. A whole run is shared out among copies of this program.

#include <future>
#include <iostream>
#include <thread>

#include "tests/device/cuda_test.h"

namespace lanescope::test {
namespace {

int runSideBySide(const Strings& command) {
    const unsigned copies = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    std::vector<std::future<ProcessResult>> runs;
    for (unsigned i = 0; i < copies; ++i) {
        const Strings shard{"GTEST_TOTAL_SHARDS=" + std::to_string(copies),
                            "GTEST_SHARD_INDEX=" + std::to_string(i)};
        runs.push_back(std::async(std::launch::async, runProcess, command, ProcessOptions{shard}));
    }
    int status = 0;
    for (std::future<ProcessResult>& run : runs) {
        const ProcessResult result = run.get();
        std::cout << result.out << result.err << std::flush;
        if (result.status != 0) status = 1;
    }
    return status;
}

}  // namespace

std::optional<Strings> cudaEnvironment() {
    if (!std::filesystem::exists("/dev/nvidiactl")) return std::nullopt;
    return Strings();
}

}  // namespace lanescope::test

int main(int argc, char** argv) {
    const lanescope::test::Strings command(argv, argv + argc);
    testing::InitGoogleTest(&argc, argv);
    const bool selectsMany = GTEST_FLAG_GET(filter).find_first_of("*:") != std::string::npos;
    if (selectsMany && !GTEST_FLAG_GET(list_tests) && !std::getenv("GTEST_TOTAL_SHARDS"))
        return lanescope::test::runSideBySide(command);
    return RUN_ALL_TESTS();
}
