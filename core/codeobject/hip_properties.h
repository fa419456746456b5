#pragma once

#include <array>
#include <string>
#include <string_view>

namespace lanescope {

/// Room for the hipDeviceProp_t of any release. Start it at zero.
using HipProperties = std::array<char, 8192>;

/// The properties differ by release, but in all of them the target is the first "gfx" after the name.
inline std::string targetIn(const HipProperties& properties) {
    constexpr std::size_t kNameSize = 256;
    const std::size_t at = std::string_view(properties.data(), properties.size()).find("gfx", kNameSize);
    return at == std::string_view::npos ? "" : &properties[at];
}

}  // namespace lanescope
