#include "core/replay/prepared_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/replay/runtime_memory.h"

namespace lanescope::replaying {
namespace {

constexpr std::uint64_t kPieceSize = 1 << 20;
/// A region keeps its place within this many bytes, and so its alignment.
constexpr std::uint64_t kAlignment = 256;

bool isZero(ByteView bytes) {
    return bytes.empty() ||
           (bytes[0] == std::byte{} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

void checkRegion(const DumpRegion& region) {
    const Allocation& allocation = region.allocation;
    if (allocation.size == region.before.size &&
        allocation.size == region.after.value_or(region.before).size && allocation.size < kSpareCodeAddress) {
        return;
    }
    throw Error(
        fmt::format("The dump is damaged: it has the wrong size for {}.", describeAllocation(allocation)));
}

bool haveSameLayout(const KernelMetadata& one, const KernelMetadata& other) {
    return std::ranges::equal(one.arguments, other.arguments,
                              [](const ArgumentSlot& a, const ArgumentSlot& b) {
                                  return a.offset == b.offset && a.size == b.size;
                              });
}

}  // namespace

void forEachPiece(const SavedLaunch& saved, Blob blob, const std::stop_token& stop,
                  const std::function<void(std::uint64_t offset, ByteView piece)>& visit) {
    Bytes buffer(std::min(blob.size, kPieceSize));
    for (std::uint64_t offset = 0; offset < blob.size; offset += kPieceSize) {
        if (stop.stop_requested()) throw Cancelled();
        const auto piece = std::span(buffer).first(std::min(blob.size - offset, kPieceSize));
        saved.readBlob(blob, offset, piece);
        visit(offset, piece);
    }
}

PreparedLaunch::PreparedLaunch(SavedLaunch saved, ByteView otherCode, const std::stop_token& stop)
    : m_saved(std::move(saved)),
      m_recordedCode(m_saved.codeObject, m_saved.kernel.mangledName,
                     m_saved.loadAddress != 0 ? m_saved.loadAddress : kSpareCodeAddress) {
    if (!otherCode.empty()) loadOtherCode(otherCode);
    m_snapshot.emplace(placeRegions(stop));
    fillSnapshot(stop);
}

void PreparedLaunch::loadOtherCode(ByteView container) {
    // At another address, a saved pointer to one of the recorded functions faults, and cannot run wrong code.
    auto code = std::make_unique<const KernelCode>(container, m_saved.kernel.mangledName, kSpareCodeAddress);
    if (std::ranges::equal(code->elf().bytes(), m_recordedCode.elf().bytes())) return;
    if (!haveSameLayout(code->kernel(), m_recordedCode.kernel())) {
        throw Error("The given code's kernel takes other arguments than the recorded one.");
    }
    m_otherCode = std::move(code);
}

bool PreparedLaunch::isInRecordedCode(const Allocation& allocation) const {
    const std::uint64_t offset = allocation.address - m_recordedCode.loadAddress();
    const std::uint64_t size = m_recordedCode.image().size();
    return offset < size && allocation.size <= size - offset;
}

std::uint64_t PreparedLaunch::placeRegions(const std::stop_token& stop) {
    std::uint64_t end = code().image().size();
    for (const DumpRegion& region : m_saved.regions) {
        checkRegion(region);
        const Allocation& allocation = region.allocation;
        std::optional<PlacedRegion> placed;
        if (isInRecordedCode(allocation)) {
            placed = runsOtherCode() ? placeInOtherCode(region, stop)
                                     : PlacedRegion{&region, allocation.address - code().loadAddress()};
        }
        if (!placed) {
            placed = {&region, (end / kAlignment + 2) * kAlignment + allocation.address % kAlignment};
            end = placed->offset + allocation.size;
        }
        if (end > kSpareCodeAddress)
            throw Error("The dump is damaged: it claims more memory than a process has.");
        m_regions.push_back(*placed);
    }
    std::ranges::sort(m_regions, {},
                      [](const PlacedRegion& region) { return region.saved->allocation.address; });
    return end + kAlignment;
}

/// A variable goes to the one of its name. Nothing if the other code has none.
std::optional<PlacedRegion> PreparedLaunch::placeInOtherCode(const DumpRegion& region,
                                                             const std::stop_token& stop) const {
    const Allocation& allocation = region.allocation;
    const ByteView initial =
        m_recordedCode.image().subspan(allocation.address - m_recordedCode.loadAddress(), allocation.size);
    bool untouched = true;
    for (const Blob blob : {region.before, region.after.value_or(region.before)}) {
        forEachPiece(m_saved, blob, stop, [&](std::uint64_t offset, ByteView piece) {
            untouched = untouched && std::memcmp(piece.data(), initial.data() + offset, piece.size()) == 0;
        });
    }

    const auto symbol = code().elf().findSymbol(allocation.name);
    const std::uint64_t imageSize = code().image().size();
    if (symbol && symbol->size == allocation.size && symbol->address < imageSize &&
        symbol->size <= imageSize - symbol->address) {
        // Tables of addresses, and constants that the other code changes, keep the other code's values.
        const bool redefined =
            !std::ranges::equal(initial, code().image().subspan(symbol->address, symbol->size));
        return PlacedRegion{&region, symbol->address, !(untouched && redefined)};
    }
    if (untouched) return std::nullopt;
    throw Error(fmt::format(
        "The launch uses {} ({} bytes), and the given code has no variable of that name and size.",
        describeAllocation(allocation), allocation.size));
}

void PreparedLaunch::fillSnapshot(const std::stop_token& stop) {
    const ByteView image = code().image();
    for (std::uint64_t offset = 0; offset < image.size(); offset += kPieceSize) {
        if (stop.stop_requested()) throw Cancelled();
        const ByteView piece = image.subspan(offset, std::min(image.size() - offset, kPieceSize));
        if (!isZero(piece)) m_snapshot->write(offset, piece);
    }
    for (const PlacedRegion& region : m_regions) {
        if (!region.restored) continue;
        forEachPiece(m_saved, region.saved->before, stop, [&](std::uint64_t offset, ByteView piece) {
            if (region.offset < image.size() || !isZero(piece))
                m_snapshot->write(region.offset + offset, piece);
        });
    }
}

void PreparedLaunch::map(const Pages& copy, interpreter::AddressMap& addresses) const {
    std::byte* const host = copy.bytes().data();
    for (const ElfSegment& segment : code().elf().segments()) {
        addresses.map({.address = code().loadAddress() + segment.address,
                       .size = segment.memorySize,
                       .host = host + segment.address,
                       .writable = segment.writable,
                       .executable = segment.executable,
                       .label = segment.writable ? "the device globals" : "the kernel's code and constants"});
    }
    // With other code a variable has two addresses, since saved pointers hold the recorded one.
    // The highest goes first, so that none is widened into the next.
    for (std::size_t i = m_regions.size(); i-- > 0;) {
        const Allocation& allocation = m_regions[i].saved->allocation;
        if (!runsOtherCode() && isInRecordedCode(allocation)) continue;
        // Compilers widen loads to whole words.
        std::uint64_t size = allocation.size;
        while (allocation.kind != MemoryKind::Global && (allocation.address + size) % 4 != 0 &&
               !addresses.find(allocation.address + size)) {
            ++size;
        }
        addresses.map({.address = allocation.address,
                       .size = size,
                       .host = host + m_regions[i].offset,
                       .label = describeAllocation(allocation)});
    }
}

}  // namespace lanescope::replaying
