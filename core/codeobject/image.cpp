#include "core/codeobject/image.h"

#include <algorithm>

#include "core/codeobject/checked_bytes.h"

namespace lanescope {
namespace {

enum RelocationType : std::uint32_t {
    None = 0,
    Absolute32Low = 1,
    Absolute32High = 2,
    Absolute64 = 3,
    PcRelative32 = 4,
    PcRelative64 = 5,
    Absolute32 = 6,
    PcRelative32Low = 10,
    PcRelative32High = 11,
    LoadRelative64 = 13,
};

struct Patch {
    std::uint64_t value;
    std::size_t size;
};

std::uint64_t symbolValue(const ElfRelocation& relocation, std::uint64_t loadAddress,
                          const SymbolResolver& resolve) {
    if (relocation.symbolAddress) return loadAddress + *relocation.symbolAddress;
    if (relocation.symbol.empty()) return 0;
    if (const auto address = resolve ? resolve(relocation.symbol) : std::nullopt) return *address;
    if (relocation.weak) return 0;
    throw Error("The code object uses the symbol '" + std::string(relocation.symbol) +
                "', which nothing defines.");
}

Patch patchFor(const ElfRelocation& relocation, std::uint64_t loadAddress, const SymbolResolver& resolve) {
    const auto addend = static_cast<std::uint64_t>(relocation.addend);
    const std::uint64_t absolute = symbolValue(relocation, loadAddress, resolve) + addend;
    const std::uint64_t relative = absolute - (loadAddress + relocation.address);
    switch (relocation.type) {
    case None: return {0, 0};
    case Absolute32:
    case Absolute32Low: return {absolute, 4};
    case Absolute32High: return {absolute >> 32, 4};
    case Absolute64: return {absolute, 8};
    case PcRelative32:
    case PcRelative32Low: return {relative, 4};
    case PcRelative32High: return {relative >> 32, 4};
    case PcRelative64: return {relative, 8};
    case LoadRelative64: return {loadAddress + addend, 8};
    default:
        throw Error("The code object has a relocation of type " + std::to_string(relocation.type) +
                    ", which Lanescope cannot apply.");
    }
}

void store(std::span<std::byte> image, std::uint64_t address, ByteView bytes, std::string_view what) {
    codeobject::slice(image, address, bytes.size(), what);
    std::ranges::copy(bytes, image.data() + address);
}

}  // namespace

std::uint64_t imageSize(const ElfFile& elf) {
    if (elf.segments().empty()) throw Error("The code object has nothing to load; link it first.");
    return elf.segments().back().address + elf.segments().back().memorySize;
}

void loadImage(const ElfFile& elf, std::uint64_t loadAddress, std::span<std::byte> image,
               const SymbolResolver& resolve) {
    for (const ElfSegment& segment : elf.segments()) {
        store(image, segment.address, segment.contents, "a segment");
    }
    for (const ElfRelocation& relocation : elf.relocations()) {
        const Patch patch = patchFor(relocation, loadAddress, resolve);
        store(image, relocation.address, std::as_bytes(std::span(&patch.value, 1)).first(patch.size),
              "a relocation");
    }
}

}  // namespace lanescope
