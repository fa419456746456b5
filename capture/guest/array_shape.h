#pragma once

// HIP and CUDA describe their arrays with the same numbers.

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lanescope::guest {

struct ArrayShape {
    /// A side of 0 is one that the array lacks.
    std::uint64_t width = 0;
    std::uint64_t height = 0;
    std::uint64_t depth = 0;
    std::uint64_t elementBytes = 0;
    std::uint32_t flags = 0;
    std::uint32_t levels = 1;

    /// Of one channel. Compressed and video formats count as one byte.
    static constexpr std::uint64_t bytesOfFormat(std::uint32_t format) {
        switch (format) {
        case 0x02:  // 16 bits: unsigned, signed, float
        case 0x09:
        case 0x10: return 2;
        case 0x03:  // 32 bits
        case 0x0a:
        case 0x20: return 4;
        default: return 1;
        }
    }

    /// Of all its levels, without the padding that the driver adds.
    constexpr std::uint64_t bytes() const {
        constexpr std::uint32_t kLayeredOrCubemap = 1 | 4;
        const auto side = [](std::uint64_t size, unsigned level) {
            return std::max<std::uint64_t>(size >> level, 1);
        };
        const bool hasLayers = (flags & kLayeredOrCubemap) != 0;
        const std::uint64_t sides = width | height | (hasLayers ? 0 : depth) | 1;
        std::uint64_t elements = 0;
        for (unsigned level = 0; level < std::clamp<unsigned>(levels, 1, std::bit_width(sides)); ++level)
            elements += side(width, level) * side(height, level) * side(depth, hasLayers ? 0 : level);
        return elements * elementBytes;
    }
};

}  // namespace lanescope::guest
