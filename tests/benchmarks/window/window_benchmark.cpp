// benchmark_window FILE [LARGER]: what it costs to open, draw and query captures in the whole window,
// offscreen. With two, it ends with the ratios of their wall times. It fails if the process ever held 1 GiB.

#include <benchmark/benchmark.h>

#include <QApplication>
#include <QDockWidget>
#include <QHeaderView>
#include <QSettings>
#include <chrono>
#include <cstdio>
#include <random>

#include "core/base/text.h"
#include "tests/benchmarks/window/offscreen_window.h"
#include "tests/benchmarks/window/window_steps.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/event_table.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/main_window.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMemoryTarget = std::uint64_t{1} << 30;
constexpr int kFrames = 200;

/// By step, the milliseconds that each file took.
using Times = std::vector<std::pair<std::string, std::vector<double>>>;

/// Steps run in the order of their adding, on one window, so each peak includes those before it.
void addStepTo(Times& times, const std::string& name, int repeats, const std::function<void()>& step) {
    const auto run = [&times, name, repeats, step](benchmark::State& state) {
        const auto start = std::chrono::steady_clock::now();
        while (state.KeepRunning()) step();
        const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
        const auto known = std::ranges::find(times, name, &Times::value_type::first);
        (known != times.end() ? *known : times.emplace_back(name, 0))
            .second.push_back(taken.count() / repeats);
        state.SetLabel("peak " + formatBytes(peakMemory()));
    };
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->Iterations(repeats)
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMillisecond);
}

void addSteps(MainWindow& window, const QString& file, Times& times) {
    TimelineView& timeline = window.workspace().timeline();
    const auto addStep = std::bind_front(addStepTo, std::ref(times));
    addStep("OpenToFirstFrame", 1, [&, file] {
        window.context().setTrace(nullptr);
        window.openFile(file);
        // Derived counters and analyses come later, and count towards the next step.
        while (!timeline.scene().frame.trace()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        timeline.viewport()->repaint();
    });
    addStep("FinishInBackground", 1, [&] { finishWork(window); });

    // Equal lengths of time hold about as many events in either file. A jump leads to a random place, of
    // which little is cached in a large file; a pan moves on by a twentieth of the view.
    for (const bool jumps : {false, true}) {
        for (const Time wanted : {kMaxTime, Time{100'000'000}, Time{1'000'000}, Time{10'000}}) {
            const std::string view = wanted == kMaxTime ? "all" : std::to_string(wanted / 1000) + "us";
            addStep((jumps ? "Jump/" : "Pan/") + view, kFrames, [&, jumps, wanted] {
                static std::mt19937_64 random(std::random_device{}());
                const TimeRange span = window.context().trace()->span();
                const Time length = std::min(span.length(), wanted);
                const TimeRange shown = timeline.scene().scale.view();
                Time begin = shown.begin + length / 20;
                if (jumps || shown.length() > 2 * length || begin + length > span.end)
                    begin = std::uniform_int_distribution(span.begin, span.end - length)(random);
                timeline.showRange({begin, begin + length}, 0);
                finishWork(timeline);
            });
        }
    }
    addStep("SortEventsByDuration", 1, [&] {
        window.workspace().findEvents();
        window.findChild<QDockWidget*>("events")
            ->findChild<QTableView*>()
            ->horizontalHeader()
            ->setSortIndicator(EventPageModel::Duration, Qt::DescendingOrder);
        finishWork(window);
    });
}

}  // namespace
}  // namespace lanescope

int main(int argc, char** argv) {
    using namespace lanescope;
    benchmark::Initialize(&argc, argv);
    if (argc != 2 && argc != 3) {
        std::fputs("Usage: benchmark_window FILE [LARGER]\n", stderr);
        return 2;
    }
    OffscreenWindow offscreen(argc, argv);
    MainWindow& window = offscreen.get();
    Times times;
    for (const char* file : std::span(argv, argc).subspan(1)) addSteps(window, file, times);
    benchmark::RunSpecifiedBenchmarks();
    for (const auto& [step, taken] : times) {
        if (taken.size() == 2)
            std::printf("%-22s %9.1f ms %9.1f ms %7.2f times\n", step.c_str(), taken[0], taken[1],
                        taken[1] / taken[0]);
    }
    std::printf("Peak memory: %s; the target is under 1 GiB.\n", formatBytes(peakMemory()).c_str());
    return peakMemory() < kMemoryTarget ? 0 : 1;
}
