#pragma once

// The hardware counters that a profiler read for each kernel, which are among its event's values.

#include <optional>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

/// In the order in which they first appear.
std::vector<std::string> counterNames(const Trace& trace);

/// Nothing if an event with these values lacks that counter.
std::optional<double> counterValue(const Signature& signature, std::span<const Value> values,
                                   std::string_view name);
std::optional<double> counterValue(const EventDetails& details, std::string_view name);

}  // namespace lanescope
