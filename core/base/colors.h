#pragma once

#include <array>
#include <cstdint>

namespace lanescope {

/// As 0xRRGGBB.
using Rgb = std::uint32_t;

/// One of a cycle of colours that stay apart under the common kinds of colour blindness. All take dark text.
constexpr Rgb seriesRgb(std::size_t index) {
    // The lighter colours of Okabe and Ito's palette, then those of Paul Tol's "light" scheme.
    constexpr std::array<Rgb, 9> kColors{0x56b4e9, 0xe69f00, 0x44bb99, 0xcc79a7, 0xeedd88,
                                         0xee8866, 0x99ddff, 0xbbcc33, 0xffaabb};
    return kColors[index % kColors.size()];
}

}  // namespace lanescope
