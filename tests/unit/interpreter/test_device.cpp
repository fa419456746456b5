#include "tests/unit/interpreter/test_device.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/codeobject/image.h"
#include "tests/support/paths.h"

namespace lanescope::test {
namespace {

constexpr std::uint64_t kLoadAddress = 0x7'0000'0000'0000;

void put(Bytes& bytes, std::size_t offset, std::size_t size, std::uint64_t value) {
    std::memcpy(bytes.data() + offset, &value, std::min(size, sizeof value));
}

std::array<std::uint32_t, 3> axesOf(Dim3 size) {
    return {size.x, size.y, size.z};
}

Bytes makePacket(Dim3 grid, Dim3 groupSize) {
    Bytes packet(64);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        put(packet, 4 + 2 * axis, 2, axesOf(groupSize)[axis]);
        put(packet, 12 + 4 * axis, 4, axesOf(grid)[axis]);
    }
    return packet;
}

Bytes makeQueue() {
    Bytes queue(256);
    put(queue, 64, 4, interpreter::kSharedAperture >> 32);
    put(queue, 68, 4, interpreter::kPrivateAperture >> 32);
    return queue;
}

/// Code objects from version 5 on read the launch's sizes from here.
void putHiddenArguments(Bytes& bytes, const KernelMetadata& kernel, Dim3 grid, Dim3 groupSize) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto set = [&](const std::string& kind, std::uint64_t value) {
            if (const ArgumentSlot* slot = kernel.findHidden(kind + "xyz"[axis]))
                put(bytes, slot->offset, slot->size, value);
        };
        set("hidden_block_count_", axesOf(grid)[axis] / axesOf(groupSize)[axis]);
        set("hidden_group_size_", axesOf(groupSize)[axis]);
        set("hidden_remainder_", axesOf(grid)[axis] % axesOf(groupSize)[axis]);
    }
}

}  // namespace

TestDevice::TestDevice(const std::filesystem::path& name)
    : m_file(readFile(name.is_absolute() ? name : buildPath("tests/code/" + name.string() + ".co"))),
      m_elf(m_file),
      m_metadata(readMetadata(m_elf)),
      m_image(imageSize(m_elf)) {
    loadImage(m_elf, kLoadAddress, m_image);
    for (const ElfSegment& segment : m_elf.segments()) {
        m_memory.map({.address = kLoadAddress + segment.address,
                      .size = segment.memorySize,
                      .host = m_image.data() + segment.address,
                      .writable = segment.writable,
                      .executable = segment.executable,
                      .label = "the code object"});
    }
}

interpreter::DispatchSettings TestDevice::prepare(std::string_view kernel, Dim3 grid, Dim3 groupSize,
                                                  const std::vector<Argument>& arguments) {
    const KernelMetadata* metadata = m_metadata.findKernel(kernel);
    if (metadata == nullptr || metadata->arguments.size() != arguments.size())
        throw Error("No kernel " + std::string(kernel) + " takes these arguments.");
    for (const std::uint64_t address : m_launchRegions) m_memory.unmap(address);
    m_launchRegions.clear();

    Bytes kernargs(metadata->kernargSize);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        put(kernargs, metadata->arguments[i].offset, metadata->arguments[i].size, argument.bits);
        if (argument.size == 0) continue;
        mapForLaunch({.address = argument.bits,
                      .size = argument.size,
                      .host = reinterpret_cast<std::byte*>(argument.bits),
                      .label = "an array"});
    }
    putHiddenArguments(kernargs, *metadata, grid, groupSize);
    return {.architecture = m_elf.target().processor,
            .descriptorAddress = kLoadAddress + m_elf.findSymbol(metadata->symbol)->address,
            .kernargAddress = mapConstants(std::move(kernargs), "the kernel's arguments"),
            .packetAddress = mapConstants(makePacket(grid, groupSize), "the dispatch packet"),
            .queueAddress = mapConstants(makeQueue(), "the queue"),
            .grid = grid,
            .groupSize = groupSize,
            .ldsSize = metadata->groupSegmentSize};
}

std::string_view TestDevice::functionAt(std::uint64_t address) const {
    for (const ElfSymbol& symbol : m_elf.symbols()) {
        if (address - kLoadAddress - symbol.address < symbol.size) return symbol.name;
    }
    return {};
}

void TestDevice::mapForLaunch(interpreter::Region region) {
    m_launchRegions.push_back(region.address);
    m_memory.map(std::move(region));
}

std::uint64_t TestDevice::mapConstants(Bytes bytes, std::string label) {
    const auto owner = std::make_shared<Bytes>(std::move(bytes));
    const auto address = reinterpret_cast<std::uintptr_t>(owner->data());
    mapForLaunch({.address = address,
                  .size = owner->size(),
                  .host = owner->data(),
                  .writable = false,
                  .label = std::move(label),
                  .owner = owner});
    return address;
}

}  // namespace lanescope::test
