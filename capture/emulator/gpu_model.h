#pragma once

#include <cstdint>
#include <string_view>

namespace lanescope::emulator {

/// What differs between the architectures that can be emulated.
struct GpuModel {
    std::string_view processor;
    /// The rest of the target id: ":sramecc+:xnack-".
    std::string_view features;
    std::uint32_t chipId = 0;
    std::uint32_t waveSize = 0;
    std::uint32_t simdsPerComputeUnit = 0;
    std::uint32_t wavesPerComputeUnit = 0;
    std::uint32_t groupMemorySize = 0;
};

/// Throws Error, naming those that there are.
const GpuModel& findGpuModel(std::string_view processor);

}  // namespace lanescope::emulator
