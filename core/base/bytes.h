#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace lanescope {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

inline std::string_view asText(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace lanescope
