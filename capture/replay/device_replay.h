#pragma once

// Runs a saved launch on a real device, through the runtime of its API.

#include "core/replay/replay.h"

namespace lanescope {

/// As replay(). `device` counts as in `babel --list`; without it, one like the recorded device is chosen.
///
/// The code comes from a file and may take the runtime down, so call this only when the user has asked for
/// it, and in a process of its own. Standard output is taken over meanwhile, for what the kernel prints.
ReplayResult replayOnDevice(const SavedLaunch& saved, const ReplayOptions& options,
                            std::optional<std::uint64_t> device);

}  // namespace lanescope
