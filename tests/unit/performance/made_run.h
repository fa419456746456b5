#pragma once

#include <gmock/gmock.h>

#include "core/lsc/trace_builder.h"
#include "core/performance/analysis.h"

namespace lanescope::test {

inline constexpr Time kMicro = 1000;
inline constexpr Time kMilli = 1000 * kMicro;

/// A trace of one thread and one device, made event by event.
struct MadeRun {
    TraceBuilder builder;
    TrackId process = builder.addTrack({TrackKind::Process, {}, 7});
    TrackId thread = builder.addTrack({TrackKind::Thread, process, 7});
    TrackId markers = builder.addTrack({TrackKind::Markers, thread});
    TrackId device = builder.addTrack(
        {TrackKind::Device, process, 0, "GPU", {{property::kArchitecture, "gfx90a:xnack-"}}});
    TrackId stream = builder.addTrack({TrackKind::Stream, device, 0});
    TrackId otherStream = builder.addTrack({TrackKind::Stream, device, 1});
    std::uint64_t correlation = 0;

    void add(TrackId track, EventKind kind, std::string_view name, Time start, Time end,
             EventFlags flags = {}) {
        builder.addEvent(
            track, {.start = start, .end = end, .name = builder.intern(name), .kind = kind, .flags = flags});
    }

    void call(std::string_view name, Time start, Time end) {
        builder.addEvent(thread, {.start = start,
                                  .end = end,
                                  .correlation = ++correlation,
                                  .name = builder.intern(name),
                                  .kind = EventKind::Call});
    }

    /// The work of the last call.
    void work(std::string_view name, Event event, std::optional<TrackId> track = {}) {
        event.correlation = correlation;
        event.name = builder.intern(name);
        builder.addEvent(track.value_or(stream), event);
    }

    /// Its call takes 4 µs.
    void launch(Time called, Time start, Time end, std::string_view name = "kernel") {
        call("hipLaunchKernel", called, called + 4 * kMicro);
        work(name, {.start = start, .end = end, .kind = EventKind::Kernel});
    }

    std::shared_ptr<const Trace> finish() { return builder.finishAndOpen(); }
};

}  // namespace lanescope::test
