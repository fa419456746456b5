#pragma once

// The layout of an exported CSV file, which is released.

#include <array>
#include <string>
#include <string_view>

namespace lanescope::csv {

inline constexpr std::string_view kName = "name";
inline constexpr std::string_view kStart = "start_ns";
inline constexpr std::string_view kDuration = "duration_ns";
inline constexpr std::string_view kTrack = "track";
inline constexpr std::string_view kTrackId = "track_id";
inline constexpr std::string_view kFields = "fields";

/// The others are attributes (record.h). A column for each hardware counter follows them.
inline constexpr std::array<std::string_view, 29> kColumns{
    "kind",      kName,        kStart,        kDuration, kTrack,   kTrackId,  "correlation", "bytes",
    "direction", "grid",       "block",       "result",  "code",   "flags",   "value",       "queued",
    "submitted", "work_items", "dynamic_lds", "api",     "memory", "address", "ordinal",     "parent",
    "offset",    "device",     "freed",       "step",    kFields};

/// Only its letters and digits, in lower case.
std::string plainColumnName(std::string_view name);
/// Otherwise it stays among the fields.
bool canBeColumn(std::string_view counter);

/// Such a row has a piece of the manifest in its fields, after one character, and its number as its track.
inline constexpr std::string_view kManifestKind = "manifest";

/// Stands before text that a spreadsheet would take for a formula, and before text that starts with it.
inline constexpr char kGuard = '\'';

constexpr bool needsGuard(std::string_view text) {
    const std::size_t first = text.find_first_not_of(' ');
    if (first == std::string_view::npos) return !text.empty();
    // The last are the full-width forms of the signs, which some spreadsheets also take.
    return first > 0 || static_cast<unsigned char>(text[0]) < ' ' ||
           std::string_view("=+-@'#").find(text[0]) != std::string_view::npos || text.starts_with("\xef\xbc");
}

constexpr std::string_view unguarded(std::string_view text) {
    return text.starts_with(kGuard) ? text.substr(1) : text;
}

}  // namespace lanescope::csv
