#include "core/replay/opencl_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/compilers.h"
#include "core/interpreter/dispatch.h"

namespace lanescope::replaying {
namespace {

constexpr std::uint32_t kUsualGroupSize = 256;
constexpr std::uint32_t kLdsSize = 64 << 10;
constexpr std::uint32_t kWord = 8;

std::uint32_t largestDivisor(std::uint32_t number, std::uint32_t most) {
    while (number % most != 0) --most;
    return most;
}

std::uint64_t addressOf(const SavedLaunch& saved, std::size_t index,
                        std::span<const std::uint64_t> addresses) {
    const ByteView given = bytesOfParameter(saved, index);
    const std::uint64_t word = given.size() == kWord ? loadBits(given.data(), kWord) : 0;
    // A null buffer is set by the same call as 8 bytes of local memory.
    if (word == 0 || saved.kernel.parameters.value()[index].kind == ParameterKind::Local) return 0;
    if (const auto region = regionOf(saved.regions, word))
        return addresses[*region] + (word - saved.regions[*region].allocation.address);
    throw Error(
        fmt::format("The launch cannot be run again, since {} ({:#x}) is no memory that the dump holds.",
                    titleOfParameter(saved, index), word));
}

}  // namespace

std::string titleOfParameter(const SavedLaunch& saved, std::size_t index) {
    const std::string& name = saved.kernel.parameters.value().at(index).name;
    return name.empty() ? fmt::format("argument {}", index) : fmt::format("argument '{}'", name);
}

ByteView bytesOfParameter(const SavedLaunch& saved, std::size_t index) {
    const KernelParameter& parameter = saved.kernel.parameters.value().at(index);
    if (parameter.size == 0 ||
        std::uint64_t{parameter.offset} + parameter.size > saved.launch.arguments.size())
        throw Error(fmt::format("The launch cannot be run again, since {} was never set.",
                                titleOfParameter(saved, index)));
    return ByteView(saved.launch.arguments).subspan(parameter.offset, parameter.size);
}

void completeGeometry(Launch& launch) {
    const Dim3 items = launch.workItems.value_or(Dim3{});
    if (std::max({items.x, items.y, items.z}) == UINT32_MAX)
        throw Error("The launch has more work-items in one dimension than an AMD GPU takes.");
    if (launch.block.volume() != 0 || items.volume() == 0) return;
    Dim3& block = launch.block;
    block.x = largestDivisor(items.x, kUsualGroupSize);
    block.y = largestDivisor(items.y, kUsualGroupSize / block.x);
    block.z = largestDivisor(items.z, kUsualGroupSize / block.x / block.y);
    launch.grid = {items.x / block.x, items.y / block.y, items.z / block.z};
}

bool hasInterpretableBinary(const SavedLaunch& saved) {
    try {
        return interpreter::canInterpret(ElfFile(saved.codeObject).target().processor);
    } catch (const Error&) {
        return false;
    }
}

Bytes amdCodeOf(const SavedLaunch& saved, OpenClTarget target, const std::stop_token& stop) {
    if (hasInterpretableBinary(saved)) return saved.codeObject;
    if (saved.units.empty()) {
        throw Error(
            fmt::format("The program of launch {} has no source and no binary that the emulator can run; use "
                        "--on device, or give its source with --code.",
                        saved.number));
    }
    target.hasLargeGroups = saved.launch.block.volume() > kUsualGroupSize;
    return compileOpenClForAmd(saved.units, target, stop);
}

std::vector<std::uint64_t> addressesOf(const SavedLaunch& saved) {
    constexpr std::uint64_t kFirstBuffer = 0x1000'0000'0000;
    constexpr std::uint64_t kGap = std::uint64_t{1} << 36;
    std::uint64_t next = kFirstBuffer;
    std::map<std::uint64_t, std::uint64_t> owners;
    std::vector<std::uint64_t> addresses;
    for (const DumpRegion& region : saved.regions) {
        const Allocation& allocation = region.allocation;
        const auto isParent = [&](const Allocation& it) { return it.address == allocation.parent; };
        const auto parent = std::ranges::find_if(saved.launch.allocations, isParent);
        const bool hasParent = parent != saved.launch.allocations.end();
        if (!isNamedByHandle(allocation.kind)) {
            addresses.push_back(allocation.address);
        } else if (hasParent && !isNamedByHandle(parent->kind)) {
            addresses.push_back(allocation.parent + allocation.offset);
        } else {
            const auto [owner, isNew] =
                owners.try_emplace(allocation.parent != 0 ? allocation.parent : allocation.address, next);
            if (isNew) next += ((hasParent ? parent->size : allocation.size) / kGap + 1) * kGap;
            addresses.push_back(owner->second + allocation.offset);
        }
    }
    return addresses;
}

ArgumentSegment layOutArguments(const SavedLaunch& saved, const KernelMetadata& kernel,
                                std::span<const std::uint64_t> addresses) {
    // As the widest vector needs.
    constexpr std::uint64_t kAlignment = 128;
    if (!saved.kernel.parameters || saved.kernel.parameters->size() != kernel.arguments.size())
        throw Error("The kernel in this code takes other arguments than the recorded one.");
    const bool hasRoomForGaps =
        kernel.groupSegmentSize + saved.launch.dynamicLds + 2 * kAlignment * kernel.arguments.size() <=
        kLdsSize;

    ArgumentSegment segment{Bytes(kernel.explicitSize())};
    std::uint64_t ldsEnd = kernel.groupSegmentSize;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const ArgumentSlot& slot = kernel.arguments[i];
        const auto put = [&](std::uint64_t word) {
            std::memcpy(&segment.bytes[slot.offset], &word, std::min(slot.size, kWord));
        };
        const ByteView given = bytesOfParameter(saved, i);
        if (slot.kind == "global_buffer") {
            put(addressOf(saved, i, addresses));
        } else if (slot.kind == "dynamic_shared_pointer" && given.size() == kWord) {
            const std::uint64_t alignment = hasRoomForGaps ? kAlignment : 16;
            const std::uint64_t start =
                (ldsEnd + alignment - 1) / alignment * alignment + (hasRoomForGaps ? kAlignment : 0);
            segment.ldsGaps.emplace_back(ldsEnd, start);
            put(start);
            ldsEnd = start + std::min<std::uint64_t>(loadBits(given.data(), kWord), UINT32_MAX);
            if (ldsEnd > kLdsSize) {
                throw Error(fmt::format(
                    "With {}, the launch needs more than the {} of local memory that an AMD GPU has.",
                    titleOfParameter(saved, i), formatBytes(kLdsSize)));
            }
        } else if (slot.kind != "by_value") {
            throw Error(fmt::format(
                "The emulator has no images, samplers, pipes or device queues, which {} needs; use --on "
                "device.",
                titleOfParameter(saved, i)));
        } else if (given.size() == slot.size || given.size() * 4 == slot.size * 3ULL) {
            // Some drivers take a vector of three without its padding.
            std::ranges::copy(given, &segment.bytes[slot.offset]);
        } else {
            throw Error(fmt::format("In this code, {} has {} bytes, and it was recorded with {}.",
                                    titleOfParameter(saved, i), slot.size, given.size()));
        }
    }
    segment.dynamicLds = static_cast<std::uint32_t>(ldsEnd - kernel.groupSegmentSize);
    return segment;
}

}  // namespace lanescope::replaying
