#include "capture/replay/module_memory.h"

#include <cstring>

#include "core/base/text.h"
#include "core/codeobject/elf_file.h"

namespace lanescope::replaying {
namespace {

/// Of CUDA's mappings.
constexpr std::uint64_t kMappingUnit = 2 << 20;
/// Memory that moves keeps its place within this many bytes, and so its alignment.
constexpr std::uint64_t kAlignment = 4096;

// CUmemLocation, CUmemAllocationProp and CUmemAccessDesc.
struct Location {
    int type = 1;
    int device = 0;
};
struct MemoryProperties {
    int type = 1;
    int handleTypes = 0;
    Location location;
    std::array<std::uint64_t, 2> unused{};
};
struct Access {
    Location location;
    int readsAndWrites = 3;
};

/// Whether a HIP variable held, before and after the launch, what loading its code gives it.
bool keepsInitialValue(const SavedLaunch& saved, const DumpRegion& region) {
    if (saved.kernel.api != Api::Hip || region.after.value_or(region.before) != region.before) return false;
    const ElfFile elf(saved.codeObject);
    const std::uint64_t address = region.allocation.address - saved.loadAddress;
    for (const ElfSegment& segment : elf.segments()) {
        const std::uint64_t start = address - segment.address;
        if (start >= segment.memorySize) continue;
        bool isSame = true;
        forEachPiece(saved, region.before, {}, [&](std::uint64_t offset, ByteView piece) {
            for (std::uint64_t i = 0, at = start + offset; i < piece.size(); ++i, ++at)
                isSame &= piece[i] == (at < segment.contents.size() ? segment.contents[at] : std::byte{});
        });
        return isSame;
    }
    return false;
}

}  // namespace

ModuleMemory::ModuleMemory(const runtimes::Runtime& runtime, const SavedLaunch& saved, int device,
                           void* module)
    : m_runtime(runtime), m_saved(saved), m_addresses(saved.regions.size()) {
    std::vector<std::size_t> rest;
    for (std::size_t i = 0; i < saved.regions.size(); ++i) {
        if (!placeVariable(i, module)) rest.push_back(i);
    }
    for (const Span& pages : spansOf(rest, kMappingUnit)) {
        if (!runtime.isHip() && mapInPlace(pages, device)) {
            for (const std::size_t i : pages.regions) m_addresses[i] = saved.regions[i].allocation.address;
            continue;
        }
        for (const Span& span : spansOf(pages.regions, 1)) allocate(span);
    }
}

bool ModuleMemory::placeVariable(std::size_t region, void* module) {
    const Allocation& allocation = m_saved.regions[region].allocation;
    // HIP's code reaches a managed variable through a pointer, which is a variable of its own.
    if (allocation.name.empty() || (m_runtime.isHip() && allocation.kind != MemoryKind::Global)) return false;
    std::uint64_t address = 0;
    std::size_t size = 0;
    const int status = m_runtime.attempt({"hipModuleGetGlobal", "cuModuleGetGlobal_v2"}, &address, &size,
                                         module, allocation.name.c_str());
    if (status == 0 && size == allocation.size) {
        m_relocation.add(allocation.address, m_addresses[region] = address, size);
        return true;
    }
    if (m_runtime.isHip() && keepsInitialValue(m_saved, m_saved.regions[region])) return true;
    // It may be another module's, which the kernel is given by a pointer.
    m_missingVariable = fmt::format("the loaded code offers no {} of {}", describeAllocation(allocation),
                                    formatCount(allocation.size, "byte"));
    return false;
}

std::vector<ModuleMemory::Span> ModuleMemory::spansOf(std::vector<std::size_t> regions,
                                                      std::uint64_t unit) const {
    std::ranges::sort(regions, {}, [&](std::size_t i) { return m_saved.regions[i].allocation.address; });
    std::vector<Span> spans;
    for (const std::size_t i : regions) {
        const Allocation& allocation = m_saved.regions[i].allocation;
        const std::uint64_t begin = allocation.address / unit * unit;
        if (spans.empty() || spans.back().end < begin) spans.push_back({begin});
        spans.back().end =
            std::max(spans.back().end, (allocation.address + allocation.size + unit - 1) / unit * unit);
        spans.back().regions.push_back(i);
    }
    return spans;
}

bool ModuleMemory::mapInPlace(const Span& span, int device) const {
    constexpr std::uint64_t kNone = 0;
    const std::uint64_t size = span.end - span.begin;
    std::uint64_t address = 0;
    if (!m_runtime.library().find("cuMemAddressReserve") ||
        m_runtime.attempt({"", "cuMemAddressReserve"}, &address, size, kNone, span.begin, kNone) != 0)
        return false;
    const MemoryProperties properties{.location = {.device = device}};
    std::uint64_t memory = 0;
    if (address != span.begin ||
        m_runtime.attempt({"", "cuMemCreate"}, &memory, size, &properties, kNone) != 0) {
        m_runtime.attempt({"", "cuMemAddressFree"}, address, size);
        return false;
    }
    const Access access{properties.location};
    m_runtime.call({"", "cuMemMap"}, address, size, kNone, memory, kNone);
    m_runtime.call({"", "cuMemSetAccess"}, address, size, &access, std::size_t{1});
    return true;
}

void ModuleMemory::allocate(const Span& span) {
    const std::uint64_t size = span.end - span.begin;
    std::uint64_t address = 0;
    // The spare bytes also keep one span's end from being the next one's start.
    if (const int status = m_runtime.attempt({"hipMalloc", "cuMemAlloc_v2"}, &address, size + 2 * kAlignment);
        status != 0) {
        throw Error(fmt::format("The device has no room for {} ({}): {}.",
                                describeAllocation(m_saved.regions[span.regions.front()].allocation),
                                formatBytes(size), m_runtime.nameOf(status)));
    }
    address += (span.begin - address) % kAlignment;
    m_relocation.add(span.begin, address, size);
    m_isRelocated = true;
    for (const std::size_t i : span.regions)
        m_addresses[i] = address + (m_saved.regions[i].allocation.address - span.begin);
}

void ModuleMemory::restore() const {
    for (std::size_t i = 0; i < m_addresses.size(); ++i) {
        if (m_addresses[i] == 0) continue;
        const bool isVariable = !m_saved.regions[i].allocation.name.empty();
        m_relocation.forEachInputPiece(
            m_saved, m_saved.regions[i], [&](std::uint64_t offset, ByteView piece) {
                // A constant may lie in memory that cannot be written.
                Bytes present(isVariable ? piece.size() : 0);
                if (isVariable)
                    m_runtime.call({"hipMemcpyDtoH", "cuMemcpyDtoH_v2"}, present.data(),
                                   m_addresses[i] + offset, present.size());
                if (!std::ranges::equal(present, piece))
                    m_runtime.call({"hipMemcpyHtoD", "cuMemcpyHtoD_v2"}, m_addresses[i] + offset,
                                   piece.data(), piece.size());
            });
    }
}

bool ModuleMemory::read(std::size_t region, std::uint64_t offset, std::span<std::byte> into) const {
    if (m_addresses[region] == 0) return false;
    m_runtime.call({"hipMemcpyDtoH", "cuMemcpyDtoH_v2"}, into.data(), m_addresses[region] + offset,
                   into.size());
    m_relocation.toRecorded(into);
    return true;
}

}  // namespace lanescope::replaying
