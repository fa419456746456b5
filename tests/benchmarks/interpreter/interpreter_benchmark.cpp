// The interpreter's CPU time on each workload, against that of the same source compiled for the host.

#include <benchmark/benchmark.h>

#include <ctime>
#include <numeric>

#include "core/interpreter/scheduler.h"
#include "core/interpreter/work_group.h"
#include "tests/benchmarks/interpreter/workloads.h"
#include "tests/unit/interpreter/test_device.h"

namespace lanescope::test {
namespace {

constexpr int kTile = 16;

using Native = void (*)(const float* in, float* out, int size);

template <auto Item>
void overSquare(const float* in, float* out, int size) {
    for (int y = 0; y < size; ++y) {
        for (int x = 0; x < size; ++x) out[y * size + x] = Item(in, size, x, y);
    }
}

void sumTiles(const float* in, float* out, int size) {
    for (int y = 0; y < size; ++y) {
        for (int x = 0; x < size; x += kTile) {
            float& sum = out[(y - y % kTile) * size + x];
            const float* row = in + y * size + x;
            sum = std::accumulate(row, row + kTile, y % kTile == 0 ? 0 : sum);
        }
    }
}

template <class Work>
double cpuSeconds(Work work) {
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Runs the launch, which also decodes it.
double countInstructions(const TestDevice& device, const interpreter::DispatchSettings& settings) {
    const interpreter::Dispatch dispatch(device.memory(), settings);
    double count = 0;
    for (std::uint64_t number = 0; number < dispatch.groupCount().volume(); ++number) {
        interpreter::WorkGroup group(dispatch, dispatch.groupAt(number));
        for (unsigned turn = 0; !group.ended() && !group.fault(); ++turn)
            group.run(turn % group.waves().size(), ~0ULL);
        for (const interpreter::Wave& wave : group.waves()) count += wave.executed;
    }
    return count;
}

bool sumsAgree(const std::vector<float>& a, const std::vector<float>& b) {
    return fabs(std::accumulate(a.begin(), a.end(), 0.0) / std::accumulate(b.begin(), b.end(), 0.0) - 1) <
           1e-3;
}

/// The benchmark's argument is the number of threads.
void measure(benchmark::State& state, const char* code, const char* kernel, Native native, unsigned size) {
    std::vector<float> in(size * size);
    for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(i * i % 1009 % 17);
    std::vector<float> out(in.size());
    std::vector<float> expected(in.size());
    TestDevice device(code);
    const auto settings = device.prepare(kernel, {size, size, 1}, {kTile, kTile, 1}, {in, out, size});
    const double instructions = countInstructions(device, settings);
    interpreter::Scheduler scheduler(state.range(0));

    // The best of all runs, which other work on the machine disturbs least.
    double interpreted = INFINITY;
    double compiled = INFINITY;
    for ([[maybe_unused]] auto iteration : state) {
        interpreted = std::min(interpreted, cpuSeconds([&] { scheduler.run({device.memory(), settings}); }));
        state.PauseTiming();
        compiled = std::min(compiled, cpuSeconds([&] { native(in.data(), expected.data(), size); }));
        state.ResumeTiming();
    }
    if (!sumsAgree(out, expected)) state.SkipWithError("The interpreter's result differs from the host's.");
    state.counters["times_native"] = interpreted / compiled;
    state.counters["ns_per_wave_instruction"] = 1e9 * interpreted / instructions;
}

benchmark::internal::Benchmark* add(const char* name, const char* code, const char* kernel, Native native,
                                    unsigned size) {
    return benchmark::RegisterBenchmark(name, measure, code, kernel, native, size)
        ->Unit(benchmark::kMillisecond)
        ->MeasureProcessCPUTime()
        ->ArgName("threads")
        ->Arg(1);
}

void addWorkloads() {
    add("matrixProduct", "workloads_O3", "matrixProduct", overSquare<matrixProduct>, 256)->Arg(2);
    add("matrixProduct_O0", "workloads_O0", "matrixProduct", overSquare<matrixProduct>, 128);
    add("scaledSum", "workloads_O3", "scaledSum", overSquare<scaledSum>, 1024)->Arg(2);
    add("stencil", "workloads_O3", "stencil", overSquare<stencil>, 1024);
    add("reduction", "workloads_O3", "reduction", sumTiles, 1024);
    add("mandelbrot", "workloads_O3", "mandelbrot", overSquare<mandelbrot>, 512);
    add("singleMaths", "workloads_O3", "singleMaths", overSquare<singleMaths>, 512);
    add("doubleMaths", "workloads_O3", "doubleMaths", overSquare<doubleMaths>, 512);
}

}  // namespace
}  // namespace lanescope::test

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    lanescope::test::addWorkloads();
    benchmark::RunSpecifiedBenchmarks();
}
