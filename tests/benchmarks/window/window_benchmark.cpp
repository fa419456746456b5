// benchmark_window FILE: what it costs to open, draw and query a capture in the whole window, offscreen.
// The CPU times are those of all threads. It fails if the process ever held 1 GiB.

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <QApplication>
#include <QDockWidget>
#include <QHeaderView>
#include <QSettings>
#include <cstdio>
#include <random>

#include "core/base/text.h"
#include "widgets/common/background_job.h"
#include "widgets/common/trace_context.h"
#include "widgets/events/event_table.h"
#include "widgets/timeline/timeline_view.h"
#include "widgets/window/main_window.h"
#include "widgets/window/workspace.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMemoryTarget = std::uint64_t{1} << 30;
constexpr int kFrames = 50;

std::uint64_t peakMemory() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

/// Runs the window until the jobs under `part` are done and what they changed is painted.
void finishWork(const QObject& part) {
    do {
        QApplication::processEvents(hasBusyJobs(part) ? QEventLoop::WaitForMoreEvents
                                                      : QEventLoop::AllEvents);
    } while (hasBusyJobs(part));
    QApplication::processEvents();
}

/// Steps run in the order of their adding, on one window, so each peak includes those before it.
void addStep(const std::string& name, int repeats, const std::function<void()>& step) {
    benchmark::RegisterBenchmark(name.c_str(),
                                 [step](benchmark::State& state) {
                                     while (state.KeepRunning()) step();
                                     state.SetLabel("peak " + formatBytes(peakMemory()));
                                 })
        ->Iterations(repeats)
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMillisecond);
}

void addSteps(MainWindow& window, const QString& file) {
    TimelineView& timeline = window.workspace().timeline();
    addStep("OpenToFirstFrame", 1, [&, file] {
        window.openFile(file);
        while (!window.context().trace()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        finishWork(timeline);
    });
    addStep("FinishStatistics", 1, [&] { finishWork(window); });

    // Each frame is at a new place, so little of it is cached.
    for (const Time zoom : {1, 100, 10'000, 1'000'000}) {
        addStep("Frame/zoom:" + std::to_string(zoom), kFrames, [&, zoom] {
            static std::mt19937_64 random(std::random_device{}());
            const TimeRange span = window.context().trace()->span();
            const Time length = span.length() / zoom;
            const Time begin = std::uniform_int_distribution(span.begin, span.end - length)(random);
            timeline.showRange({begin, begin + length});
            finishWork(timeline);
        });
    }
    addStep("PaintAlone/zoom:1", kFrames, [&] {
        if (timeline.scene().scale.view() != timeline.scene().scale.bounds()) {
            timeline.fitAll();
            finishWork(timeline);
        }
        timeline.viewport()->repaint();
    });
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
    if (argc != 2) {
        std::fputs("Usage: benchmark_window FILE\n", stderr);
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QSettings unsaved(QString(), QSettings::IniFormat);
    applyStoredTheme(unsaved);
    MainWindow window({}, unsaved);
    QObject::connect(&window, &MainWindow::failed, [](const QString& sentence) {
        std::fprintf(stderr, "%s\n", qUtf8Printable(sentence));
        std::_Exit(2);
    });
    window.setFixedSize(1920, 1080);
    window.show();
    addSteps(window, argv[1]);
    benchmark::RunSpecifiedBenchmarks();
    std::printf("Peak memory: %s; the target is under 1 GiB.\n", formatBytes(peakMemory()).c_str());
    return peakMemory() < kMemoryTarget ? 0 : 1;
}
