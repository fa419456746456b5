#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace lanescope::cli {

/// A number of seconds, or a number and a unit. Throws Error, which names `flag`.
std::optional<std::chrono::nanoseconds> parseTime(const std::optional<std::string>& text, const char* flag);

}  // namespace lanescope::cli
