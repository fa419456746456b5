#pragma once

#include <optional>

#include "capture/opencl/api.h"
#include "capture/spool/records.h"

namespace lanescope::opencl::data {

/// The live memory object with this handle. They are listed only with --dump.
std::optional<spool::DumpedRegion> findMemoryObject(std::uint64_t handle);

ImageLayout layoutOf(cl_mem image);

}  // namespace lanescope::opencl::data
