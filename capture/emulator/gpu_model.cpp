#include "capture/emulator/gpu_model.h"

#include <fmt/core.h>

#include <array>
#include <string>

#include "core/base/error.h"
#include "core/base/text.h"

namespace lanescope::emulator {
namespace {

constexpr std::array kModels{
    GpuModel{.processor = "gfx90a",
             .features = ":sramecc+:xnack-",
             .chipId = 0x740F,
             .waveSize = 64,
             .simdsPerComputeUnit = 4,
             .wavesPerComputeUnit = 32,
             .groupMemorySize = 64 << 10},
    GpuModel{"gfx942", ":sramecc+:xnack-", 0x74A1, 64, 4, 32, 64 << 10},
    GpuModel{"gfx1030", "", 0x73BF, 32, 2, 32, 64 << 10},
    GpuModel{"gfx1100", "", 0x744C, 32, 2, 32, 64 << 10},
};

}  // namespace

const GpuModel& findGpuModel(std::string_view processor) {
    std::string known;
    for (const GpuModel& model : kModels) {
        if (model.processor == processor) return model;
        known += known.empty() ? "" : " or ";
        known += model.processor;
    }
    throw Error(fmt::format("There is no emulated \"{}\"; choose {}.", printable(processor), known));
}

}  // namespace lanescope::emulator
