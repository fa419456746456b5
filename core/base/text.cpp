#include "core/base/text.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace lanescope {
namespace {

std::string threeDigits(double value, std::string_view unit) {
    const double size = std::abs(value);
    const int decimals = size < 9.995 ? 2 : (size < 99.95 ? 1 : 0);
    return fmt::format("{:.{}f} {}", value, decimals, unit);
}

/// The length of the printable UTF-8 character that starts `text`, or 0 if there is none.
std::size_t printableLength(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7f ? 1 : 0;
    if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
    const std::size_t length = byte(0) < 0xe0 ? 2 : (byte(0) < 0xf0 ? 3 : 4);
    if (text.size() < length) return 0;
    char32_t code = byte(0) & (0x7fU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if ((byte(i) & 0xc0) != 0x80) return 0;
        code = code << 6 | (byte(i) & 0x3fU);
    }
    // Two-byte characters below U+00A0 are the C1 controls; longer ones below their range are overlong.
    constexpr std::array<char32_t, 5> kSmallest{0, 0, 0xa0, 0x800, 0x10000};
    // XML, and so SVG, allows none of these.
    const bool isNoCharacter = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code >= kSmallest[length] && code <= 0x10ffff && !isNoCharacter ? length : 0;
}

}  // namespace

std::string formatDuration(std::int64_t nanoseconds) {
    auto value = static_cast<double>(nanoseconds);
    if (std::abs(value) < 1000) return fmt::format("{} ns", nanoseconds);
    for (const char* unit : {"µs", "ms"}) {
        value /= 1000;
        if (std::abs(value) < 999.5) return threeDigits(value, unit);
    }
    return threeDigits(value / 1000, "s");
}

std::string formatTime(std::int64_t sinceStart, std::int64_t resolution) {
    const std::int64_t size = std::abs(sinceStart);
    std::int64_t unit = 1;
    std::size_t unitIndex = 0;
    for (; unitIndex < 3 && std::max(size, resolution) / unit >= 1000; ++unitIndex) unit *= 1000;

    std::string text = std::to_string(size / unit);
    int digits = 0;
    for (std::int64_t place = unit / 10; place > 0 && place * 10 > resolution; place /= 10, ++digits) {
        if (digits % 3 == 0) text += digits == 0 ? "." : "\u202f";  // A narrow space groups digits.
        text += std::to_string(size / place % 10);
    }
    constexpr std::array kUnits{" ns", " µs", " ms", " s"};
    return (sinceStart < 0 ? "-" : "") + text + kUnits[unitIndex];
}

std::string formatPercent(double share) {
    return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", share * 100);
}

std::string formatRate(double bytesPerSecond) {
    for (const char* unit : {"B/s", "kB/s", "MB/s", "GB/s"}) {
        if (bytesPerSecond < 999.5) return threeDigits(bytesPerSecond, unit);
        bytesPerSecond /= 1000;
    }
    return threeDigits(bytesPerSecond, "TB/s");
}

std::string formatBytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    auto value = static_cast<double>(bytes);
    for (const char* unit : {"KiB", "MiB", "GiB"}) {
        value /= 1024;
        if (value < 1023.5) return threeDigits(value, unit);
    }
    return threeDigits(value / 1024, "TiB");
}

std::string formatCount(std::uint64_t count) {
    std::string text = std::to_string(count);
    for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
    return text;
}

std::string formatCount(std::uint64_t count, std::string_view singular, std::string_view plural) {
    if (count == 1) return fmt::format("1 {}", singular);
    if (plural.empty()) return fmt::format("{} {}s", formatCount(count), singular);
    return fmt::format("{} {}", formatCount(count), plural);
}

std::string formatDim3(Dim3 size) {
    return fmt::format("{} × {} × {}", size.x, size.y, size.z);
}

std::string elided(std::string_view text, std::size_t length) {
    if (text.size() <= length) return std::string(text);
    while (length > 0 && (static_cast<unsigned char>(text[length]) & 0xc0) == 0x80) --length;
    return std::string(text.substr(0, length)) + "…";
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        if (const std::size_t length = printableLength(text)) {
            result += text.substr(0, length);
            text.remove_prefix(length);
        } else {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
            text.remove_prefix(1);
        }
    }
    return result;
}

}  // namespace lanescope
