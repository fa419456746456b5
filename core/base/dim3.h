#pragma once

#include <cstdint>

namespace lanescope {

/// A size or a position in a launch's three dimensions.
struct Dim3 {
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    std::uint32_t z = 0;

    constexpr std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
    friend constexpr bool operator==(const Dim3&, const Dim3&) = default;
};

}  // namespace lanescope
