#pragma once

#include <optional>
#include <string>

#include "core/base/dim3.h"
#include "core/debuginfo/source_location.h"
#include "core/trace/ids.h"

namespace lanescope::checks {

enum class Kind : std::uint8_t {
    NonFinite,
    OutOfBounds,
    Race,
    Uninitialized,
    BarrierDivergence,
    ApiError,
    Leak,
    UseAfterFree,
    CollectiveMismatch,
    CollectiveMissing,
};
inline constexpr std::size_t kKindCount = toNumber(Kind::CollectiveMissing) + 1;

/// "nan", "out-of-bounds" and so on. Scripts depend on these.
std::string_view toText(Kind kind);
std::optional<Kind> kindNamed(std::string_view name);

struct LanePlace {
    Dim3 group;
    /// Within the work-group.
    Dim3 workItem;
    std::uint32_t wave = 0;
    std::uint32_t lane = 0;
    /// The wave, as the lane console numbers it.
    std::uint64_t thread = 0;
};

struct ElementPlace {
    /// As LaunchBuffer::name.
    std::string buffer;
    std::int64_t index = 0;
    /// "out[17].x"
    std::string name;
};

struct CollectivePlace {
    /// In the job.
    std::uint32_t rank = 0;
    std::uint32_t communicator = 0;
    /// Its number in the communicator.
    std::optional<std::uint32_t> operation;
};

/// Each part is there as far as it is known. Its texts come from a file.
struct Finding {
    Kind kind = Kind::ApiError;
    /// Worth knowing, and seen in healthy programs too.
    bool isNote = false;
    /// Sentences that say what happened, without the launch and the place.
    std::string message;
    std::optional<std::uint64_t> launch;
    std::string kernel;
    std::optional<EventId> call;
    std::optional<CollectivePlace> collective;
    std::optional<ElementPlace> element;
    std::optional<LanePlace> lane;
    std::optional<SourceLocation> location;
    /// The other access of a race, or where an uninitialised value is used.
    std::optional<SourceLocation> otherLocation;
    /// Its address in the code object, and its disassembly.
    std::optional<std::uint64_t> address;
    std::string instruction;
    /// How many more launches or calls showed the same.
    std::uint64_t repeats = 0;
};

/// "work-item (5,0,0) of work-group (1,0,0)".
std::string toText(const LanePlace& place);

/// The message, led by its launch and line.
std::string fullMessage(const Finding& finding);

}  // namespace lanescope::checks
