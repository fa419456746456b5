#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/bytes.h"

namespace lanescope {

/// Saved data is cut into chunks of this size, each of which is stored once.
inline constexpr std::size_t kBlobChunkSize = 256 << 10;

constexpr std::uint64_t chunksIn(std::uint64_t size) {
    return size / kBlobChunkSize + (size % kBlobChunkSize != 0 ? 1 : 0);
}

/// Stands for content. At 128 bits, a trillion contents collide by chance with odds below 10^-14.
struct ContentHash {
    std::uint64_t low = 0;
    std::uint64_t high = 0;

    /// Contents of different kinds take different seeds.
    static ContentHash of(std::string_view content, std::uint64_t seed = 0);
    /// As a capture knows a chunk.
    static ContentHash ofChunk(ByteView content);
    friend bool operator==(const ContentHash&, const ContentHash&) = default;

    struct Hasher {
        std::size_t operator()(const ContentHash& hash) const noexcept { return hash.low; }
    };
};

}  // namespace lanescope
