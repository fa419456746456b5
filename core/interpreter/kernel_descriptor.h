#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/isa/target.h"

namespace lanescope::interpreter {

/// The 64 bytes that tell the hardware how to start a kernel's waves.
struct KernelDescriptor {
    static constexpr std::size_t kSize = 64;

    /// Throws Error if it asks for something that the family lacks.
    static KernelDescriptor parse(std::span<const std::byte, kSize> bytes, isa::Family family);

    std::uint32_t ldsSize = 0;
    std::uint32_t privateSize = 0;
    /// From the descriptor to the first instruction, modulo 2^64.
    std::uint64_t entryOffset = 0;
    isa::Target target;
    std::uint32_t vgprCount = 0;
    std::uint32_t agprCount = 0;
    /// The first value of the MODE register.
    std::uint32_t mode = 0;
    bool dynamicStack = false;

    // What the first scalar registers hold, in this order.
    bool wantsScratchDescriptor = false;
    bool wantsPacketAddress = false;
    bool wantsQueueAddress = false;
    bool wantsKernargAddress = false;
    bool wantsDispatchId = false;
    bool wantsFlatScratch = false;
    bool wantsPrivateSize = false;
    /// Words of the kernel's arguments that are loaded into registers beforehand.
    std::uint32_t preloadFirst = 0;
    std::uint32_t preloadCount = 0;

    // What the registers from `userSgprCount` on hold, in this order.
    std::uint32_t userSgprCount = 0;
    std::array<bool, 3> wantsGroupId{};
    bool wantsGroupInfo = false;
    bool wantsScratchOffset = false;

    /// How many of the work-item's x, y and z it is given: packed into v0, or on RDNA 2 in a register each.
    std::uint32_t workItemDimensions = 1;
};

}  // namespace lanescope::interpreter
