#include "core/analysis/range_summary.h"

#include "core/analysis/event_filter.h"
#include "core/base/error.h"
#include "core/trace/external_sorter.h"
#include "core/trace/saturating.h"

namespace lanescope {

RangeSummary summarizeRange(const Trace& trace, TimeRange range, const std::stop_token& stop) {
    struct Work {
        TimeRange time;

        bool operator<(const Work& other) const { return time.begin < other.time.begin; }
    };
    RangeSummary summary;
    ExternalSorter<Work> work;
    forEachEventOfKinds(trace, {}, range, stop, [&](const Event& event) {
        const TimeRange time = range.clippedTo({event.start, event.end});
        ++summary.events;
        if (isDeviceWork(event.kind)) work.add({time});
        if (event.kind == EventKind::Call) ++summary.calls;
        if (event.kind == EventKind::Kernel) {
            ++summary.kernels;
            addTo(summary.kernelTime, time.length());
        } else if (event.kind == EventKind::Copy) {
            ++summary.copies;
            addTo(summary.copiedBytes, event.bytes);
        }
    });
    for (Time counted = range.begin; work.next(); counted = std::max(counted, work.record().time.end)) {
        if (stop.stop_requested()) throw Cancelled();
        summary.busy += work.record().time.clippedTo({counted, kMaxTime}).length();
    }
    return summary;
}

}  // namespace lanescope
