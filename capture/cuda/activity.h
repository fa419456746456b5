#pragma once

// CUPTI's records of finished device work.

#include <cupti_activity.h>

#include <array>

namespace lanescope::cuda {

inline constexpr std::array kActivityKinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                              CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                              CUPTI_ACTIVITY_KIND_MEMSET};

/// For a record that CUPTI has not handed over yet: whether it has its final times.
bool isFinished(const CUpti_Activity& record);

void storeActivity(const CUpti_Activity& record);

}  // namespace lanescope::cuda
