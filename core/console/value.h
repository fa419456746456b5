#pragma once

// What an expression yields, and how `print` shows it.

#include <cstdint>
#include <string>
#include <vector>

#include "core/lanes/lane_model.h"

namespace lanescope {
class LaneSession;
}

namespace lanescope::console {

/// In the order of C's conversions: of two operands, the later type wins.
enum class ValueType { Int32, UInt32, Int64, UInt64, CodeAddress };

constexpr unsigned bitsOf(ValueType type) {
    return type <= ValueType::UInt32 ? 32 : 64;
}

constexpr bool isSigned(ValueType type) {
    return type == ValueType::Int32 || type == ValueType::Int64;
}

/// Cuts `bits` to the type's size, and widens it to 64 bits again as the type's sign asks.
std::uint64_t convert(std::uint64_t bits, ValueType type);

struct Value {
    ValueType type = ValueType::Int32;
    /// Converted to `type`. A vector has one for each lane, and any other value has one.
    std::vector<std::uint64_t> elements;

    bool isVector() const { return elements.size() > 1; }
};

Value scalarValue(std::uint64_t bits, ValueType type);

/// Typed as in ROCgdb: scalar and vector registers hold signed numbers, and the others unsigned ones.
Value registerValue(const Register& from);

inline constexpr std::string_view kFormatLetters = "xzotducfa";
inline constexpr char kNaturalFormat = '\0';

struct PrintOptions {
    /// One of kFormatLetters, or kNaturalFormat.
    char format = kNaturalFormat;
    /// More equal neighbours than this are shown once, with their count.
    std::uint64_t repeats = 10;
};

/// The session gives code addresses their names.
std::string formatValue(const Value& value, const PrintOptions& options, const LaneSession& session);

}  // namespace lanescope::console
