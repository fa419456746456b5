#pragma once

#include "app/cli/json_output.h"
#include "core/collectives/grids.h"

namespace lanescope::cli {

/// Without its operations and its traffic, which can be millions. Null if there is no job.
Json jobJson(const Trace& trace, const collectives::JobReport& report);
/// What it is, without any times.
Json operationJson(const collectives::Job& job, std::uint32_t index);
/// With those two.
void printWholeJobJson(const Trace& trace, const collectives::JobReport& report);

}  // namespace lanescope::cli
