#pragma once

#include "capture/launcher/preload.h"
#include "core/base/error.h"
#include "core/compile/compilers.h"

namespace lanescope::cli {

/// From --arch and --wave-size. Throws Error.
inline OpenClTarget emulatedTarget(const std::optional<std::string>& architecture,
                                   std::optional<std::uint64_t> waveSize) {
    OpenClTarget target{architecture.value_or(std::string(kDefaultEmulatedArchitecture))};
    requireEmulated(target.architecture);
    if (waveSize && waveSize != 64 && (waveSize != 32 || target.architecture.starts_with("gfx9")))
        throw Error("--wave-size takes 64, or 32 with --arch gfx1030 or gfx1100.");
    target.waveSize = static_cast<unsigned>(waveSize.value_or(0));
    return target;
}

}  // namespace lanescope::cli
