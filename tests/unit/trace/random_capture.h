#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope::test {

/// The order in which a builder is given the events.
enum class Arrival { ByStart, ByEnd, Shuffled };

struct CaptureShape {
    std::string name;
    std::uint32_t tracks = 1;
    std::size_t events = 0;
    /// Gaps and durations are spread over the powers of two up to these.
    int gapBits = 10;
    int durationBits = 10;
    Time origin = 0;
    Arrival arrival = Arrival::ByStart;
    std::size_t flushEvery = SIZE_MAX;
};

/// A file of random events, beside a naive model of it: plain sorted lists.
/// Each event has a correlation of its own, and one value, which is valueOf() it.
struct RandomCapture {
    /// `flushed` is called after each flush, with `tracks` holding what was added until then.
    RandomCapture(const std::filesystem::path& path, const CaptureShape& shape,
                  const std::function<void(const RandomCapture&)>& flushed = {});

    static std::uint64_t valueOf(const Event& event) { return event.correlation * 0x9e3779b97f4a7c15; }

    /// By TrackId, in each track's order.
    std::vector<std::vector<PlacedEvent>> tracks;
    std::shared_ptr<const Trace> trace;
};

/// Below 2^bits, and as often small as large.
Time randomLength(std::mt19937_64& random, int bits);

std::vector<PlacedEvent> eventsOf(const Trace& trace, TrackId track, TimeRange range = {});

/// With their places, which Event's own comparison leaves out.
bool sameEvents(const std::vector<PlacedEvent>& a, const std::vector<PlacedEvent>& b);

}  // namespace lanescope::test
