#pragma once

#include "core/checks/results.h"

namespace lanescope::checks {

/// And device work that ended in an error. Throws Cancelled.
void findFailedCalls(const Trace& trace, Results& results, const std::stop_token& stop);

}  // namespace lanescope::checks
