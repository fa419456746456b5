#pragma once

// Stores the instants and ranges that a program names, whichever API it uses, and lets them drive --range.
//
// They are stored also while recording is off, so that a range which spans a pause is whole. The usual path
// is one read of the clock and one record.

#include <cstdint>
#include <string_view>

#include "capture/spool/records.h"

namespace lanescope::markers {

/// Longer texts are cut.
inline constexpr std::size_t kMaxTextLength = 4096;

/// Empty for null.
std::string_view textOf(const char* text);

struct Marker {
    std::string_view text;
    /// Its domain, category, colour and payload.
    spool::MarkerRecord record{};
};

void mark(const Marker& marker);

/// These nest on the calling thread, in each domain apart. A pop with nothing to end does nothing.
void push(const Marker& marker);
void pop(std::uint32_t domain = 0);

/// These may overlap, and end on any thread.
void start(std::uint64_t id, const Marker& marker);
void stop(std::uint64_t id);

/// An id for start(). It is never 0, and its top two bits are clear.
std::uint64_t newRangeId();

/// Names a thread, a stream and so on, if a collector is listening.
void rename(spool::RenameRecord record, std::string_view name);

}  // namespace lanescope::markers
