#include "core/replay/argument_names.h"

#include <fmt/core.h>

#include <cstring>
#include <vector>

namespace lanescope::replaying {
namespace {

using Kind = ArgumentValue::Kind;

/// The address that starts at a value, if it could be one. A struct of unknown layout is cut into halves.
std::optional<std::uint64_t> addressIn(const ArgumentValue& value, ByteView bytes) {
    std::uint64_t word = 0;
    if (value.size == 0 || value.offset + sizeof word > bytes.size()) return std::nullopt;
    std::memcpy(&word, bytes.data() + value.offset, sizeof word);
    if (value.kind == Kind::Pointer) return value.size == sizeof word ? std::optional(word) : std::nullopt;
    const bool couldBeOne = value.size == sizeof word || (value.kind == Kind::Raw && value.offset % 8 == 0);
    return couldBeOne && word >> 32 != 0 ? std::optional(word) : std::nullopt;
}

}  // namespace

std::string nameRegion(const LaunchArguments& arguments, const Allocation& allocation) {
    for (const ArgumentLeaf& leaf : leavesOf(arguments)) {
        const auto& target = leaf.value->target;
        if (target && allocation.contains(target->allocation.address + target->offset)) {
            return fmt::format("{} ({})", leaf.title(), describeAllocation(allocation));
        }
    }
    return describeAllocation(allocation);
}

std::optional<std::string> blameArgument(const LaunchArguments& arguments, ByteView bytes,
                                         std::uint64_t address) {
    // As far as a 32-bit index of 4-byte elements reaches.
    std::uint64_t nearest = std::uint64_t{1} << 34;
    std::optional<std::string> sentence;
    for (const ArgumentLeaf& leaf : leavesOf(arguments)) {
        const auto pointer = addressIn(*leaf.value, bytes);
        if (!pointer) continue;
        // A scalar load drops the low bits of its address.
        const bool before = address < *pointer;
        const std::uint64_t distance = before ? *pointer - address : address - *pointer;
        if (distance >= nearest || (before && distance > 4096)) continue;
        nearest = distance;
        const auto& target = leaf.value->target;
        sentence = fmt::format("The nearest pointer is {} ({:#x}), which points into {}.", leaf.title(),
                               *pointer, target ? describeAllocation(target->allocation) : "no saved memory");
    }
    return sentence;
}

}  // namespace lanescope::replaying
