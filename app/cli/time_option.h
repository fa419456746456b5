#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "app/cli/commands.h"
#include "core/trace/time_window.h"

namespace lanescope::cli {

/// A number of seconds, or a number and a unit. Throws Error, which names `flag`.
std::optional<std::chrono::nanoseconds> parseTime(const std::optional<std::string>& text, const char* flag);

/// Throws Error.
TimeWindow parseWindow(const RangeOptions& options);

}  // namespace lanescope::cli
