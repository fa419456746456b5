#pragma once

// What an export says of the whole trace. Each format has a place for it that other tools pass over, and with
// it an export opens with the tracks that it had. docs/exports.md has its layout, which is released.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/capture_info.h"
#include "core/trace/event.h"

namespace lanescope {

struct Manifest {
    CaptureInfo info;
    /// A parent comes before its children.
    std::vector<Track> tracks;
    /// Is added to the file's times.
    Time timeBase = 0;
    /// The names of the fields that are hardware counters.
    std::vector<std::string> counters;
};

/// One line of JSON.
std::string encodeManifest(const Manifest& manifest);
/// Nothing if it is damaged. Throws OverLimit if a later release wrote it in a way that this one would
/// misread.
std::optional<Manifest> decodeManifest(std::string_view json);

/// "process", "thread" and so on.
std::string_view toText(TrackKind kind);

}  // namespace lanescope
