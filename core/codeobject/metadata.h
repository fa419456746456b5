#pragma once

// What a code object says about its kernels (code object versions 3 to 6).

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/codeobject/elf_file.h"

namespace lanescope {

/// One slot of the kernel argument segment.
struct ArgumentSlot {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    /// As the metadata spells it: "by_value", "global_buffer", "hidden_block_count_x".
    std::string kind;
    /// For pointers: "global", "constant", "local" or "generic".
    std::string addressSpace;
    /// Most HIP compilers leave these two empty.
    std::string name;
    std::string typeName;
};

struct KernelMetadata {
    /// The mangled name, and the name of the descriptor's symbol (usually with ".kd" added).
    std::string name;
    std::string symbol;
    /// The arguments that the program passes, in order. Every slot lies within `kernargSize`.
    std::vector<ArgumentSlot> arguments;
    /// Those that the runtime adds.
    std::vector<ArgumentSlot> hiddenArguments;

    std::uint32_t kernargSize = 0;
    std::uint32_t kernargAlignment = 0;
    /// Static LDS for each work-group, and static private memory for each work-item, in bytes.
    std::uint32_t groupSegmentSize = 0;
    std::uint32_t privateSegmentSize = 0;
    /// The kernel recurses or calls through pointers, so it needs stack beyond `privateSegmentSize`.
    bool usesDynamicStack = false;

    std::uint32_t waveSize = 0;
    std::uint32_t maxWorkGroupSize = 0;
    std::uint32_t sgprCount = 0;
    std::uint32_t vgprCount = 0;
    std::uint32_t agprCount = 0;
    std::uint32_t sgprSpillCount = 0;
    std::uint32_t vgprSpillCount = 0;

    /// Where the last explicit argument ends.
    std::uint32_t explicitSize() const;
    const ArgumentSlot* findHidden(std::string_view kind) const;
};

struct CodeObjectMetadata {
    std::vector<KernelMetadata> kernels;

    /// By its name or its descriptor's. The search is linear.
    const KernelMetadata* findKernel(std::string_view name) const;
};

/// Far above what any runtime accepts; metadata that asks for more is damaged.
inline constexpr std::uint32_t kMaxKernargSize = 1U << 20;

/// Throws Error if the metadata is missing or damaged.
CodeObjectMetadata readMetadata(const ElfFile& elf);

}  // namespace lanescope
