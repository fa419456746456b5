#pragma once

#include <cstdint>

#include "capture/emulator/gpu_model.h"

namespace lanescope::emulator {

/// What the LANESCOPE_EMULATOR_* variables ask for. docs/emulator.md describes them.
struct Settings {
    /// Throws Error, naming the variable and the values that it takes.
    static Settings fromEnvironment();

    const GpuModel* model = nullptr;
    std::uint32_t gpuCount = 1;
    /// How many threads run one kernel; 0 means one for each processor.
    std::uint32_t threads = 0;
    bool strict = false;
};

}  // namespace lanescope::emulator
