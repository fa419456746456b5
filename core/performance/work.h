#pragma once

// Device work with all that the analyses need to know of it, wherever in the trace that is kept.

#include <cstdint>

#include "core/trace/event.h"
#include "core/trace/launch.h"

namespace lanescope {

/// Other: maps, barriers and graphs that were traced whole.
enum class WorkClass : std::uint8_t { Compute, Communication, Copy, Other };
inline constexpr std::size_t kWorkClassCount = 4;

/// The host's side of a copy.
enum class HostMemory : std::uint8_t { Unknown, Pageable, Pinned };

/// Stands for a time that the trace does not give.
inline constexpr Time kNoTime = kMinTime;

/// The markers and operators that were open at some time, as RangeMeter numbers them.
enum class RangeContext : std::uint32_t { None };

/// The call that caused device work.
struct Cause {
    Time start = kNoTime;
    Time end = kNoTime;
    StringId name = StringId::Empty;
    RangeContext context = RangeContext::None;

    constexpr bool isKnown() const { return start != kNoTime; }
};

/// What one launch of a kernel needed. Members that the trace does not give are kUnknown.
struct KernelNeeds {
    static constexpr std::uint32_t kUnknown = KernelResources::kUnknown;

    std::uint32_t groupSize = kUnknown;
    /// For each work-item; AMD's accumulation registers are among them where they share a file.
    std::uint32_t registers = kUnknown;
    std::uint32_t accumulationRegisters = kUnknown;
    std::uint32_t scalarRegisters = kUnknown;
    std::uint32_t lds = kUnknown;
    std::uint32_t privateBytes = kUnknown;
    std::uint32_t spills = kUnknown;
    std::uint32_t waveSize = kUnknown;

    friend constexpr auto operator<=>(const KernelNeeds&, const KernelNeeds&) = default;
};

struct Work {
    Event event;
    EventId id;
    /// Its device's track, or else the nearest thing to one.
    TrackId device{};
    WorkClass workClass = WorkClass::Other;
    HostMemory hostMemory = HostMemory::Unknown;
    Cause cause;
    /// As OpenCL and rocprof report them.
    Time queued = kNoTime;
    Time submitted = kNoTime;
    KernelNeeds needs;
    /// How many work-groups a kernel had; 0 if that is unknown.
    std::uint64_t groups = 0;

    constexpr bool isTimed() const { return !event.has(EventFlags::Untimed); }
};

/// A time in which the host could give the device nothing, or in which it is not known what it did.
struct HostBlock {
    enum class Kind : std::uint8_t { Synchronise, Allocation, Pause };
    static constexpr std::size_t kKindCount = 3;

    Time start = 0;
    Time end = 0;
    TrackId process{};
    StringId name = StringId::Empty;
    Kind kind = Kind::Synchronise;

    /// By end.
    constexpr bool operator<(const HostBlock& other) const { return end < other.end; }
};

/// `part / whole`, or 0 if there is no whole.
template <typename Part, typename Whole>
constexpr double shareOf(Part part, Whole whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace lanescope
