#pragma once

// The memory that kernels can address. Every allocation goes to the spool. The process keeps a map of them
// too, but only when dumping, which has to follow pointers before the launch goes ahead.

#include <map>
#include <optional>

#include "capture/spool/records.h"

namespace lanescope::hip {

/// By address. No two overlap.
using Regions = std::map<std::uint64_t, spool::DumpedRegion>;

/// The region that holds `address` or, failing that, ends at it.
const spool::DumpedRegion* findRegion(const Regions& regions, std::uint64_t address);

/// A copy of the process's map.
Regions liveAllocations();

/// The allocation that holds `address`, if the runtime knows one.
std::optional<spool::DumpedRegion> askRuntimeAbout(std::uint64_t address);

}  // namespace lanescope::hip
