#include "core/codeobject/bundle.h"

#include <algorithm>
#include <array>

#include "core/codeobject/checked_bytes.h"
#include "core/codeobject/elf_file.h"

namespace lanescope {
namespace {

using namespace codeobject;

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::string_view kHeader = "the bundle's header";

/// Stands in for the length of memory that came with none.
constexpr std::size_t kLargestContainer = std::size_t{1} << 36;
constexpr std::uint64_t kMaxEntries = 4096;

/// Walks the block headers of one zstd frame (RFC 8878), which needs no decompressor.
std::uint64_t measureZstdFrame(ByteView frame) {
    constexpr std::string_view kWhat = "the compressed data";
    constexpr std::array<unsigned, 4> kDictionaryIdSizes{0, 1, 2, 4};
    constexpr unsigned kRunLengthBlock = 1;
    const auto flags = readAt<std::uint8_t>(frame, 4, kWhat);
    const bool singleSegment = (flags & 0x20) != 0;
    const bool hasChecksum = (flags & 0x04) != 0;
    const unsigned contentSizeSize = flags >> 6 != 0 ? 1U << (flags >> 6) : singleSegment;
    std::uint64_t offset = 5 + !singleSegment + kDictionaryIdSizes[flags & 3] + contentSizeSize;
    for (bool last = false; !last;) {
        std::uint32_t block = 0;
        std::memcpy(&block, slice(frame, offset, 3, kWhat).data(), 3);
        last = (block & 1) != 0;
        offset += 3 + ((block >> 1 & 3) == kRunLengthBlock ? 1 : block >> 3);
    }
    return offset + (hasChecksum ? 4 : 0);
}

ByteView prefixThrough(ByteView whole, ByteView part) {
    return whole.first(part.data() - whole.data() + part.size());
}

ByteView trimBundle(ByteView bytes) {
    ByteView bundle = bytes.first(kBundleMagic.size() + sizeof(std::uint64_t));
    for (const BundleEntry& entry : readBundle(bytes)) {
        for (const ByteView part : {std::as_bytes(std::span(entry.id)), entry.contents}) {
            if (!part.empty())
                bundle = std::ranges::max(bundle, prefixThrough(bytes, part), {}, &ByteView::size);
        }
    }
    return bundle;
}

ByteView trimCompressedBundle(ByteView bytes) {
    const ByteView bundle = prefixThrough(bytes, readCompressedBundle(bytes).data);
    return bundle.size() == bytes.size() ? ByteView{} : bundle;
}

int specificity(const TargetId& target) {
    return (target.processor.ends_with("-generic") ? 0 : 4) + (target.xnack != TargetId::Feature::Any) +
           (target.sramecc != TargetId::Feature::Any);
}

}  // namespace

CodeContainer identifyContainer(ByteView bytes) {
    if (ElfFile::hasMagic(bytes)) return CodeContainer::Elf;
    if (startsWith(bytes, kBundleMagic)) return CodeContainer::Bundle;
    if (startsWith(bytes, kCompressedMagic)) return CodeContainer::CompressedBundle;
    return CodeContainer::Unknown;
}

ByteView containerAt(const void* start) try {
    if (start == nullptr) return {};
    const ByteView bytes(static_cast<const std::byte*>(start), kLargestContainer);
    switch (identifyContainer(bytes)) {
    case CodeContainer::Elf: return bytes.first(ElfFile::measure(bytes));
    case CodeContainer::Bundle: return trimBundle(bytes);
    case CodeContainer::CompressedBundle: return trimCompressedBundle(bytes);
    default: return {};
    }
} catch (const Error&) {
    return {};
}

std::vector<BundleEntry> readBundle(ByteView bundle) {
    if (!startsWith(bundle, kBundleMagic)) throw Error("The GPU code is not an offload bundle.");
    struct EntryHeader {
        std::uint64_t offset, size, idSize;
    };
    const auto count = readAt<std::uint64_t>(bundle, kBundleMagic.size(), kHeader);
    if (count > kMaxEntries) throwCutShort(kHeader);
    std::vector<BundleEntry> entries;
    std::uint64_t position = kBundleMagic.size() + sizeof count;
    for (std::uint64_t i = 0; i < count; ++i) {
        const auto header = readAt<EntryHeader>(bundle, position, kHeader);
        const std::string_view id = asText(slice(bundle, position + sizeof header, header.idSize, kHeader));
        entries.push_back(
            {id, TargetId::parse(id), slice(bundle, header.offset, header.size, "a code object")});
        position += sizeof header + header.idSize;
    }
    return entries;
}

const BundleEntry* selectEntry(const std::vector<BundleEntry>& entries, const TargetId& device) {
    const BundleEntry* best = nullptr;
    for (const BundleEntry& entry : entries) {
        if (!entry.target.runsOn(device)) continue;
        if (best == nullptr || specificity(entry.target) > specificity(best->target)) best = &entry;
    }
    return best;
}

CompressedBundle readCompressedBundle(ByteView bundle) {
    if (!startsWith(bundle, kCompressedMagic)) throw Error("The GPU code is not a compressed bundle.");
    const auto version = readAt<std::uint16_t>(bundle, 4, kHeader);
    const auto method = readAt<std::uint16_t>(bundle, 6, kHeader);
    if (version < 1 || version > 3 || method > 1) {
        throw Error("The GPU code is compressed in a way that Lanescope does not know (version " +
                    std::to_string(version) + ", method " + std::to_string(method) +
                    "); build it without --offload-compress.");
    }
    const auto sizeField = [&](unsigned index) -> std::uint64_t {
        if (version == 3) return readAt<std::uint64_t>(bundle, 8 + 8 * index, kHeader);
        return readAt<std::uint32_t>(bundle, 8 + 4 * index, kHeader);
    };
    constexpr std::array<std::uint64_t, 3> kHeaderSizes{20, 24, 32};
    const std::uint64_t headerSize = kHeaderSizes[version - 1];
    const std::uint64_t totalSize = version == 1 ? bundle.size() : sizeField(0);

    CompressedBundle result;
    result.method = method == 0 ? CompressedBundle::Method::Zlib : CompressedBundle::Method::Zstd;
    result.unpackedSize = sizeField(version == 1 ? 0 : 1);
    result.data = slice(bundle, headerSize, totalSize - headerSize, "the compressed data");
    if (version == 1 && result.method == CompressedBundle::Method::Zstd) {
        result.data = slice(result.data, 0, measureZstdFrame(result.data), "the compressed data");
    }
    return result;
}

}  // namespace lanescope
