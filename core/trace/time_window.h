#pragma once

#include <optional>

#include "core/trace/event.h"

namespace lanescope {

/// A range as a user gives it: from the start of a trace that may not be open yet.
struct TimeWindow {
    std::optional<Time> from;
    std::optional<Time> to;

    bool isGiven() const { return from || to; }
    /// An end that is not given, or lies past the span's, is open. Throws Error if it starts past the span.
    TimeRange within(TimeRange span) const;
};

}  // namespace lanescope
