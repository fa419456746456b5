#include "core/interpreter/dispatch.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/grid_order.h"
#include "core/base/text.h"
#include "core/interpreter/global_wave_sync.h"
#include "core/interpreter/numbers.h"

namespace lanescope::interpreter {
namespace {

constexpr u32 kMaxGroupSize = 1024;
constexpr u32 kMaxLdsSize = 64 * 1024;
/// A wave has at most 8,191 KiB of scratch.
constexpr u32 kMaxPrivateSize = 8191 * 1024 / 64;

u32 divideRoundingUp(u32 count, u32 unit) {
    return count / unit + (count % unit != 0 ? 1 : 0);
}

void checkGeometry(const DispatchSettings& settings) {
    const Dim3 size = settings.groupSize;
    if (std::max({size.x, size.y, size.z}) > kMaxGroupSize || size.volume() == 0 ||
        size.volume() > kMaxGroupSize) {
        throw Error(fmt::format("A work-group of {} cannot be launched: it must have 1 to {} work-items.",
                                formatDim3(size), formatCount(kMaxGroupSize)));
    }
    const Dim3 grid = settings.grid;
    if (grid.z != 0 && u64{grid.x} * grid.y > (u64{1} << 63) / grid.z) {
        throw Error(fmt::format("A grid of {} work-items is too large to launch.", formatDim3(grid)));
    }
}

void settleMemorySizes(DispatchSettings& settings, const KernelDescriptor& descriptor) {
    settings.ldsSize = std::max(settings.ldsSize, descriptor.ldsSize);
    settings.privateSize = std::max(settings.privateSize, descriptor.privateSize);
    if (settings.ldsSize > kMaxLdsSize) {
        throw Error(
            fmt::format("The kernel needs {} bytes of shared memory, but a work-group can have only {}.",
                        formatCount(settings.ldsSize), formatCount(kMaxLdsSize)));
    }
    if (settings.privateSize > kMaxPrivateSize) {
        throw Error(
            fmt::format("The kernel needs {} bytes of private memory, but a work-item can have only {}.",
                        formatCount(settings.privateSize), formatCount(kMaxPrivateSize)));
    }
    const u32 stack = descriptor.dynamicStack ? std::min(settings.dynamicStackSize, kMaxPrivateSize) : 0;
    settings.privateSize = std::min(divideRoundingUp(settings.privateSize + stack, 4) * 4, kMaxPrivateSize);
}

std::vector<u32> makeUserSgprs(const AddressMap& memory, const DispatchSettings& settings,
                               const KernelDescriptor& descriptor) {
    std::vector<u32> words;
    const auto add = [&](bool wanted, u64 pair) {
        if (!wanted) return;
        words.push_back(static_cast<u32>(pair));
        words.push_back(static_cast<u32>(pair >> 32));
    };
    // A buffer without bounds that interleaves the words of a wave's lanes, as the HSA runtime describes
    // scratch.
    constexpr u64 kSwizzled = u64{1} << 63;
    add(descriptor.wantsScratchDescriptor, kScratchWindow | kSwizzled);
    add(descriptor.wantsScratchDescriptor,
        joinWords(0xFFFF'FFFF, descriptor.target.waveSize == 64 ? 0x00EA'4FAC : 0x00CA'4FAC));
    add(descriptor.wantsPacketAddress, settings.packetAddress);
    add(descriptor.wantsQueueAddress, settings.queueAddress);
    add(descriptor.wantsKernargAddress, settings.kernargAddress);
    add(descriptor.wantsDispatchId, settings.dispatchId);
    add(descriptor.wantsFlatScratch, kScratchWindow);
    if (descriptor.wantsPrivateSize) words.push_back(settings.privateSize);
    for (u32 i = 0; i < descriptor.preloadCount; ++i) {
        // Like a scalar load, this may reach past the end of the arguments.
        memory.read(settings.kernargAddress + 4 * (descriptor.preloadFirst + i),
                    std::as_writable_bytes(std::span(&words.emplace_back(), 1)));
    }
    words.resize(descriptor.userSgprCount, kPoison);
    return words;
}

}  // namespace

bool canInterpret(std::string_view architecture) {
    return isa::familyOf(architecture).has_value();
}

Dispatch::Dispatch(const AddressMap& memory, DispatchSettings settings, HostHooks hooks)
    : m_memory(memory),
      m_settings(std::move(settings)),
      m_hooks(std::move(hooks)),
      m_globalSync(std::make_unique<GlobalWaveSync>()) {
    if (!canInterpret(m_settings.architecture)) {
        throw Error(fmt::format("Code for {} cannot be interpreted; build it for {}.",
                                printable(m_settings.architecture), isa::kInterpretedProcessors));
    }
    std::array<std::byte, KernelDescriptor::kSize> bytes{};
    if (!memory.read(m_settings.descriptorAddress, bytes)) {
        throw Error(fmt::format("The kernel's descriptor at {:#x} is not in loaded code.",
                                m_settings.descriptorAddress));
    }
    m_descriptor = KernelDescriptor::parse(bytes, isa::familyOf(m_settings.architecture).value());
    checkGeometry(m_settings);
    settleMemorySizes(m_settings, m_descriptor);
    m_userSgprs = makeUserSgprs(memory, m_settings, m_descriptor);
}

Dispatch::~Dispatch() = default;

u64 Dispatch::entry() const {
    // Hardware that preloads arguments skips the 256 bytes of code that would otherwise load them.
    return m_settings.descriptorAddress + m_descriptor.entryOffset +
           (m_descriptor.preloadCount != 0 ? 256 : 0);
}

Dim3 Dispatch::groupCount() const {
    const Dim3 grid = m_settings.grid;
    const Dim3 size = m_settings.groupSize;
    return {divideRoundingUp(grid.x, size.x), divideRoundingUp(grid.y, size.y),
            divideRoundingUp(grid.z, size.z)};
}

Dim3 Dispatch::groupAt(u64 number) const {
    const Dim3 count = groupCount();
    return count.volume() == 0 ? Dim3() : positionInGrid(number, count);
}

Dim3 Dispatch::sizeOfGroup(Dim3 group) const {
    const auto clip = [](u32 grid, u32 size, u32 position) {
        return static_cast<u32>(std::min<u64>(size, grid - std::min<u64>(grid, u64{position} * size)));
    };
    const Dim3 grid = m_settings.grid;
    const Dim3 size = m_settings.groupSize;
    return {clip(grid.x, size.x, group.x), clip(grid.y, size.y, group.y), clip(grid.z, size.z, group.z)};
}

u32 Dispatch::wavesInGroup(Dim3 group) const {
    return divideRoundingUp(static_cast<u32>(sizeOfGroup(group).volume()), waveSize());
}

}  // namespace lanescope::interpreter
