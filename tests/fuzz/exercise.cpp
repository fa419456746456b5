#include "tests/fuzz/exercise.h"

#include "core/analysis/event_list.h"
#include "core/analysis/summary.h"
#include "core/base/deadline.h"
#include "core/buffers/overview.h"
#include "core/checks/check.h"
#include "core/console/console.h"
#include "core/export/export.h"
#include "core/replay/replay.h"
#include "core/report/report.h"
#include "tests/support/scratch_folder.h"

namespace lanescope::fuzz {
namespace {

void browse(const std::shared_ptr<const Trace>& trace) {
    summarize(*trace);
    for (const PlacedEvent& event : EventList(trace, {}).rows(0, 40)) {
        trace->details(event.id);
        trace->workOf(event);
        trace->callOf(event);
        trace->launchOf(event);
        trace->hitTest(event.id.track, event.row, event.start, 100);
    }
    for (std::uint32_t track = 0; track < trace->tracks().size(); ++track)
        trace->drawList(TrackId{track}, trace->span(), 500);
}

void inspect(const std::shared_ptr<const Trace>& trace, std::uint64_t number) {
    const ArgumentReader reader(*trace);
    reader.read(trace->launch(number));
    const DumpedLaunch launch(*trace, number, reader, NamedTypes(std::vector<std::string>()));
    const Deadline deadline(kPatience);
    for (const LaunchBuffer& buffer : launch.buffers)
        attempt([&] { summariseValues(BufferData(launch, buffer), {}, {deadline.stop(), {}}); });
    // OpenCL would start a compiler.
    if (launch.kernel().api != Api::Hip) return;
    replay(trace, number, {}, deadline.stop());
    const auto session = openLaneSession(trace, number, deadline.stop());
    Console console(*session);
    for (const char* command : {"next", "info locals", "info args", "backtrace", "list", "disassemble"})
        console.execute(command, deadline.stop());
}

}  // namespace

void exercise(const std::shared_ptr<const Trace>& trace) {
    attempt([&] { browse(trace); });
    for (std::uint64_t launch = 0; launch < std::min<std::uint64_t>(trace->launchCount(), 2); ++launch)
        attempt([&] { inspect(trace, launch); });
    // Each of the rest takes longer than the parser, so the events choose one.
    const auto choice = static_cast<std::uint64_t>(trace->span().end) + trace->eventCount();
    if (choice % 4 == 0) {
        attempt([&] { report::toHtml(report::makeReport(*trace, {})); });
    } else if (choice % 4 == 1) {
        attempt([&] { checks::checkCapture(trace, {.interprets = false}); });
    } else if (choice % 4 == 2) {
        const auto format = static_cast<ExportFormat>(choice / 4 % (toNumber(ExportFormat::RcclBinary) + 1));
        attempt([&] { exportTrace(*trace, test::ScratchFolder() / "out", {.format = format}); });
    }
}

}  // namespace lanescope::fuzz
