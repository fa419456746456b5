#include "core/replay/device_printf.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string_view>

namespace lanescope::replaying {
namespace {

constexpr std::size_t kWord = 8;
constexpr int kMaxFieldWidth = 4096;

class Arguments {
public:
    explicit Arguments(ByteView bytes) : m_rest(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}

    std::optional<std::uint64_t> word() {
        if (m_rest.size() < kWord) return std::nullopt;
        std::uint64_t value = 0;
        std::memcpy(&value, m_rest.data(), kWord);
        m_rest.remove_prefix(kWord);
        return value;
    }

    std::optional<std::string_view> string() {
        if (m_rest.empty()) return std::nullopt;
        const std::string_view text = m_rest.substr(0, m_rest.find('\0'));
        m_rest.remove_prefix(std::min(m_rest.size(), (text.size() / kWord + 1) * kWord));
        return text;
    }

private:
    std::string_view m_rest;
};

std::string_view takeAny(std::string_view& format, std::string_view characters) {
    const std::string_view taken = format.substr(0, format.find_first_not_of(characters));
    format.remove_prefix(taken.size());
    return taken;
}

/// A width or a precision: digits, or a star that takes an argument.
int takeNumber(std::string_view& format, Arguments& arguments) {
    int number = 0;
    if (format.starts_with('*')) {
        format.remove_prefix(1);
        number = static_cast<int>(arguments.word().value_or(0));
    } else {
        const std::string_view digits = takeAny(format, "0123456789");
        std::from_chars(digits.data(), digits.data() + digits.size(), number);
    }
    return std::clamp(number, -kMaxFieldWidth, kMaxFieldWidth);
}

/// One conversion. The C library sees only a format that is rebuilt from checked parts.
struct Conversion {
    std::string flags;
    int width = 0;
    int precision = -1;

    template <class T>
    std::string print(const std::string& ending, T value) const {
        const std::string format = '%' + flags + "*.*" + ending;
        std::string text(std::max(std::snprintf(nullptr, 0, format.c_str(), width, precision, value), 0),
                         '\0');
        std::snprintf(text.data(), text.size() + 1, format.c_str(), width, precision, value);
        return text;
    }
};

/// `format` starts after the percent sign, and is left after the conversion.
std::optional<std::string> convert(std::string_view& format, Arguments& arguments) {
    Conversion conversion{.flags = std::string(takeAny(format, "-+ #0"))};
    conversion.width = takeNumber(format, arguments);
    if (format.starts_with('.')) {
        format.remove_prefix(1);
        conversion.precision = takeNumber(format, arguments);
    }
    const std::string length(takeAny(format, "hljztL"));
    if (format.empty()) return std::nullopt;
    const char kind = format.front();
    format.remove_prefix(1);

    if (kind == '%') return "%";
    if (kind == 's') {
        const auto text = arguments.string();
        return text ? std::optional(conversion.print("s", std::string(*text).c_str())) : std::nullopt;
    }
    const auto word = arguments.word();
    if (!word) return std::nullopt;
    const auto isOneOf = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
    if (isOneOf("diouxX")) {
        const bool narrow = length.empty() || length == "h" || length == "hh";
        return narrow ? conversion.print(length + kind, static_cast<int>(*word))
                      : conversion.print(std::string("ll") + kind, static_cast<long long>(*word));
    }
    if (isOneOf("fFeEgGaA")) return conversion.print({kind}, std::bit_cast<double>(*word));
    if (kind == 'c') return conversion.print("c", static_cast<int>(*word));
    if (kind == 'p') return conversion.print("p", reinterpret_cast<const void*>(*word));
    if (kind == 'n') return "";
    return std::nullopt;
}

}  // namespace

std::string formatDevicePrintf(ByteView message) {
    Arguments arguments(message);
    std::string_view format = arguments.string().value_or("");
    std::string text;
    for (auto percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
        text += format.substr(0, percent);
        format.remove_prefix(percent + 1);
        const auto converted = convert(format, arguments);
        if (!converted) return text;
        text += *converted;
        if (text.size() >= kMaxOutput) return text;
    }
    return text += format;
}

}  // namespace lanescope::replaying
