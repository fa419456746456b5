#include "core/arguments/image_text.h"

#include <fmt/core.h>

#include <array>
#include <span>

#include "core/base/text.h"

namespace lanescope {
namespace {

/// The names count on from `first`.
std::string nameOf(std::uint32_t number, std::uint32_t first, std::span<const std::string_view> names) {
    if (number - first >= names.size()) return fmt::format("{:#x}", number);
    return fmt::format("CL_{}", names[number - first]);
}

}  // namespace

std::string imageTypeName(const ImageLayout& image) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"MEM_OBJECT_IMAGE2D", "MEM_OBJECT_IMAGE3D", "MEM_OBJECT_IMAGE2D_ARRAY", "MEM_OBJECT_IMAGE1D",
         "MEM_OBJECT_IMAGE1D_ARRAY", "MEM_OBJECT_IMAGE1D_BUFFER"});
    return nameOf(image.type, 0x10f1, kNames);
}

std::string channelOrderName(const ImageLayout& image) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"R",  "A",   "RG",   "RA",    "RGB",           "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
         "Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"});
    return nameOf(image.channelOrder, 0x10b0, kNames);
}

std::string channelTypeName(const ImageLayout& image) {
    constexpr auto kNames = std::to_array<std::string_view>(
        {"SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16", "UNORM_SHORT_565", "UNORM_SHORT_555",
         "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8", "UNSIGNED_INT16",
         "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT", "UNORM_INT24", "UNORM_INT_101010_2"});
    return nameOf(image.channelType, 0x10d0, kNames);
}

std::string describeImage(const ImageLayout& image) {
    std::string text = image.layers == 0 ? "" : formatCount(image.layers, "layer") + " of ";
    text += std::to_string(image.width);
    for (const std::uint64_t extent : {image.height, image.depth}) {
        if (extent != 0) text += fmt::format(" × {}", extent);
    }
    return fmt::format("{} {} {}", text, channelOrderName(image), channelTypeName(image));
}

}  // namespace lanescope
