// benchmark_buffer FILE...: what it costs to show the first buffer of each file's first launch in the whole
// window, offscreen. It fails if the process ever held 512 MiB.

#include <QDockWidget>
#include <QSettings>
#include <chrono>
#include <cstdio>
#include <random>

#include "core/base/text.h"
#include "core/buffers/dumped_launch.h"
#include "tests/benchmarks/window/offscreen_window.h"
#include "tests/benchmarks/window/window_steps.h"
#include "widgets/buffers/buffer_view.h"
#include "widgets/buffers/element_table.h"
#include "widgets/common/trace_context.h"
#include "widgets/window/main_window.h"

namespace lanescope {
namespace {

void measure(const char* step, int repeats, const std::function<void()>& run) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) run();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    std::printf("  %-28s %9.1f ms\n", step, taken.count() / repeats);
}

void measureFile(MainWindow& window, const char* file) {
    window.openFile(file);
    finishWork(window);
    const Trace& trace = *window.context().trace();
    const DumpedLaunch launch(trace, 0, ArgumentReader(trace), {});
    const LaunchBuffer& buffer = launch.buffers.at(0);
    std::printf("%s: %s\n", file, formatBytes(buffer.size()).c_str());

    auto& dock = *window.findChild<QDockWidget*>("buffer");
    auto& view = dynamic_cast<BufferView&>(*dock.widget());
    auto& table = *view.findChild<ElementTable*>("elements");
    dock.raise();
    view.showPlace({.launch = 0, .name = buffer.name});
    measure("First rows", 1, [&] {
        while (table.model()->rowCount() == 0) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        table.viewport()->repaint();
    });
    std::mt19937_64 random(std::random_device{}());
    measure("Jump to a random element", 100, [&] {
        table.goTo(random() % (buffer.size() / buffer.range.type.size));
        finishWork(table);
    });
    measure("Minimum, maximum and mean", 1, [&] { finishWork(view); });
    for (const char* page : {"plot", "histogram", "image", "table"}) {
        measure(page, 1, [&] {
            view.choose(page);
            finishWork(view);
        });
    }
}

}  // namespace
}  // namespace lanescope

int main(int argc, char** argv) {
    using namespace lanescope;
    if (argc < 2) {
        std::fputs("Usage: benchmark_buffer FILE...\n", stderr);
        return 2;
    }
    OffscreenWindow offscreen(argc, argv);
    MainWindow& window = offscreen.get();
    for (const char* file : std::span(argv, argc).subspan(1)) measureFile(window, file);
    std::printf("Peak memory: %s; the target is under 512 MiB.\n", formatBytes(peakMemory()).c_str());
    return peakMemory() < std::uint64_t{512} << 20 ? 0 : 1;
}
