#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/colors.h"

namespace lanescope {

/// Marks a fault in a heat map. No colour of the scale is near it, under any common colour blindness.
inline constexpr Rgb kFaultRgb = 0x2f7bff;

/// Where a value lies on the scale. One outlier must not make all the rest look alike.
inline double heatShare(double value, double greatest) {
    return greatest > 0 ? std::sqrt(value / greatest) : 0;
}

/// From `cold` at 0 to the strongest at 1. Its lightness moves steadily away from that of `cold`.
constexpr Rgb heatRgb(Rgb cold, double share) {
    const bool isDark = (cold >> 8 & 0xff) < 0x80;
    const std::array<Rgb, 3> stops{cold, isDark ? 0xd55e00U : 0xf0a030U, isDark ? 0xffe97aU : 0x8f1d00U};
    const double place = 2 * std::clamp(share, 0.0, 1.0);
    const std::size_t from = place < 1 ? 0 : 1;
    Rgb color = 0;
    for (const int shift : {0, 8, 16}) {
        const double first = stops[from] >> shift & 0xff;
        const double second = stops[from + 1] >> shift & 0xff;
        color |= static_cast<Rgb>(first + (second - first) * (place - static_cast<double>(from))) << shift;
    }
    return color;
}

}  // namespace lanescope
