#include "core/replay/prepared_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include <numeric>
#include "core/base/error.h"
#include "core/buffers/dumped_launch.h"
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

SavedLaunch madeRunnable(SavedLaunch saved, const CodeChoice& choice) {
    if (saved.kernel.api == Api::Cuda) {
        throw Error(
            fmt::format("Launch {} is CUDA's, which runs only on an NVIDIA GPU; replay it with --on device.",
                        saved.number));
    }
    if (saved.kernel.api != Api::OpenCl) return saved;
    if (!choice.other.empty()) replaceProgram(saved, choice.other, choice.file);
    completeGeometry(saved.launch);
    return saved;
}

bool haveSameLayout(const KernelMetadata& one, const KernelMetadata& other) {
    return std::ranges::equal(one.arguments, other.arguments,
                              [](const ArgumentSlot& a, const ArgumentSlot& b) {
                                  return a.offset == b.offset && a.size == b.size;
                              });
}

}  // namespace

PreparedLaunch::PreparedLaunch(SavedLaunch saved, const CodeChoice& choice, const std::stop_token& stop)
    : m_saved(madeRunnable(std::move(saved), choice)),
      m_recordedCode(
          m_saved.kernel.api == Api::OpenCl ? amdCodeOf(m_saved, choice.target, stop) : m_saved.codeObject,
          m_saved.kernel.mangledName, m_saved.loadAddress != 0 ? m_saved.loadAddress : kSpareCodeAddress),
      m_arguments{m_saved.launch.arguments, m_saved.launch.dynamicLds} {
    std::ranges::for_each(m_saved.regions, checkRegion);
    const std::vector<std::uint64_t> addresses = addressesOf(m_saved);
    if (m_saved.kernel.api == Api::OpenCl) {
        m_arguments = layOutArguments(m_saved, code().kernel(), addresses);
        m_isEdited = !choice.other.empty();
    } else if (!choice.other.empty()) {
        loadOtherCode(choice.other);
        m_isEdited = runsOtherCode();
    }
    m_snapshot.emplace(placeRegions(addresses, stop));
    fillSnapshot(stop);
}

const PlacedRegion* PreparedLaunch::regionNear(std::uint64_t address) const {
    // As far as a 32-bit index of 4-byte elements reaches.
    constexpr std::uint64_t kReach = std::uint64_t{1} << 34;
    const auto distance = [&](const PlacedRegion& it) {
        const std::uint64_t size = it.saved->allocation.size;
        return address < it.address          ? it.address - address
               : address - it.address < size ? 0
                                             : address - it.address - size + 1;
    };
    const auto nearest = std::ranges::min_element(m_regions, {}, distance);
    return nearest != m_regions.end() && distance(*nearest) < kReach ? &*nearest : nullptr;
}

void PreparedLaunch::loadOtherCode(ByteView container) {
    // At another address, a saved pointer to one of the recorded functions faults, and cannot run wrong code.
    auto code = std::make_unique<const KernelCode>(container, m_saved.kernel.mangledName, kSpareCodeAddress,
                                                   m_recordedCode.elf().target().processor);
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

std::uint64_t PreparedLaunch::placeRegions(std::span<const std::uint64_t> addresses,
                                           const std::stop_token& stop) {
    std::vector<std::size_t> order(addresses.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) {
        return std::pair(addresses[i], ~m_saved.regions[i].allocation.size);
    });
    m_regions.resize(order.size());

    std::uint64_t end = code().image().size();
    for (const std::size_t index : order) {
        const DumpRegion& region = m_saved.regions[index];
        const Allocation& allocation = region.allocation;
        const std::uint64_t address = addresses[index];
        Mapping* const last = m_mappings.empty() ? nullptr : &m_mappings.back();
        const bool isView =
            m_saved.kernel.api == Api::OpenCl && last != nullptr && address - last->address < last->size;
        std::optional<PlacedRegion> placed;
        if (isView) {
            placed = {&region, last->offset + address - last->address};
            last->size = std::max(last->size, address - last->address + allocation.size);
            end = std::max(end, last->offset + last->size);
        } else if (isInRecordedCode(allocation)) {
            placed = runsOtherCode() ? placeInOtherCode(region, stop)
                                     : PlacedRegion{&region, address - code().loadAddress()};
        }
        if (!placed) {
            placed = {&region, (end / kAlignment + 2) * kAlignment + address % kAlignment};
            end = placed->offset + allocation.size;
        }
        if (end > kSpareCodeAddress)
            throw Error("The dump is damaged: it claims more memory than a process has.");
        placed->address = address;
        m_regions[index] = *placed;
        // With other code a variable has two addresses, since saved pointers hold the recorded one.
        if (!isView && (runsOtherCode() || !isInRecordedCode(allocation)))
            m_mappings.push_back({&allocation, address, allocation.size, placed->offset});
    }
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
    // The highest goes first, so that none is widened into the next.
    for (std::size_t i = m_mappings.size(); i-- > 0;) {
        const Mapping& mapping = m_mappings[i];
        // Compilers widen loads to whole words.
        std::uint64_t size = mapping.size;
        while (mapping.first->kind != MemoryKind::Global && (mapping.address + size) % 4 != 0 &&
               !addresses.find(mapping.address + size)) {
            ++size;
        }
        addresses.map({.address = mapping.address,
                       .size = size,
                       .host = host + mapping.offset,
                       .label = describeAllocation(*mapping.first)});
    }
}

}  // namespace lanescope::replaying
