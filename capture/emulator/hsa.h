#pragma once

// AMD's declarations of the HSA runtime, from any ROCm release since 5.2. What later releases added is
// named here, so that one build serves every HIP runtime whichever headers it was compiled with.

#pragma GCC visibility push(default)
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>
#pragma GCC visibility pop

#include <cstdint>

namespace lanescope::emulator {

enum NewerAgentInfo : std::uint32_t {
    kAgentMemoryAvailable = 0xA015,
    kAgentTimestampFrequency = 0xA016,
    kAgentCopyEngines = 0xA10A,
    kAgentXgmiCopyEngines = 0xA10B,
    kAgentDies = 0xA111,
    kAgentDriverUid = 0xA112,
    kAgentNearestCpu = 0xA113,
    kAgentMemoryProperties = 0xA114,
    kAgentAqlExtensions = 0xA115,
    kAgentScratchLimitMax = 0xA116,
    kAgentScratchLimitCurrent = 0xA117,
};

enum NewerSystemInfo : std::uint32_t {
    kSystemDmabufSupported = 0x204,
    kSystemVirtualMemorySupported = 0x205,
    kSystemXnackEnabled = 0x206,
};

enum NewerPoolInfo : std::uint32_t {
    kPoolLocation = 17,
    kPoolRecommendedGranule = 18,
};

/// The handle of an object whose address is its identity.
template <class Handle, class Object>
Handle handleOf(const Object* object) {
    return {reinterpret_cast<std::uint64_t>(object)};
}

}  // namespace lanescope::emulator
