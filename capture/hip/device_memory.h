#pragma once

// The memory that kernels can address. Every allocation goes to the spool. The process keeps a map of them
// too, but only when dumping, which has to follow pointers before the launch goes ahead.

#include <map>
#include <optional>

#include "capture/spool/records.h"

namespace lanescope::hip {

struct Region : spool::DumpedRegion {
    /// It was mapped into reserved addresses, where it and its neighbours may form one array.
    bool isMapping = false;
    Time allocated = 0;
};

/// By address. No two overlap.
using Regions = std::map<std::uint64_t, Region>;

/// The region that holds `address` or, failing that, ends at it.
const Region* findRegion(const Regions& regions, std::uint64_t address);

/// A copy of the process's map.
Regions liveAllocations();

/// The runtime tells device code where managed variables lie at the start of a launch, which would be after
/// the memory had been saved. This has it do so now, on the current device.
void bindManagedVariables();

/// The allocation that holds `address`, if the runtime knows one.
std::optional<spool::DumpedRegion> askRuntimeAbout(std::uint64_t address);

}  // namespace lanescope::hip
