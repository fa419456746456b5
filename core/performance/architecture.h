#pragma once

// What a GPU's compute unit can hold, and so how many waves of a kernel fit on it.

#include <optional>
#include <string>
#include <string_view>

#include "core/performance/work.h"
#include "core/trace/capture_info.h"

namespace lanescope {

/// A *unit* is NVIDIA's multiprocessor, AMD's compute unit, or on RDNA a work-group processor.
struct Architecture {
    /// "gfx90a" or "sm_90".
    std::string name;
    std::uint32_t waveSize = 0;
    std::uint32_t simds = 0;
    std::uint32_t wavesPerSimd = 0;
    std::uint32_t groupsPerUnit = 0;
    /// Of one lane of a SIMD, and how many are given out at a time.
    std::uint32_t registers = 0;
    std::uint32_t registerStep = 0;
    /// Of a SIMD; 0 where they set no limit.
    std::uint32_t scalarRegisters = 0;
    std::uint32_t lds = 0;
    std::uint32_t ldsStep = 0;
    /// What the driver takes of each group's LDS.
    std::uint32_t reservedLds = 0;

    bool isAmd() const { return name.starts_with("gfx"); }
};

/// From "gfx90a:xnack-", "sm_90" and the like. Nothing for one that is not known here.
std::optional<Architecture> architectureNamed(std::string_view name);

/// From whatever a recorder or another tool said of the device.
std::optional<Architecture> architectureOf(const Track& device);

/// The kernel's own, or else the device's. 0 if neither is known.
std::uint32_t waveSizeOf(const Track& device, const KernelNeeds& needs);

struct Occupancy {
    enum class Limit : std::uint8_t { None, Registers, ScalarRegisters, Lds, GroupSize };

    /// On one unit: as many as fit, and as many as it has places for.
    std::uint32_t waves = 0;
    std::uint32_t maxWaves = 0;
    /// The first of those that allow no more groups.
    Limit limit = Limit::None;
    /// The registers or the LDS are unknown, so fewer may fit.
    bool isUpperBound = false;

    double share() const { return shareOf(waves, maxWaves); }
};

/// "none", "registers", "scalar_registers", "lds" or "group_size".
std::string_view toText(Occupancy::Limit limit);

/// Nothing if the group's size is unknown.
std::optional<Occupancy> occupancyOf(const Architecture& architecture, const KernelNeeds& needs);

}  // namespace lanescope
