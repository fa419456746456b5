#pragma once

// How numbers and foreign text are shown to people, the same in the terminal and in the window.

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/dim3.h"

namespace lanescope {

/// "840 ns", "12.3 µs", "4.56 ms", "7.89 s".
std::string formatDuration(std::int64_t nanoseconds);

/// A time from the start of a trace, in the unit that suits it and with as many digits as `resolution` needs.
std::string formatTime(std::int64_t sinceStart, std::int64_t resolution = 1);

/// "12.3%" for 0.123, and "<0.1%" for what would round to nothing.
std::string formatPercent(double share);

/// "12.3 GB/s", in powers of ten.
std::string formatRate(double bytesPerSecond);

/// "512 B", "1.50 KiB", "64.0 MiB".
std::string formatBytes(std::uint64_t bytes);

/// "1,234,567".
std::string formatCount(std::uint64_t count);

/// "1 launch", "2 launches". Without `plural`, an "s" is added.
std::string formatCount(std::uint64_t count, std::string_view singular, std::string_view plural = {});

/// "16 × 16 × 1".
std::string formatDim3(Dim3 size);

/// Cuts text to about so many bytes, between characters, and ends it in "…" if it was longer.
std::string elided(std::string_view text, std::size_t length);

/// Writes control characters and invalid UTF-8 as \xNN, so that text from a file cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace lanescope
