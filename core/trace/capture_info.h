#pragma once

// What a trace says about itself, and its tracks. Enumerators' numbers are stored in files.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/ids.h"

namespace lanescope {

using Properties = std::map<std::string, std::string>;

/// Where the times of device work came from. Mixed: processes or launches differed.
enum class TimingSource : std::uint8_t { Unknown, Activity, Events, Off, Mixed };

/// "activity", "events", "off", "mixed" or "unknown".
std::string_view toText(TimingSource source);

/// How the recorded program ended.
struct Ending {
    enum class Kind : std::uint8_t { Unknown, Exit, Signal };

    Kind kind = Kind::Unknown;
    int code = 0;

    friend bool operator==(const Ending&, const Ending&) = default;
};

/// "exit 0", "signal 9" or "unknown".
std::string toText(Ending ending);

struct CaptureInfo {
    std::vector<std::string> command;
    std::string host;
    /// Nanoseconds since 1970 (UTC) at which the capture began; 0 if unknown.
    std::int64_t startedAt = 0;
    /// The emulated GPU, such as "gfx90a". Empty for a real one.
    std::string emulatedArch;
    TimingSource timing = TimingSource::Unknown;
    Ending ending;
    /// Records that were lost, by a cause that reads well after a count: "dropped by a full spool".
    std::map<std::string, std::uint64_t> losses;
    /// Whole sentences.
    std::vector<std::string> warnings;
    Properties properties;
    /// Where the spool lies while the capture runs. Clear it before finishing.
    std::string spoolFolder;

    friend bool operator==(const CaptureInfo&, const CaptureInfo&) = default;
};

/// A kind that a later release stored reads as Other.
enum class TrackKind : std::uint8_t { Other, Process, Thread, Device, Stream };

/// Tracks form a tree. A recording has threads and devices under a process, and streams under a device.
/// Any track may hold events.
struct Track {
    TrackKind kind = TrackKind::Other;
    /// Added before this one.
    std::optional<TrackId> parent;
    /// The process or thread id, the device's ordinal, or the stream's ordinal (0 for the default stream).
    std::int64_t number = 0;
    /// The program's, thread's or device's name. May be empty.
    std::string name;
    Properties properties;

    friend bool operator==(const Track&, const Track&) = default;
};

/// "saxpy (process 412)", "Thread 413", "Device 0: gfx90a", "Stream 2".
std::string trackTitle(const Track& track);

}  // namespace lanescope
