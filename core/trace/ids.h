#pragma once

// Each kind of index has its own type, so that one cannot stand in for another.

#include <compare>
#include <cstdint>
#include <type_traits>

namespace lanescope {

/// Counts from 0, in the order in which tracks were added.
enum class TrackId : std::uint32_t {};

enum class StringId : std::uint32_t { Empty };
enum class EnumId : std::uint32_t { None };
enum class SignatureId : std::uint32_t { None };
enum class KernelId : std::uint32_t { None };
enum class CodeObjectId : std::uint32_t { None };
enum class ProgramId : std::uint32_t { None };
enum class StackId : std::uint32_t { None };

template <typename Enum>
constexpr std::underlying_type_t<Enum> toNumber(Enum value) {
    return static_cast<std::underlying_type_t<Enum>>(value);
}

/// An event's place in one Trace: its track, and its position in that track's time order.
struct EventId {
    TrackId track{};
    std::uint64_t position = 0;

    friend constexpr auto operator<=>(const EventId&, const EventId&) = default;
};

/// Stored bytes, such as a code object or a buffer's contents. The default is the empty blob.
/// Within one trace, equal contents have equal numbers.
struct Blob {
    std::uint64_t number = 0;
    std::uint64_t size = 0;

    friend constexpr bool operator==(const Blob&, const Blob&) = default;
};

}  // namespace lanescope
