#pragma once

// What a trace says about itself, and its tracks. Enumerators' numbers are stored in files.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/ids.h"

namespace lanescope {

using Properties = std::map<std::string, std::string>;

/// The keys of properties that have a meaning to Lanescope.
namespace property {

// Of a capture.
/// What an imported file was, such as "PyTorch profiler JSON".
inline constexpr const char* kFormat = "format";
/// The nanoseconds since 1970 (UTC) at which the trace's clock read 0, in decimal.
inline constexpr const char* kClockOrigin = "clock origin";

/// The values of --dtype, a line each.
inline constexpr const char* kElementTypes = "dtype";
/// Present if launches were scanned by --dump-on-nan, and only an offender was dumped.
inline constexpr const char* kDumpOnNan = "dump on nan";
/// For the folder of one launch, the number that this had in its capture.
inline constexpr const char* kExtractedLaunch = "extracted launch";
// Of any track.
/// Stands in place of the title that its kind, number and name would give it.
inline constexpr const char* kTitle = "title";
/// A number in decimal, by which it is sorted among its siblings before its own number counts.
inline constexpr const char* kSortIndex = "sort index";

/// Of a counter.
inline constexpr const char* kUnit = "unit";
inline constexpr const char* kBytesUnit = "bytes";

// Of a device.
inline constexpr const char* kApi = "api";
inline constexpr const char* kPciAddress = "pci address";
inline constexpr const char* kDriverVersion = "driver version";
/// Such as "gfx90a:xnack-" or "sm_90".
inline constexpr const char* kArchitecture = "architecture";
/// The name that the program gave it.
inline constexpr const char* kLabel = "label";

/// Of a stream.
inline constexpr const char* kHandle = "handle";

// Of a process.
inline constexpr const char* kRank = "rank";
/// Where several files are open as one, the name of its own.
inline constexpr const char* kFile = "file";
/// Then the name of a library.
inline constexpr std::string_view kVersionPrefix = "version ";
/// Then the name of an environment variable.
inline constexpr std::string_view kVariablePrefix = "variable ";
/// In an unfinished capture, the start of a pause that has not ended: see Trace::pausedSince().
inline constexpr const char* kPausedSince = "paused since";

}  // namespace property

enum class Api : std::uint8_t { Hip, OpenCl, Cuda };

/// "HIP", "OpenCL" or "CUDA".
std::string_view toText(Api api);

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
    /// The functions whose calls were left out, and how many there were, if they were counted.
    std::map<std::string, std::optional<std::uint64_t>> excluded;
    /// Whole sentences.
    std::vector<std::string> warnings;
    Properties properties;
    /// Where the spool lies while the capture runs. Clear it before finishing.
    std::string spoolFolder;

    friend bool operator==(const CaptureInfo&, const CaptureInfo&) = default;
};

/// A kind that a later release stored reads as Other.
enum class TrackKind : std::uint8_t { Other, Process, Thread, Device, Stream, Markers, Counter };

inline constexpr TrackKind kLastTrackKind = TrackKind::Counter;

/// The name of the markers' track for the domain that has none.
inline constexpr const char* kDefaultMarkerDomain = "Markers";

/// Tracks form a tree. A recording has threads and devices under a process, and streams under a device.
/// Markers lie under their thread, or under their process if they can cross threads, with a track for each
/// domain. Any track may hold events: those of a process are its pauses.
struct Track {
    TrackKind kind = TrackKind::Other;
    /// Added before this one.
    std::optional<TrackId> parent;
    /// The process or thread id, the device's ordinal, or the stream's ordinal (0 for the default stream).
    std::int64_t number = 0;
    /// The program's, thread's, device's, stream's or marker domain's name. May be empty.
    std::string name;
    Properties properties;

    friend bool operator==(const Track&, const Track&) = default;
};

/// "saxpy (process 412)", "Thread 413", "Device 0: gfx90a", "Stream 2", "Markers: NCCL".
std::string trackTitle(const Track& track);

}  // namespace lanescope
