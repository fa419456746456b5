#include "capture/emulator/agents.h"

#include <unistd.h>

#include <algorithm>

namespace lanescope::emulator {
namespace {

constexpr std::uint32_t kCoarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr std::uint32_t kFine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr std::uint32_t kKernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
constexpr std::uint64_t kMostDeviceMemory = 64ULL << 30;

std::uint64_t hostMemorySize() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

}  // namespace

Agent::Agent() {
    for (const std::uint32_t flags : {kFine, kFine | kKernarg, kCoarse}) {
        pools.push_back({this, HSA_AMD_SEGMENT_GLOBAL, flags, hostMemorySize()});
    }
}

Agent::Agent(const GpuModel& gpuModel, std::uint32_t gpuNode) : model(&gpuModel), node(gpuNode) {
    for (const std::uint32_t flags : {kCoarse, kFine}) {
        pools.push_back({this, HSA_AMD_SEGMENT_GLOBAL, flags, std::min(hostMemorySize(), kMostDeviceMemory)});
    }
    pools.push_back({this, HSA_AMD_SEGMENT_GROUP, 0, gpuModel.groupMemorySize});
}

std::string Agent::targetId() const {
    return std::string(model->processor).append(model->features);
}

}  // namespace lanescope::emulator
