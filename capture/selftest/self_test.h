#pragma once

// Tries the whole product on a device: it records and dumps known kernels, and replays them there and on the
// interpreter. The runtimes are loaded only in other processes, since any of them may crash or hang.

#include <optional>

#include "capture/doctor/doctor.h"
#include "core/base/progress.h"
#include "core/trace/capture_info.h"

namespace lanescope::selftest {

struct Target {
    Api api = Api::Hip;
    /// As in `babel --list`.
    std::uint32_t device = 0;
    std::string name;
    /// Set for the emulated GPU.
    std::optional<std::string> emulatedArchitecture;
};

/// Of each API, the first device of each model. It forks, so call it before starting any thread.
std::vector<Target> findTargets();

/// What `doctor --run-kernels` takes, and the folder of the target's files: "hip-0".
std::string labelOf(const Target& target);
/// Runs the kernels of such a label, into the working folder. Throws Error.
void runKernelsOf(std::string_view label);

/// Leaves the capture, the outputs and what went wrong below `folder`. Throws Error or Cancelled.
std::vector<Check> test(const Target& target, const Installation& installation,
                        const std::filesystem::path& folder, const Progress& progress);

}  // namespace lanescope::selftest
