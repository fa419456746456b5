#pragma once

#include <array>
#include <cstdint>

namespace lanescope {

/// As 0xRRGGBB.
using Rgb = std::uint32_t;

/// One of a cycle of colours that stay apart under the common kinds of colour blindness. All take dark text.
constexpr Rgb seriesRgb(std::size_t index) {
    // After Okabe and Ito's palette and Paul Tol's, moved apart until colors_test.cpp passed.
    constexpr std::array<Rgb, 9> kColors{0x56b4e9, 0xe69f00, 0x30a268, 0xcc7ba9, 0xe2cc81,
                                         0xe16b39, 0x98ddff, 0xd8f057, 0xcda8b0};
    return kColors[index % kColors.size()];
}

}  // namespace lanescope
