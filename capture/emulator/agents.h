#pragma once

// The machine that the HIP runtime sees: one CPU, and GPUs on PCIe whose memory the host cannot map.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "capture/emulator/copy_engine.h"
#include "capture/emulator/gpu_model.h"
#include "capture/emulator/hsa.h"

namespace lanescope::emulator {

struct Agent;

struct Pool {
    const Agent* owner = nullptr;
    hsa_amd_segment_t segment = HSA_AMD_SEGMENT_GLOBAL;
    std::uint32_t flags = 0;
    /// The global pools of one agent share this much.
    std::uint64_t size = 0;

    bool isFineGrained() const { return (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0; }
};

/// Its pools point back to it, so it stays where it is made.
struct Agent {
    /// The CPU.
    Agent();
    Agent(const GpuModel& gpuModel, std::uint32_t gpuNode);

    bool isGpu() const { return model != nullptr; }
    /// Its place among the machine's GPUs, whichever of them are visible.
    std::uint32_t gpuIndex() const { return node - 1; }
    /// "gfx90a:sramecc+:xnack-"
    std::string targetId() const;
    /// Where ordinary allocations and code objects go.
    const Pool& mainPool() const { return pools.front(); }

    const GpuModel* model = nullptr;
    /// The driver's numbering, in which the CPU comes first.
    std::uint32_t node = 0;
    std::vector<Pool> pools;

    /// HIP counts on copies in one direction running in order, as they do on a card's engines.
    CopyEngine uploads;
    CopyEngine downloads;
    CopyEngine localCopies;
    /// A card's registers for flushing the host data path. Writing these does nothing.
    std::array<std::uint32_t, 2> flushRegisters{};
};

/// Few, because programs size their grids by it, and fixed, so that they run alike on every host.
constexpr std::uint32_t kComputeUnits = 8;
constexpr std::uint32_t kMaxWorkGroupSize = 1024;
constexpr std::uint32_t kMinQueueSize = 64;
constexpr std::uint32_t kMaxQueueSize = 128 << 10;

}  // namespace lanescope::emulator
