#pragma once

#include <string>

#include "core/trace/launch.h"

namespace lanescope {

// These give OpenCL's name, or else the number: "CL_MEM_OBJECT_IMAGE2D", "CL_RGBA", "CL_UNORM_INT8".
std::string imageTypeName(const ImageLayout& image);
std::string channelOrderName(const ImageLayout& image);
std::string channelTypeName(const ImageLayout& image);

/// "640 × 480 CL_RGBA CL_UNORM_INT8".
std::string describeImage(const ImageLayout& image);

}  // namespace lanescope
