#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/trace/trace.h"

namespace lanescope {

struct Analysis;

/// Something that would make the program faster. Its texts hold names from the trace as they are.
struct Advice {
    enum class Kind : std::uint8_t {
        TinyLaunches,
        Synchronise,
        PageableCopies,
        AllocationInLoop,
        LateHost,
        HeldBack,
        ExposedCommunication,
        PartialWaves,
        Spills,
    };

    Kind kind = Kind::TinyLaunches;
    std::string title;
    /// What was measured, what to do, and how the cost was estimated.
    std::string evidence;
    std::string remedy;
    std::string basis;
    /// What it may save, and that as a share of the time from the first device work to the last.
    Time cost = 0;
    double share = 0;
    /// How often it happened.
    std::uint64_t count = 0;
    /// Where to see it.
    TimeRange example{0, 0};
    std::optional<EventId> event;
};

/// "tiny-launches", "synchronise", "pageable-copies", "allocation-in-loop", "late-host", "held-back",
/// "exposed-communication", "partial-waves" or "spills".
std::string_view toText(Advice::Kind kind);

/// From all of `analysis` but its advice and lacks. The dearest first.
std::vector<Advice> advise(const Trace& trace, const Analysis& analysis);

}  // namespace lanescope
