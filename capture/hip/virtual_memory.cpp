#include "capture/guest/physical_memory.h"
#include "capture/hip/devices.h"
#include "capture/hip/hooks.h"

namespace lanescope::hip {

void CreatePhysicalMemory::after(Call&) const {
    describeDevices();
    guest::createPhysical(addressOf(*handle), size,
                          valueAt<PhysicalMemoryProperties>(properties).location.id);
}

void RetainPhysicalMemory::after(Call&) const {
    guest::retainPhysical(addressOf(*handle));
}

void ReleasePhysicalMemory::before(Call&) const {
    guest::releasePhysical(addressOf(handle));
}

void MapMemory::after(Call&) const {
    guest::mapPhysical(Api::Hip, addressOf(address), size, addressOf(physical), offset);
}

void UnmapMemory::after(Call&) const {
    guest::unmapPhysical(Api::Hip, addressOf(release.address), release.size, release.begun);
}

}  // namespace lanescope::hip
