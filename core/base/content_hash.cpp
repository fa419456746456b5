#include "core/base/content_hash.h"

#include <xxhash.h>

namespace lanescope {

ContentHash ContentHash::of(std::string_view content, std::uint64_t seed) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(content.data(), content.size(), seed);
    return {hash.low64, hash.high64};
}

ContentHash ContentHash::ofChunk(ByteView content) {
    // The type of a chunk's section, "CHNK".
    return of(asText(content), 0x4B4E4843);
}

}  // namespace lanescope
