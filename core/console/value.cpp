#include "core/console/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/console/frames.h"
#include "core/lanes/lane_session.h"

namespace lanescope::console {
namespace {

template <typename Float, typename Bits>
std::string formatFloat(Bits bits) {
    using Limits = std::numeric_limits<Float>;
    const auto number = std::bit_cast<Float>(bits);
    if (!std::isnan(number)) return fmt::format("{:.{}g}", number, Limits::max_digits10);
    const Bits payload = bits & ((Bits{1} << (Limits::digits - 1)) - 1);
    return fmt::format("{}nan({:#x})", std::signbit(number) ? "-" : "", payload);
}

std::string formatCharacter(std::uint8_t byte) {
    constexpr std::string_view kEscaped = "\a\b\t\n\v\f\r'\\";
    constexpr std::string_view kEscapes = "abtnvfr'\\";
    const int number = byte < 0x80 ? byte : byte - 0x100;
    const auto character = static_cast<char>(byte);
    if (const std::size_t index = kEscaped.find(character); index != std::string_view::npos) {
        return fmt::format("{} '\\{}'", number, kEscapes[index]);
    }
    if (byte < ' ' || byte > '~') return fmt::format("{} '\\{:03o}'", number, byte);
    return fmt::format("{} '{}'", number, character);
}

std::string formatAddress(std::uint64_t address, const LaneSession& session) {
    const CodePlace place = session.placeAt(address);
    if (place.symbol.empty()) return fmt::format("{:#x}", address);
    return fmt::format("{:#x} {}", address, symbolText(place));
}

std::string formatElement(std::uint64_t element, ValueType type, char format, const LaneSession& session) {
    const bool wide = bitsOf(type) == 64;
    const std::uint64_t bits = convert(element, wide ? ValueType::UInt64 : ValueType::UInt32);
    const auto signedBits =
        static_cast<std::int64_t>(convert(bits, wide ? ValueType::Int64 : ValueType::Int32));
    switch (format) {
    case 'x': return fmt::format("{:#x}", bits);
    case 'z': return fmt::format("0x{:0{}x}", bits, bitsOf(type) / 4);
    case 'o': return fmt::format("{:#o}", bits);
    case 't': return fmt::format("{:b}", bits);
    case 'd': return std::to_string(signedBits);
    case 'u': return std::to_string(bits);
    case 'c': return formatCharacter(static_cast<std::uint8_t>(bits));
    case 'f': return wide ? formatFloat<double>(bits) : formatFloat<float>(static_cast<std::uint32_t>(bits));
    case 'a': return formatAddress(bits, session);
    default:
        if (type == ValueType::CodeAddress) return "(void (*)()) " + formatAddress(bits, session);
        return isSigned(type) ? std::to_string(signedBits) : std::to_string(bits);
    }
}

ValueType typeOf(const Register& from) {
    if (from.name == "pc") return ValueType::CodeAddress;
    if (from.bits == 64) return ValueType::UInt64;
    return from.kind == Register::Kind::Special ? ValueType::UInt32 : ValueType::Int32;
}

}  // namespace

std::uint64_t convert(std::uint64_t bits, ValueType type) {
    if (type == ValueType::Int32) return static_cast<std::uint64_t>(static_cast<std::int32_t>(bits));
    if (type == ValueType::UInt32) return static_cast<std::uint32_t>(bits);
    return bits;
}

Value scalarValue(std::uint64_t bits, ValueType type) {
    return {type, {convert(bits, type)}};
}

Value registerValue(const Register& from) {
    Value value{typeOf(from), from.values};
    for (std::uint64_t& element : value.elements) element = convert(element, value.type);
    return value;
}

std::string formatValue(const Value& value, const PrintOptions& options, const LaneSession& session) {
    std::string text;
    for (auto next = value.elements.begin(); next != value.elements.end();) {
        const std::uint64_t element = *next;
        const auto runEnd =
            std::find_if(next, value.elements.end(), [&](auto other) { return other != element; });
        const auto run = static_cast<std::uint64_t>(runEnd - next);
        if (!text.empty()) text += ", ";
        text += formatElement(element, value.type, options.format, session);
        if (run > options.repeats) {
            text += fmt::format(" <repeats {} times>", run);
            next = runEnd;
        } else {
            ++next;
        }
    }
    return value.isVector() ? fmt::format("{{{}}}", text) : text;
}

}  // namespace lanescope::console
