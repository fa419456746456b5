#pragma once

// The memory that kernels can address. Every allocation goes to the spool, also while recording is off. The
// process keeps a map of them too, but only when dumping, which has to follow pointers before the launch goes
// ahead. Each API has its own map, since none can read another's memory.

#include <map>

#include "capture/spool/records.h"

namespace lanescope::guest {

struct Region : spool::DumpedRegion {
    /// It was mapped into reserved addresses, where it and its neighbours may form one array.
    bool isMapping = false;
    Time allocated = 0;
};

/// By address. No two overlap.
using Regions = std::map<std::uint64_t, Region>;

/// The region that holds `address` or, failing that, ends at it.
const Region* findRegion(const Regions& regions, std::uint64_t address);

/// For memory that has addresses. An object that is known by a handle needs only its record.
void addAllocation(Api api, const spool::AllocationRecord& allocation, std::string_view name = {},
                   bool isMapping = false);

/// Removes those that start in the range. `time` is when the call that frees them began: by the time that it
/// returns, another thread may have been given the same address.
void removeAllocations(Api api, std::uint64_t address, std::uint64_t size, Time time);

/// A copy of the map.
Regions liveAllocations(Api api);

}  // namespace lanescope::guest
