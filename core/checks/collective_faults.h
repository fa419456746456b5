#pragma once

#include "core/checks/results.h"

namespace lanescope::checks {

/// Throws Error or Cancelled.
void findCollectiveFaults(const Trace& trace, const CheckOptions& options, Results& results,
                          const Progress& progress);

}  // namespace lanescope::checks
