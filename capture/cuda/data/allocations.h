#pragma once

// The memory that the program gets from the driver, and what each piece goes away with.

#include <optional>
#include <vector>

#include "capture/cuda/data/callback.h"
#include "capture/guest/handle.h"
#include "capture/spool/records.h"

namespace lanescope::cuda::data {

Watches allocationWatches();

/// Frees what a context, a module or a library takes with it.
void releaseOwnedBy(guest::Handle owner);

/// Those that own memory.
std::vector<CUcontext> contextsInUse();

/// The allocation that holds `address`, if the driver knows one.
std::optional<spool::DumpedRegion> askDriverAbout(std::uint64_t address);

}  // namespace lanescope::cuda::data
