#pragma once

#include <cstdint>

#include "core/trace/event.h"

namespace lanescope {

/// A point of an arrow that another tool drew between any events, such as from an operator to its gradient.
/// Calls and their device work are joined by Event::correlation instead.
struct FlowPoint {
    /// The numbers are stored in files.
    enum class Step : std::uint8_t { Start, Middle, End };

    Time time = 0;
    TrackId track{};
    /// The points of one flow share it. Once a flow has ended, a later one may use it again.
    std::uint64_t id = 0;
    StringId name = StringId::Empty;
    Step step = Step::Start;
    /// It belongs to the track's next event, and not to the innermost one at its time.
    bool bindsToNext = false;

    friend bool operator==(const FlowPoint&, const FlowPoint&) = default;
};

/// As the table of flows holds it.
constexpr Event toRecord(const FlowPoint& point) {
    return {.start = point.time,
            .end = point.time,
            .correlation = point.id,
            .name = point.name,
            .signature = SignatureId{toNumber(point.track)},
            .part = 2U * toNumber(point.step) + (point.bindsToNext ? 1U : 0U)};
}

constexpr FlowPoint toFlowPoint(const Event& record) {
    return {record.start,
            TrackId{toNumber(record.signature)},
            record.correlation,
            record.name,
            static_cast<FlowPoint::Step>(record.part / 2 % 3),
            record.part % 2 != 0};
}

}  // namespace lanescope
