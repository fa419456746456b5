#pragma once

// HIP applies HIP_VISIBLE_DEVICES itself, but ROCR_VISIBLE_DEVICES is the HSA runtime's to apply.

#include <cstdint>
#include <string>
#include <vector>

namespace lanescope::emulator {

/// "GPU-" and 16 hexadecimal digits, for the GPU at this place in the machine.
std::string gpuUuid(std::uint32_t index);

/// The GPUs that `list` names by number or by the start of a UUID, in its order; all of them if it is null.
/// As in AMD's runtime, the list ends at the first entry that names none, several, or one already named.
std::vector<std::uint32_t> visibleGpus(const char* list, std::uint32_t gpuCount);

}  // namespace lanescope::emulator
