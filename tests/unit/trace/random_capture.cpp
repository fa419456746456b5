#include "tests/unit/trace/random_capture.h"

#include <algorithm>
#include <array>

#include "core/lsc/open.h"
#include "core/lsc/trace_builder.h"

namespace lanescope::test {
namespace {

std::vector<PlacedEvent> makeEvents(TraceBuilder& builder, const CaptureShape& shape,
                                    std::mt19937_64& random) {
    const std::array names{builder.intern("gemm"), builder.intern("Add"), builder.intern("hipMemcpy"),
                           builder.intern("add_bias"), builder.intern("Reduce")};
    std::vector<PlacedEvent> events(shape.events);
    Time now = shape.origin;
    std::uint64_t correlation = 0;
    for (PlacedEvent& event : events) {
        event.id.track = static_cast<TrackId>(random() % shape.tracks);
        event.start = now += randomLength(random, shape.gapBits);
        event.end = event.start + randomLength(random, shape.durationBits);
        event.correlation = ++correlation;
        event.name = names[random() % names.size()];
        event.kind = static_cast<EventKind>(random() % 6);
        event.bytes = event.kind == EventKind::Copy ? random() % 1000 : 0;
        if (random() % 50 == 0) {
            event.flags = EventFlags::Failed;
            event.result = static_cast<std::int32_t>(random());
        } else if (random() % 50 == 0) {
            event.flags = EventFlags::Untimed;
            event.end = event.start;
        }
    }
    return events;
}

void sortAndPlace(std::vector<PlacedEvent>& events) {
    constexpr std::size_t kLastRow = 1023;
    std::sort(events.begin(), events.end(), [](const Event& a, const Event& b) {
        if (a.start != b.start) return a.start < b.start;
        return a.end != b.end ? a.end > b.end : a.correlation < b.correlation;
    });
    std::array<Time, kLastRow + 1> busyUntil{};
    busyUntil.fill(kMinTime);
    std::uint64_t position = 0;
    for (PlacedEvent& event : events) {
        event.id.position = position++;
        event.row = 0;
        while (event.row < kLastRow && busyUntil[event.row] > event.start) ++event.row;
        busyUntil[event.row] = event.end;
    }
}

}  // namespace

RandomCapture::RandomCapture(const std::filesystem::path& path, const CaptureShape& shape,
                             const std::function<void(const RandomCapture&)>& flushed)
    : tracks(shape.tracks) {
    std::mt19937_64 random(shape.events);
    TraceBuilder builder(path);
    for (std::uint32_t i = 0; i < shape.tracks; ++i) builder.addTrack({TrackKind::Stream, {}, i});

    std::vector<PlacedEvent> events = makeEvents(builder, shape, random);
    if (shape.arrival == Arrival::Shuffled) std::shuffle(events.begin(), events.end(), random);
    if (shape.arrival == Arrival::ByEnd)
        std::sort(events.begin(), events.end(), [](const Event& a, const Event& b) { return a.end < b.end; });
    std::size_t added = 0;
    for (const PlacedEvent& event : events) {
        const Value value = Value::number(valueOf(event));
        builder.addEvent(event.id.track, event, {&value, 1});
        tracks[toNumber(event.id.track)].push_back(event);
        if (++added % shape.flushEvery != 0) continue;
        builder.flush();
        if (!flushed) continue;
        for (std::vector<PlacedEvent>& track : tracks) sortAndPlace(track);
        flushed(*this);
    }
    builder.finish();

    for (std::vector<PlacedEvent>& track : tracks) sortAndPlace(track);
    trace = openTrace(path);
}

Time randomLength(std::mt19937_64& random, int bits) {
    const std::uint64_t limit = std::uint64_t{1} << random() % (bits + 1);
    return static_cast<Time>(random() % limit);
}

std::vector<PlacedEvent> eventsOf(const Trace& trace, TrackId track, TimeRange range) {
    std::vector<PlacedEvent> events;
    trace.forEachEvent(track, range, [&](const PlacedEvent& event) { events.push_back(event); });
    return events;
}

bool sameEvents(const std::vector<PlacedEvent>& a, const std::vector<PlacedEvent>& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const PlacedEvent& x, const PlacedEvent& y) {
        return x == y && x.id == y.id && x.row == y.row;
    });
}

}  // namespace lanescope::test
