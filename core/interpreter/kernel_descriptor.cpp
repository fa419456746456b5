#include "core/interpreter/kernel_descriptor.h"

#include <cstring>

#include "core/base/error.h"
#include "core/interpreter/op.h"

namespace lanescope::interpreter {
namespace {

/// As in LLVM's "User Guide for AMDGPU Backend".
struct Layout {
    u32 groupSegmentSize;
    u32 privateSegmentSize;
    u64 kernargSizeAndReserved;
    u64 entryOffset;
    std::array<u32, 5> reserved;
    u32 resources3;
    u32 resources1;
    u32 resources2;
    u16 properties;
    u16 preload;
    u32 reservedAtEnd;
};
static_assert(sizeof(Layout) == KernelDescriptor::kSize);

u32 field(u32 word, unsigned first, unsigned count) {
    return word >> first & lowBits<u32>(count);
}

bool bit(u32 word, unsigned position) {
    return field(word, position, 1) != 0;
}

}  // namespace

KernelDescriptor KernelDescriptor::parse(std::span<const std::byte, kSize> bytes, isa::Family family) {
    Layout raw{};
    std::memcpy(&raw, bytes.data(), kSize);
    const isa::Target target{family, bit(raw.properties, 10) ? 32U : 64U};
    if (target.waveSize == 32 && !target.isRdna())
        throw Error("The kernel asks for waves of 32 lanes, which this GPU does not have.");
    if (bit(raw.resources1, 26)) {
        throw Error(
            "The kernel asks for 16-bit floats that saturate, which the interpreter does not support.");
    }

    // On CDNA one file holds both kinds of vector register, with the accumulation registers last.
    const u32 blocks = field(raw.resources1, 0, 6) + 1;
    const u32 vectorRegisters =
        target.isRdna() ? std::min(blocks * 256 / target.waveSize, isa::kFirstAgpr) : blocks * 8;
    const u32 vgprCount =
        target.isRdna() ? vectorRegisters : std::min((field(raw.resources3, 0, 6) + 1) * 4, vectorRegisters);
    return {
        .ldsSize = raw.groupSegmentSize,
        .privateSize = raw.privateSegmentSize,
        .entryOffset = raw.entryOffset,
        .target = target,
        .vgprCount = vgprCount,
        .agprCount = std::min(vectorRegisters - vgprCount, isa::kVectorRegisterCount - isa::kFirstAgpr),
        .mode = field(raw.resources1, 12, 8) | (bit(raw.resources1, 21) ? mode::kClampNanToZero : 0) |
                (bit(raw.resources1, 23) ? mode::kIeee : 0),
        .dynamicStack = bit(raw.properties, 11),
        .wantsScratchDescriptor = bit(raw.properties, 0),
        .wantsPacketAddress = bit(raw.properties, 1),
        .wantsQueueAddress = bit(raw.properties, 2),
        .wantsKernargAddress = bit(raw.properties, 3),
        .wantsDispatchId = bit(raw.properties, 4),
        .wantsFlatScratch = bit(raw.properties, 5),
        .wantsPrivateSize = bit(raw.properties, 6),
        .preloadFirst = field(raw.preload, 7, 9),
        .preloadCount = field(raw.preload, 0, 7),
        .userSgprCount = field(raw.resources2, 1, 5),
        .wantsGroupId = {bit(raw.resources2, 7), bit(raw.resources2, 8), bit(raw.resources2, 9)},
        .wantsGroupInfo = bit(raw.resources2, 10),
        .wantsScratchOffset = bit(raw.resources2, 0) && !target.setsUpScratch(),
        .workItemDimensions = std::min(field(raw.resources2, 11, 2) + 1, 3U),
    };
}

}  // namespace lanescope::interpreter
