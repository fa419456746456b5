#include "tests/device/cuda_test.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/lsc/open.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

ProcessOptions optionsWith(const Strings& environment) {
    Strings all = cudaEnvironment().value();
    all.insert(all.end(), environment.begin(), environment.end());
    return {.environment = all};
}

std::string firstNumbers(const Trace& trace, Blob blob, std::uint64_t size) {
    std::vector<int> numbers(std::min<std::uint64_t>(size / sizeof(int), 5));
    trace.readBlob(blob, 0, std::as_writable_bytes(std::span(numbers)));
    return fmt::to_string(fmt::join(numbers, " "));
}

}  // namespace

void CudaTest::SetUp() {
    if (!cudaEnvironment()) GTEST_SKIP() << "This test needs an NVIDIA GPU and its driver.";
}

void CudaTest::TearDown() {
    if (!HasFailure() || !std::filesystem::exists(m_scratch / "out.lsc")) return;
    std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    std::ranges::replace(name, '/', '-');
    const std::filesystem::path kept = std::filesystem::temp_directory_path() / (name + ".lsc");
    std::filesystem::copy_file(m_scratch / "out.lsc", kept,
                               std::filesystem::copy_options::overwrite_existing);
    ADD_FAILURE() << "The capture is kept as " << kept;
}

Recording CudaTest::record(const Strings& command, const Setting& setting) const {
    const std::filesystem::path output = m_scratch / "out.lsc";
    Strings arguments{"record", "-o", output};
    arguments.insert(arguments.end(), setting.flags.begin(), setting.flags.end());
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), command.begin(), command.end());
    const ProcessResult result = runLanescope(arguments, optionsWith(setting.environment));
    if (result.status != setting.status) throw std::runtime_error(testing::PrintToString(result));
    return {result, openTrace(output)};
}

std::string CudaTest::recordingCommand(const std::string& action) const {
    return fmt::format("'{}' recording {} '{}'", buildPath("bin/lanescope").string(), action,
                       (m_scratch / "out.lsc").string());
}

Recording CudaTest::recordAndCompare(const Strings& command, const Setting& setting) const {
    const ProcessResult alone = runAlone(command, setting.environment);
    const Recording recording = record(command, setting);
    EXPECT_EQ(recording.run.status, alone.status);
    EXPECT_EQ(recording.run.out, alone.out);
    return recording;
}

ProcessResult CudaTest::runAlone(const Strings& command, const Strings& environment) {
    return runProcess(command, optionsWith(environment));
}

std::string CudaTest::program(const std::string& name) {
    return buildPath("tests/programs/" + name);
}

Strings argumentOfEach(const Recording& recording, std::size_t index) {
    Strings values;
    for (std::uint64_t n = 0; n < recording.trace->launchCount(); ++n) {
        const std::string argument = recording.arguments(n).at(index);
        values.push_back(argument.substr(argument.find('=') + 1));
    }
    return values;
}

Strings numbersFrom(int first, int count) {
    Strings numbers;
    for (int i = 0; i < count; ++i) numbers.push_back(std::to_string(first + i));
    return numbers;
}

Strings transfersOf(const Recording& recording) {
    Strings texts;
    for (const Event& copy : recording.events(EventKind::Copy))
        texts.push_back(fmt::format("{} {}", toText(copy.direction), copy.bytes));
    for (const Event& fill : recording.events(EventKind::Fill))
        texts.push_back(fmt::format("fill {}", fill.bytes));
    return texts;
}

Strings allocationsOf(const Recording& recording) {
    Strings texts;
    recording.trace->forEachAllocation([&](const AllocationLifetime& lifetime) {
        const Allocation& allocation = lifetime.allocation;
        texts.push_back(fmt::format("{} {}{}{}{}", toText(allocation.kind), allocation.name,
                                    allocation.name.empty() ? "" : " ", allocation.size,
                                    lifetime.freed ? " freed" : ""));
    });
    return texts;
}

Strings dumpOf(const Recording& recording, std::uint64_t launch) {
    const Trace& trace = *recording.trace;
    const Dump dump = trace.dumpOf(trace.launch(launch)).value();
    if (!dump.skipped.empty()) return {dump.skipped};
    Strings texts;
    for (const auto& [allocation, beforeBlob, afterBlob, wholeSize, offsetInWhole] : dump.regions) {
        const std::string before = firstNumbers(trace, beforeBlob, allocation.size);
        const std::string after = afterBlob ? firstNumbers(trace, *afterBlob, allocation.size) : "?";
        texts.push_back((allocation.name.empty() ? std::to_string(allocation.size) : allocation.name) + ": " +
                        before + (after == before ? "" : " > " + after));
    }
    return texts;
}

std::map<std::string, int> countsByName(const Recording& recording, EventKind kind) {
    std::map<std::string, int> counts;
    for (const PlacedEvent& event : recording.events(kind)) ++counts[recording.name(event)];
    return counts;
}

void expectLongRunsOfRuntimeLaunches(const Recording& recording) {
    const Trace& trace = *recording.trace;
    const std::vector<PlacedEvent> calls = recording.calls("cudaLaunchKernel");
    ASSERT_EQ(calls.size(), 4002);
    EXPECT_THAT(recording.calls("cuLaunchKernel"), testing::IsEmpty());
    Strings first = recording.values(calls.front());
    Strings last = recording.values(calls[4000]);
    EXPECT_THAT(first, testing::Contains(testing::StartsWith("func=")));
    EXPECT_EQ(first, last);
    EXPECT_THAT(recording.values(calls.back()), testing::Contains(testing::HasSubstr("4096")));
    EXPECT_TRUE(calls.back().has(EventFlags::Failed));

    ASSERT_EQ(trace.launchCount(), 4001);
    EXPECT_EQ(recording.untimed(EventKind::Kernel), 0);
    EXPECT_EQ(trace.workOf(calls[4000]).size(), 1);
    EXPECT_THAT(recording.arguments(4000), testing::ElementsAre(testing::EndsWith("=3999")));
}

}  // namespace lanescope::test
