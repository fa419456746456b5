#pragma once

// Why a device was idle. Each gap in its work is shared out among causes, by what the host did meanwhile and
// by when the call for the next work began.

#include <array>
#include <optional>
#include <string_view>

#include "core/performance/work.h"

namespace lanescope {

enum class IdleCause : std::uint8_t {
    /// The call for the next work had not begun.
    HostLate,
    /// The same, but the host was in a synchronise, or was making up for the time that it had lost in one.
    Synchronise,
    /// Likewise for a call that allocates or frees.
    Allocation,
    /// From that call, or from the work before if it was queued by then, to the start.
    LaunchCost,
    /// It had long been queued, and waited for another stream, another device or a flush.
    HeldBack,
    /// Before the device's first work, or after its last.
    Outside,
    /// Recording was off, or a launch was being dumped.
    NotRecorded,
    /// The next work has no call, or untimed work may have run.
    Unknown,
};
inline constexpr std::size_t kIdleCauseCount = 8;

/// "host_late", "synchronise", "allocation", "launch_cost", "held_back", "outside", "not_recorded",
/// "unknown".
std::string_view toText(IdleCause cause);

/// As much of Work as goes by the order of time.
struct TimedWork {
    Time start = 0;
    Time end = 0;
    Time callStart = kNoTime;
    Time callEnd = kNoTime;
    std::uint64_t position = 0;
    TrackId track{};
    TrackId device{};
    StringId name = StringId::Empty;
    EventFlags flags = EventFlags::None;
    WorkClass workClass = WorkClass::Other;
    bool isOfGraph = false;

    constexpr EventId id() const { return {track, position}; }
    constexpr bool operator<(const TimedWork& other) const {
        return start != other.start ? start < other.start : callStart < other.callStart;
    }
};

struct Gap {
    TimeRange range;
    /// By IdleCause, and only what lies in the analysed range.
    std::array<Time, kIdleCauseCount> parts{};
    /// By HostBlock::Kind, the call that held the host up the longest.
    std::array<StringId, HostBlock::kKindCount> blockers{};

    Time part(IdleCause cause) const { return parts[toNumber(cause)]; }
};

struct IdleTime {
    struct OfCause {
        Time total = 0;
        std::uint64_t gaps = 0;
        /// The gap in which it was longest.
        TimeRange longest{0, 0};
        Time longestPart = 0;
    };

    /// By IdleCause. With the device's busy time, they add up to the range.
    std::array<OfCause, kIdleCauseCount> causes;

    const OfCause& of(IdleCause cause) const { return causes[toNumber(cause)]; }
};

class IdleMeter {
public:
    /// `range` must have bounds.
    explicit IdleMeter(TimeRange range) : m_range(range) {}

    /// A block of the device's process, before any work that starts after its end.
    void add(const HostBlock& block);
    /// In the order of their starts. Gives the gap that it ends, unless that is the first.
    std::optional<Gap> add(const TimedWork& work);
    IdleTime finish() &&;

private:
    /// What blocks of one kind did since the device last had work.
    struct Blocked {
        /// While the device was idle, and while it was still busy.
        Time within = 0;
        Time before = 0;
        Time lastEnd = kMinTime;
        Time longest = -1;
        StringId name = StringId::Empty;
    };

    /// Gives the gap's next `length` to `cause`, as far as `limit`.
    void take(Gap& gap, IdleCause cause, Time limit, Time length = INT64_MAX);
    Gap beginGap(Time end);
    void explain(Gap& gap, const TimedWork& next);

    TimeRange m_range;
    IdleTime m_time;
    std::optional<Time> m_busyUntil;
    /// How far the current gap has been shared out.
    Time m_explained = 0;
    std::array<Blocked, HostBlock::kKindCount> m_blocked;
    bool m_wasDisturbed = false;
    bool m_hadUntimed = false;
};

}  // namespace lanescope
