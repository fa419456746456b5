#include "core/codeobject/unpack.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "core/base/error.h"
#include "core/codeobject/bundle.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMaxUnpackedSize = std::uint64_t{8} << 30;
/// Past that size, real code packs far less tightly than this.
constexpr std::uint64_t kAlwaysAllowedSize = std::uint64_t{256} << 20;
constexpr std::uint64_t kMaxRatio = 250;
constexpr std::size_t kStep = std::size_t{1} << 20;

[[noreturn]] void throwDamaged() {
    throw Error("The compressed GPU code is damaged.");
}

/// What one call of a decompressor did.
struct Progress {
    std::size_t written;
    bool finished;
};

/// The output grows as data really arrives, so a forged size in the header allocates nothing.
template <class Decompress>
Bytes collect(std::uint64_t expectedSize, Decompress decompress) {
    Bytes output;
    for (bool finished = false; !finished;) {
        const std::size_t size = output.size();
        output.resize(size + kStep);
        const Progress progress = decompress(output.data() + size);
        output.resize(size + progress.written);
        finished = progress.finished;
        if (output.size() > expectedSize || (progress.written == 0 && !finished)) throwDamaged();
    }
    if (output.size() != expectedSize) throwDamaged();
    return output;
}

Bytes decompressZstd(const CompressedBundle& bundle) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) throw std::bad_alloc();
    // Clang compresses with a long window, since the code objects of one bundle resemble each other.
    ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);
    ZSTD_inBuffer input{bundle.data.data(), bundle.data.size(), 0};
    return collect(bundle.unpackedSize, [&](std::byte* destination) {
        ZSTD_outBuffer output{destination, kStep, 0};
        const std::size_t remaining = ZSTD_decompressStream(context.get(), &output, &input);
        if (ZSTD_isError(remaining) != 0) throwDamaged();
        return Progress{output.pos, remaining == 0};
    });
}

Bytes decompressZlib(const CompressedBundle& bundle) {
    z_stream stream{};
    if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<const Bytef*>(bundle.data.data());
    stream.avail_in = std::min<std::size_t>(bundle.data.size(), std::numeric_limits<uInt>::max());
    return collect(bundle.unpackedSize, [&](std::byte* destination) {
        stream.next_out = reinterpret_cast<Bytef*>(destination);
        stream.avail_out = kStep;
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) throwDamaged();
        return Progress{kStep - stream.avail_out, status == Z_STREAM_END};
    });
}

Bytes unpackPlainBundle(ByteView bundle, const TargetId& device) {
    std::vector<BundleEntry> entries = readBundle(bundle);
    std::erase_if(entries, [](const BundleEntry& entry) { return entry.target.processor.empty(); });
    if (entries.empty()) throw Error("The bundle holds no code object for an AMD GPU.");
    const BundleEntry* chosen = device.processor.empty() ? entries.data() : selectEntry(entries, device);
    if (chosen != nullptr) return {chosen->contents.begin(), chosen->contents.end()};

    std::string targets;
    for (const BundleEntry& entry : entries)
        targets += (targets.empty() ? "" : ", ") + entry.target.toString();
    throw Error("The bundle has code for " + targets + " and none for " + device.toString() +
                "; build it with --offload-arch=" + device.processor + ".");
}

}  // namespace

Bytes decompressBundle(ByteView compressed) {
    const CompressedBundle bundle = readCompressedBundle(compressed);
    const std::uint64_t limit =
        std::clamp(kMaxRatio * bundle.data.size(), kAlwaysAllowedSize, kMaxUnpackedSize);
    if (bundle.unpackedSize > limit) {
        throw Error("The compressed GPU code is damaged, or would unpack to more than " +
                    std::to_string(limit >> 20) + " MiB; build it without --offload-compress.");
    }
    return bundle.method == CompressedBundle::Method::Zstd ? decompressZstd(bundle) : decompressZlib(bundle);
}

Bytes unpackCodeObject(ByteView container, const TargetId& device) {
    switch (identifyContainer(container)) {
    case CodeContainer::Elf: return {container.begin(), container.end()};
    case CodeContainer::Bundle: return unpackPlainBundle(container, device);
    case CodeContainer::CompressedBundle: return unpackPlainBundle(decompressBundle(container), device);
    default: throw Error("The GPU code is neither a code object nor an offload bundle.");
    }
}

}  // namespace lanescope
