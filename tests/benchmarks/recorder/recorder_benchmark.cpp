// What recording adds to a call and to a launch: one program runs without the recorder and then with it.

#include <benchmark/benchmark.h>

#include <sstream>

#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::test {
namespace {

/// In nanoseconds of CPU time; see cost.hip.
struct Costs {
    double call = 0;
    double clockRead = 0;
    double collector = 0;
};

Costs measure(std::vector<std::string> arguments, const std::vector<std::string>& program) {
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), program.begin(), program.end());
    const ProcessResult result = runLanescope(arguments, {.environment = {"LANESCOPE_EMULATOR_STRICT"}});
    Costs costs;
    std::istringstream(result.out) >> costs.call >> costs.clockRead >> costs.collector;
    return result.status == 0 ? costs : Costs();
}

void recording(benchmark::State& state, const char* runtime, const char* action, int count,
               const char* timing) {
    const ScratchFolder scratch;
    const std::vector<std::string> program{buildPath("tests/programs") / runtime / "recorder_cost", action,
                                           std::to_string(count)};
    for ([[maybe_unused]] const auto iteration : state) {
        const Costs alone = measure({"emulate"}, program);
        const Costs recorded =
            measure({"record", "--emulate", "--timing", timing, "-o", scratch / "out.lsc"}, program);
        if (alone.call == 0 || recorded.call == 0) return state.SkipWithError("The program did not run.");
        state.counters["alone_ns"] = alone.call;
        state.counters["added_ns"] = recorded.call - alone.call;
        state.counters["ratio"] = recorded.call / alone.call;
        state.counters["added_clock_reads"] = (recorded.call - alone.call) / recorded.clockRead;
        state.counters["collector_ns"] = recorded.collector;
        state.counters["file_bytes"] =
            static_cast<double>(std::filesystem::file_size(scratch / "out.lsc")) / count;
    }
}

BENCHMARK_CAPTURE(recording, call_system, "system", "call", 3'000'000, "auto")->Iterations(1);
BENCHMARK_CAPTURE(recording, call_rocm6, "rocm6", "call", 3'000'000, "auto")->Iterations(1);
BENCHMARK_CAPTURE(recording, launch_system, "system", "launch", 50'000, "auto")->Iterations(1);
BENCHMARK_CAPTURE(recording, launch_rocm6, "rocm6", "launch", 50'000, "auto")->Iterations(1);
BENCHMARK_CAPTURE(recording, untimed_launch_rocm6, "rocm6", "launch", 50'000, "off")->Iterations(1);
BENCHMARK_CAPTURE(recording, event_launch_rocm6, "rocm6", "launch", 50'000, "events")->Iterations(1);

}  // namespace
}  // namespace lanescope::test

BENCHMARK_MAIN();
