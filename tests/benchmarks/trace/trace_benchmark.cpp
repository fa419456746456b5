// benchmark_trace [--events=N] [--keep=FILE.lsc] [Google Benchmark's flags]
//
// Writes a generated capture of N events (100 million by default) and one of a hundredth of that, then opens,
// draws and analyses both. It fails if the process ever takes 1 GiB. --keep leaves the large capture in
// FILE.lsc; with a --benchmark_filter that leaves out "write", the capture that is already there is measured.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <random>

#include "core/analysis/event_list.h"
#include "core/analysis/statistics.h"
#include "core/analysis/summary.h"
#include "core/lsc/live_reader.h"
#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"
#include "tests/support/scratch_folder.h"

namespace lanescope {
namespace {

constexpr int kPixels = 1920;
constexpr double kMiB = 1024 * 1024;
constexpr double kMemoryTargetMiB = 1024;

struct Capture {
    std::filesystem::path path;
    std::uint64_t events = 0;
};

/// Four threads, each with a stream, that launch kernels, copy and wait, with random times.
class Workload {
public:
    explicit Workload(TraceBuilder& builder) : m_builder(builder) {
        const TrackId process = builder.addTrack({TrackKind::Process, {}, 100, "generated"});
        const TrackId device = builder.addTrack({TrackKind::Device, process, 0, "gfx90a"});
        for (std::size_t i = 0; i < m_threads.size(); ++i) {
            const auto number = static_cast<std::int64_t>(i);
            m_threads[i] = {builder.addTrack({TrackKind::Thread, process, 100 + number}),
                            builder.addTrack({TrackKind::Stream, device, number})};
        }
        for (std::size_t i = 0; i < m_kernels.size(); ++i) {
            const std::string name = fmt::format("layer_{}", i);
            m_kernels[i] = {builder.addKernel({name, name}), builder.intern(name)};
        }
    }

    /// Adds one call, and its device work if there is `room` for it. Returns how many events that was.
    std::uint64_t step(std::uint64_t room) {
        Thread& thread = m_threads[m_correlation++ % m_threads.size()];
        const std::uint64_t choice = m_random() % 64;
        const Time start = thread.now + between(200, 2000);
        Event event{.start = start, .end = start + between(2000, 6000), .correlation = m_correlation};
        if (choice == 0 || room == 1) {
            event.end = std::max(event.end, thread.streamFree);
            addCall(thread, event, m_synchronize);
            return 1;
        }
        const bool copies = choice < 8;
        addCall(thread, event, copies ? m_memcpy : m_launch);

        const auto& [kernel, name] = m_kernels[choice % m_kernels.size()];
        if (!copies) {
            m_arguments.assign(24, static_cast<std::byte>(choice));
            m_builder.addLaunch({.callTime = start,
                                 .correlation = m_correlation,
                                 .kernel = kernel,
                                 .stream = thread.stream,
                                 .grid = {256, 1, 1},
                                 .block = {256, 1, 1},
                                 .arguments = m_arguments});
        }
        event.start = std::max(event.end, thread.streamFree) + between(500, 1500);
        event.end = thread.streamFree = event.start + between(1000, 2000 + 500 * static_cast<Time>(choice));
        event.name = copies ? m_copy : name;
        event.kind = copies ? EventKind::Copy : EventKind::Kernel;
        event.bytes = copies ? 4096 * choice : 0;
        m_builder.addEvent(thread.stream, event);
        return 2;
    }

private:
    struct Thread {
        TrackId track{};
        TrackId stream{};
        Time now = 0;
        Time streamFree = 0;
    };

    Time between(Time low, Time high) { return low + static_cast<Time>(m_random() % (high - low)); }

    void addCall(Thread& thread, Event call, StringId name) {
        call.name = name;
        call.kind = EventKind::Call;
        call.signature = m_signature;
        const std::array values{Value::number(0x7f0000000000 + m_random() % 16 * 4096),
                                Value::number(toNumber(thread.stream))};
        m_builder.addEvent(thread.track, call, values);
        thread.now = call.end;
    }

    TraceBuilder& m_builder;
    StringId m_launch = m_builder.intern("hipLaunchKernel");
    StringId m_memcpy = m_builder.intern("hipMemcpyAsync");
    StringId m_synchronize = m_builder.intern("hipStreamSynchronize");
    StringId m_copy = m_builder.intern("Copy");
    SignatureId m_signature = m_builder.addSignature(
        {{{"address", "void*", ValueKind::Pointer}, {"stream", "hipStream_t", ValueKind::Pointer}}});
    std::array<Thread, 4> m_threads;
    std::array<std::pair<KernelId, StringId>, 24> m_kernels;
    // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must measure the same capture.
    std::mt19937_64 m_random{1};
    std::uint64_t m_correlation = 0;
    Bytes m_arguments;
};

void generate(const Capture& capture) {
    constexpr std::uint64_t kStepsBetweenFlushes = 500'000;
    TraceBuilder builder(capture.path);
    Workload workload(builder);
    for (std::uint64_t added = 0, steps = 1; added < capture.events; ++steps) {
        added += workload.step(capture.events - added);
        if (steps % kStepsBetweenFlushes == 0) builder.flush();
    }
    builder.finish();
}

double peakMemoryMiB() {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

void drawFrame(const Trace& trace, TimeRange range) {
    for (std::uint32_t track = 0; track < trace.tracks().size(); ++track)
        benchmark::DoNotOptimize(trace.drawList(TrackId{track}, range, kPixels));
}

void write(benchmark::State& state, const Capture& capture) {
    while (state.KeepRunning()) generate(capture);
    const auto size = static_cast<double>(std::filesystem::file_size(capture.path));
    state.counters["file_MiB"] = size / kMiB;
    state.counters["bytes_per_event"] = size / static_cast<double>(capture.events);
}

void firstPicture(benchmark::State& state, const Capture& capture) {
    while (state.KeepRunning()) {
        const auto trace = openTrace(capture.path);
        benchmark::DoNotOptimize(summarize(*trace));
        drawFrame(*trace, trace->span());
    }
}

/// Each frame jumps to a random place and zoom, so that the cache helps least.
void jump(benchmark::State& state, const Capture& capture) {
    const auto trace = openTrace(capture.path);
    const TimeRange span = trace->span();
    std::mt19937_64 random(capture.events);
    while (state.KeepRunning()) {
        const Time length = std::max(span.length() >> random() % 20, Time{1});
        const Time begin = span.begin + static_cast<Time>(random() % (span.length() - length + 1));
        drawFrame(*trace, {begin, begin + length});
    }
}

/// Each frame is a tenth narrower than the last, as under the wheel, from the whole capture to 100 µs.
void zoom(benchmark::State& state, const Capture& capture) {
    const auto trace = openTrace(capture.path);
    const TimeRange span = trace->span();
    std::mt19937_64 random(capture.events);
    Time centre = 0;
    Time reach = 0;
    while (state.KeepRunning()) {
        if (reach < 50'000) {
            centre = span.begin + static_cast<Time>(random() % span.length());
            reach = span.length();
        }
        drawFrame(*trace, {centre - reach, centre + reach});
        reach -= reach / 10;
    }
}

void scrollList(benchmark::State& state, const Capture& capture) {
    const EventList list(openTrace(capture.path), {});
    std::mt19937_64 random(capture.events);
    while (state.KeepRunning()) benchmark::DoNotOptimize(list.rows(random() % list.size(), 100));
}

void statistics(benchmark::State& state, const Capture& capture) {
    const auto trace = openTrace(capture.path);
    while (state.KeepRunning()) benchmark::DoNotOptimize(computeStatistics(*trace, {}));
}

void sortList(benchmark::State& state, const Capture& capture) {
    const auto trace = openTrace(capture.path);
    while (state.KeepRunning())
        benchmark::DoNotOptimize(EventList(trace, {.sortBy = EventColumn::Duration}).rows(0, 100));
}

/// Writes the capture again, and after each flush takes a snapshot and draws it. The time of an update must
/// not grow with the file.
void follow(benchmark::State& state, const Capture& capture) {
    constexpr std::uint64_t kEventsInFlush = 100'000;
    const std::filesystem::path output = capture.path.string() + ".live";
    TraceBuilder builder(output);
    Workload workload(builder);
    const auto reader = LiveReader::open(builder.partialPath());
    std::vector<double> times;
    while (state.KeepRunning()) {
        for (std::uint64_t added = 0; added < capture.events;) {
            const std::uint64_t goal = std::min(added + kEventsInFlush, capture.events);
            while (added < goal) added += workload.step(goal - added);
            builder.flush();
            const std::clock_t start = std::clock();
            const auto trace = reader->update();
            drawFrame(*trace, trace->span());
            times.push_back(1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
            if (trace->eventCount() != added) state.SkipWithError("A snapshot lacks events.");
        }
    }
    builder.abandon();
    const auto tenth = static_cast<std::ptrdiff_t>((times.size() + 9) / 10);
    const double first = std::accumulate(times.begin(), times.begin() + tenth, 0.0);
    const double last = std::accumulate(times.end() - tenth, times.end(), 0.0);
    state.counters["first_tenth_ms"] = first / static_cast<double>(tenth);
    state.counters["last_tenth_ms"] = last / static_cast<double>(tenth);
    state.counters["last_to_first"] = last / first;
}

struct Case {
    std::string_view name;
    void (*run)(benchmark::State&, const Capture&);
    int iterations;
};

constexpr std::array kCases{Case{"write", write, 1},
                            Case{"first_picture", firstPicture, 20},
                            Case{"frame_jump", jump, 500},
                            Case{"frame_zoom", zoom, 500},
                            Case{"list_jump", scrollList, 100},
                            Case{"statistics", statistics, 1},
                            Case{"sort", sortList, 1},
                            Case{"follow", follow, 1}};

void registerCase(const Case& measured, const Capture& capture) {
    const auto run = [measured, capture](benchmark::State& state) {
        const bool writes = measured.run == write || measured.run == follow;
        if (!writes && !std::filesystem::exists(capture.path)) generate(capture);
        measured.run(state, capture);
        state.counters["peak_MiB"] = peakMemoryMiB();
    };
    benchmark::RegisterBenchmark(fmt::format("{}/{}", measured.name, capture.events).c_str(), run)
        ->Iterations(measured.iterations)
        ->Unit(benchmark::kMillisecond);
}

int runBenchmarks(std::span<char*> arguments) {
    const test::ScratchFolder folder;
    Capture large{folder / "large.lsc", 100'000'000};
    for (const std::string_view argument : arguments) {
        const std::string value(argument.substr(argument.find('=') + 1));
        if (argument.starts_with("--keep=")) {
            large.path = value;
        } else if (argument.starts_with("--events=") && std::strtoll(value.c_str(), nullptr, 10) >= 10'000) {
            large.events = std::stoull(value);
        } else {
            fmt::print(stderr, "Usage: benchmark_trace [--events=N (10000 or more)] [--keep=FILE.lsc]\n");
            return 2;
        }
    }
    for (const Case& measured : kCases) {
        registerCase(measured, {folder / "small.lsc", large.events / 100});
        registerCase(measured, large);
    }
    benchmark::RunSpecifiedBenchmarks();
    fmt::print("Peak memory: {:.0f} MiB (target: under {:.0f}).\n", peakMemoryMiB(), kMemoryTargetMiB);
    return peakMemoryMiB() < kMemoryTargetMiB ? 0 : 1;
}

}  // namespace
}  // namespace lanescope

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    try {
        return lanescope::runBenchmarks(std::span(argv, argc).subspan(1));
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        return 2;
    }
}
