#pragma once

// The order of work-items in a work-group, and of work-groups in a grid: x runs fastest.

#include "core/base/dim3.h"

namespace lanescope {

constexpr std::uint64_t numberInGrid(Dim3 position, Dim3 size) {
    return (std::uint64_t{position.z} * size.y + position.y) * size.x + position.x;
}

/// `size` must not be empty.
constexpr Dim3 positionInGrid(std::uint64_t number, Dim3 size) {
    const std::uint64_t row = number / size.x;
    return {static_cast<std::uint32_t>(number % size.x), static_cast<std::uint32_t>(row % size.y),
            static_cast<std::uint32_t>(row / size.y)};
}

}  // namespace lanescope
