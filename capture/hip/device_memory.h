#pragma once

// What the runtime has to be asked about memory. The allocations are in capture/guest/memory_map.h.

#include <optional>

#include "capture/spool/records.h"

namespace lanescope::hip {

/// The runtime tells device code where managed variables lie at the start of a launch, which would be after
/// the memory had been saved. This has it do so now, on the current device.
void bindManagedVariables();

/// The allocation that holds `address`, if the runtime knows one.
std::optional<spool::DumpedRegion> askRuntimeAbout(std::uint64_t address);

}  // namespace lanescope::hip
