#pragma once

// Memory from hipMemCreate or cuMemCreate. It lives until its handles are released and its mappings are gone,
// in any order.

#include "capture/spool/records.h"

namespace lanescope::guest {

void createPhysical(std::uint64_t handle, std::uint64_t size, int device);
void retainPhysical(std::uint64_t handle);
/// Call it before the runtime's function, because another thread can be given the handle before that returns.
void releasePhysical(std::uint64_t handle);

void mapPhysical(Api api, std::uint64_t address, std::uint64_t size, std::uint64_t handle,
                 std::uint64_t offset);
/// As removeAllocations().
void unmapPhysical(Api api, std::uint64_t address, std::uint64_t size, Time time);

}  // namespace lanescope::guest
