#pragma once

// The configuration files of the ROCm Validation Suite.

#include <filesystem>
#include <string>

#include "capture/babel/device.h"
#include "capture/babel/test_plan.h"

namespace lanescope::babel {

struct RvsAction {
    std::string name;
    TestPlan plan;
    /// Devices by the driver's ids, and by their numbers. Each list allows all if it is empty.
    std::vector<std::uint64_t> gpuIds;
    std::vector<std::uint64_t> deviceNumbers;
    bool isParallel = false;
    /// How often to run it, and the pause between those.
    std::uint64_t count = 1;
    std::chrono::milliseconds wait{0};
    bool usesMebibytes = false;
    bool printsCsv = false;
};

struct RvsConfig {
    /// Those of the module babel.
    std::vector<RvsAction> actions;
    /// Sentences about what was passed over.
    std::vector<std::string> warnings;
};

/// Throws Error, with the line, for a bad file or one with no such action.
RvsConfig readRvsConfig(const std::filesystem::path& path);

/// Where AMD's driver lists its devices.
inline constexpr const char* kKfdNodes = "/sys/class/kfd/kfd/topology/nodes";

/// Throws Error if it names one that is not there.
std::vector<DeviceFacts> devicesOf(const RvsAction& action, const std::vector<DeviceFacts>& all,
                                   const std::filesystem::path& nodes = kKfdNodes);

}  // namespace lanescope::babel
