// Captures from an NVIDIA H200 with driver 580, read through the command line. They were made by:
//
//     lanescope record --dump --backtrace -- ./tour tour            (tests/device/programs, built with -g -G)
//     lanescope record --dump -- ./opencl_launching kinds           (tests/e2e/opencl_data)
//     lanescope record --range step -- python3 training_step.py     (tests/device/programs; PyTorch 2.11)

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/base/error.h"
#include "core/debuginfo/cubin_parameters.h"
#include "core/lsc/open.h"
#include "tests/support/paths.h"
#include "tests/support/recording.h"

namespace lanescope::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string fixture(const std::string& name) {
    return sourcePath("tests/fixtures/nvidia-" + name + ".lsc");
}

json ask(const std::string& name, Strings command) {
    command.insert(command.end(), {fixture(name), "--json"});
    const ProcessResult result = runLanescope(command);
    EXPECT_EQ(result.status, 0) << result;
    return json::parse(result.out);
}

json launchOf(const std::string& name, int number) {
    return ask(name, {"args", "--launch", std::to_string(number)});
}

void expectKeys(const json& actual, const char* expected) {
    const json keys = json::parse(expected);
    for (const auto& [key, value] : keys.items()) EXPECT_EQ(actual.at(key), value) << key;
}

/// The numbers that a dump holds of the allocation with this name or size, after its launch.
std::vector<int> dumpedAfter(const Trace& trace, std::uint64_t launch, const std::string& name,
                             std::uint64_t size) {
    const Dump dump = trace.dumpOf(trace.launch(launch)).value();
    for (const DumpRegion& region : dump.regions) {
        if (region.allocation.name != name || region.allocation.size != size) continue;
        std::vector<int> numbers(size / sizeof(int));
        trace.readBlob(region.after.value(), 0, std::as_writable_bytes(std::span(numbers)));
        return numbers;
    }
    return {};
}

Bytes tourCubin() {
    const auto trace = openTrace(fixture("cuda"));
    return trace->readBlob(trace->codeObject(trace->kernel(trace->launch(0).kernel).codeObject)->image);
}

TEST(RealCuda, IsSummarised) {
    const json summary = ask("cuda", {"summary"});
    expectKeys(summary,
               R"({"kernels": 305, "copies": 13, "fills": 1, "markers": 2, "failed_calls": 0, "lost": 0,
                            "untimed": 0, "ended": "exit 0"})");
    expectKeys(summary["calls"], R"({"cudaGraphLaunch": 3, "cudaMalloc": 7})");
    expectKeys(summary["by_kernel"][0], R"j({"name": "addOne(int*, int)", "count": 102})j");
    expectKeys(summary["devices"][0], R"({"api": "CUDA", "ordinal": 0, "name": "NVIDIA H200"})");
}

TEST(RealCuda, HasArgumentsAndCallSites) {
    const json saxpy = launchOf("cuda", 0);
    expectKeys(saxpy, R"({"grid": [4, 1, 1], "block": [256, 1, 1], "dynamic_lds": 128})");
    expectKeys(saxpy["args"][1], R"({"name": "a", "type": "float", "value": 2.5})");
    EXPECT_THAT(saxpy["call_site"]["function"].get<std::string>(), HasSubstr("runSaxpy"));

    const json kinds = launchOf("cuda", 1)["args"];
    expectKeys(kinds[3], R"({"name": "big", "value": 18446744073709551615})");
    expectKeys(kinds[5], R"({"type": "float3", "value": {"x": 1, "y": 2, "z": 3}})");
    expectKeys(kinds[6]["value"], R"({"id": -3, "mode": 2, "low": 5, "high": -7, "scale": [0.5, 1.5]})");

    // The first kernel of the graph, at each of its launches.
    EXPECT_EQ(launchOf("cuda", 5)["args"][1]["value"], 0);
    EXPECT_EQ(launchOf("cuda", 105)["args"][1]["value"], 1000);
    EXPECT_EQ(launchOf("cuda", 205)["args"][1]["value"], 5000);
}

TEST(RealCuda, NamesTheNeighboursOfAParameterThatDwarfLeavesOut) {
    const Recording recording{.trace = openTrace(fixture("cuda"))};
    EXPECT_THAT(recording.arguments(1).at(6), HasSubstr("mode=Fast (2)"));
    EXPECT_THAT(
        recording.arguments(3),
        ElementsAre("int before=1", testing::MatchesRegex("Views =.*16=global 'runs'.0."), "int after=3"));
}

TEST(RealCuda, HasDumps) {
    const auto trace = openTrace(fixture("cuda"));
    EXPECT_THAT(dumpedAfter(*trace, 4, "", 20), ElementsAre(0, 2, 6, 12, 20));
    EXPECT_THAT(dumpedAfter(*trace, 4, "factors", 16), ElementsAre(2, 3, 4, 5));
    EXPECT_THAT(trace->dumpOf(trace->launch(5)).value().skipped, HasSubstr("inside a graph"));
}

TEST(Cubin, ListsItsKernelsAndVariables) {
    const Bytes bytes = tourCubin();
    const Cubin::Symbols symbols = Cubin(bytes).symbols();
    EXPECT_THAT(symbols.kernels, testing::AllOf(testing::SizeIs(11), Contains("store")));
    EXPECT_THAT(symbols.variables,
                ElementsAre(testing::FieldsAre("factors", 16, false), testing::FieldsAre("runs", 4, false),
                            testing::FieldsAre("hidden", 4, false)));
    EXPECT_THROW(Cubin(ByteView(bytes).first(bytes.size() / 2)), Error);
}

TEST(Cubin, IsReadOrRefusedWhateverItsDamage) {
    const Bytes whole = tourCubin();
    const Cubin cubin(whole);
    const ByteView info = std::ranges::find(cubin.sections(), ".debug_info", &ElfSection::name)->contents;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable
    int refused = 0;
    int described = 0;
    for (int i = 0; i < 3000; ++i) {
        Bytes bytes = whole;
        const std::size_t at =
            i % 2 == 0 ? random() % whole.size() : info.data() - whole.data() + random() % info.size();
        bytes[at] = static_cast<std::byte>(random());
        try {
            const Cubin damaged(bytes);
            damaged.symbols();
            constexpr std::uint32_t kSizes[] = {1, 1, 2, 8, 8, 12, 24, 8};
            described += CubinParameters(damaged).find("_Z5kindscbsyd6float35ShapePKv", kSizes).has_value();
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 0);
    EXPECT_GT(described, 1500);
}

TEST(RealOpenCl, HasTimesAndArguments) {
    const json summary = ask("opencl", {"summary"});
    expectKeys(summary, R"({"kernels": 2, "lost": 0, "untimed": 0, "ended": "exit 0"})");
    EXPECT_THAT(summary["devices"].dump(), HasSubstr("NVIDIA H200"));

    const json values = launchOf("opencl", 0);
    expectKeys(values, R"({"api": "OpenCL", "kernel": "values"})");
    expectKeys(values["args"][0], R"({"name": "c", "type": "char", "value": -2})");
    expectKeys(values["args"][5]["value"], R"({"tag": 7, "pair": [-4, 5]})");
}

TEST(RealPyTorch, HasTheKernelsThatItsOwnProfilerCounted) {
    // `training_step.py profile` printed "kernels 71" on the same machine.
    expectKeys(ask("pytorch", {"summary"}), R"({"kernels": 71, "lost": 0, "untimed": 0, "pause_count": 2})");
    EXPECT_THAT(launchOf("pytorch", 70)["args"].dump(), HasSubstr("device allocation"));
    const auto trace = openTrace(fixture("pytorch"));
    for (std::uint64_t n = 0; n < trace->launchCount(); ++n) {
        const Launch launch = trace->launch(n);
        EXPECT_FALSE(launch.allocations.empty()) << n;
        EXPECT_FALSE(Recording{.trace = trace}.arguments(n).empty()) << n;
        EXPECT_EQ(trace->kernel(launch.kernel).codeObject, CodeObjectId::None) << n;
    }
}

TEST(RealPyTorch, ALambdaIsNotCalledAFloat) {
    EXPECT_NE(launchOf("pytorch", 20)["args"].at(1).at("type"), "float");
}

}  // namespace
}  // namespace lanescope::test
