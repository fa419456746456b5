#pragma once

#include <cstdint>
#include <string_view>

namespace lanescope {

inline constexpr std::string_view kFormatLetters = "xzotducfa";
inline constexpr char kNaturalFormat = '\0';

struct PrintOptions {
    /// One of kFormatLetters, or kNaturalFormat.
    char format = kNaturalFormat;
    /// More equal neighbours than this are shown once, with their count.
    std::uint64_t repeats = 10;
    /// Of one array.
    std::uint64_t elements = 200;
};

/// As in "x/4fw".
struct Examination {
    std::uint64_t count = 1;
    /// One of kFormatLetters, or 's'.
    char format = 'x';
    /// In bytes.
    unsigned unit = 4;
};

}  // namespace lanescope
