#pragma once

// Device memory over time.

#include <functional>
#include <stop_token>
#include <vector>

#include "core/analysis/series.h"
#include "core/trace/trace.h"

namespace lanescope {

/// What one process held on one device.
struct DeviceMemory {
    TrackId process{};
    /// The device's ordinal, or -1 where allocations name none, as in OpenCL.
    std::int32_t device = -1;
    std::uint64_t peak = 0;
    /// When the range first had that much.
    Time peakTime = 0;
    /// The most in each stretch.
    Series bytes;
    /// From a framework's own count of its tensors, which knows of what was allocated before the trace began.
    bool isOfFramework = false;
};

/// For a framework's counter such as "GPU 0 memory allocated", the device's ordinal.
std::optional<std::int32_t> deviceCountedBy(const Track& track);

/// Is told, for each process and device in the order of time, how much is held from then on.
using MemoryVisitor = std::function<void(TrackId process, std::int32_t device, Time, std::uint64_t bytes)>;

/// Views, host memory and the variables of code objects are left out. Throws Error or Cancelled.
void forEachMemoryChange(const Trace& trace, const MemoryVisitor& visit, const std::stop_token& stop);

/// `range` must have bounds. Throws Error or Cancelled.
std::vector<DeviceMemory> measureDeviceMemory(const Trace& trace, TimeRange range,
                                              const std::stop_token& stop);

}  // namespace lanescope
