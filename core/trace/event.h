#pragma once

// The numbers of the enumerators here are stored in files: add to them, and never change one.

#include <bit>
#include <cstdint>
#include <string_view>

#include "core/trace/ids.h"

namespace lanescope {

/// Nanoseconds on the capture's one clock, whose zero means nothing. Show times from Trace::span().begin.
using Time = std::int64_t;

/// Every stored time lies strictly between these, so that no difference of two overflows.
inline constexpr Time kMaxTime = (Time{1} << 62) - 1;
inline constexpr Time kMinTime = -kMaxTime;

/// From `begin` up to, but without, `end`. The default is all time.
struct TimeRange {
    Time begin = kMinTime;
    Time end = kMaxTime;

    constexpr Time length() const { return end - begin; }
    /// An instant (`start == finish`) overlaps the range that it lies in.
    constexpr bool overlaps(Time start, Time finish) const {
        return begin < end && start < end && (finish > begin || start >= begin);
    }
    /// The part that both have. It has no length if there is none.
    constexpr TimeRange clippedTo(TimeRange other) const {
        const Time first = begin > other.begin ? begin : other.begin;
        const Time last = end < other.end ? end : other.end;
        return {first, last > first ? last : first};
    }
    friend constexpr bool operator==(const TimeRange&, const TimeRange&) = default;
};

/// A kind that a later release stored reads as Other.
enum class EventKind : std::uint8_t {
    Other,
    Call,
    Kernel,
    Copy,
    Fill,
    /// A range or an instant that the program named.
    Marker,
    /// Any other device work, such as a map or a barrier.
    Command,
    /// Recording was off in the process on whose track it lies.
    Pause,
    /// An operator of a framework, such as PyTorch's aten::add.
    Operator,
    /// An instant on a counter's track, whose value holds until the next.
    Sample,
};

inline constexpr EventKind kLastEventKind = EventKind::Sample;

enum class CopyDirection : std::uint8_t { Unknown, HostToDevice, DeviceToHost, DeviceToDevice, HostToHost };

enum class EventFlags : std::uint16_t {
    None = 0,
    /// The call returned an error, or the device work ended in one. A not-ready poll is none.
    Failed = 1 << 0,
    /// Its times are missing or impossible. It is an instant near its cause, and adds to no total of time.
    Untimed = 1 << 1,
    /// It was still running when its process or the capture ended, which is its `end`.
    NeverReturned = 1 << 2,
    /// Dumping changed its times.
    Disturbed = 1 << 3,
};

constexpr EventFlags operator|(EventFlags a, EventFlags b) {
    return static_cast<EventFlags>(toNumber(a) | toNumber(b));
}
constexpr EventFlags& operator|=(EventFlags& a, EventFlags b) {
    return a = a | b;
}
constexpr bool hasFlag(EventFlags flags, EventFlags flag) {
    return (toNumber(flags) & toNumber(flag)) != 0;
}

constexpr bool isDeviceWork(EventKind kind) {
    return kind == EventKind::Kernel || kind == EventKind::Copy || kind == EventKind::Fill ||
           kind == EventKind::Command;
}

/// Something that happened on a track. Events of one track may overlap or nest.
struct Event {
    Time start = 0;
    Time end = 0;
    /// Joins a call to its device work, launches and dumps; 0 for none. It is unique to the call across the
    /// capture. Any numbers work, and those that rise with time, such as a running count, are found fastest.
    std::uint64_t correlation = 0;
    /// What a copy or a fill moved. A sample keeps its value here: see sampleValue().
    std::uint64_t bytes = 0;
    /// For a kernel, its Kernel::name.
    StringId name = StringId::Empty;
    /// Describes its values and names its result.
    SignatureId signature = SignatureId::None;
    /// Tells apart the kernels of one call, such as a graph launch.
    std::uint32_t part = 0;
    /// A call's return code, or the error of device work.
    std::int32_t result = 0;
    EventKind kind = EventKind::Other;
    CopyDirection direction = CopyDirection::Unknown;
    EventFlags flags = EventFlags::None;

    constexpr Time duration() const { return end - start; }
    constexpr std::uint64_t bytesMoved() const { return kind == EventKind::Sample ? 0 : bytes; }
    constexpr double sampleValue() const {
        return kind == EventKind::Sample ? std::bit_cast<double>(bytes) : 0;
    }
    constexpr bool has(EventFlags flag) const { return hasFlag(flags, flag); }
    friend constexpr bool operator==(const Event&, const Event&) = default;
};

constexpr Event makeSample(Time time, StringId name, double value) {
    return {.start = time,
            .end = time,
            .bytes = std::bit_cast<std::uint64_t>(value),
            .name = name,
            .kind = EventKind::Sample};
}

/// "call", "kernel", "copy", "fill", "marker", "command", "pause", "operator", "sample" or "other".
std::string_view toText(EventKind kind);

/// "host to device" and so on; empty for Unknown.
std::string_view toText(CopyDirection direction);

}  // namespace lanescope
