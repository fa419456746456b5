#include "capture/hip/registered_bundle.h"

#include <dlfcn.h>

#include "capture/guest/lookup.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/spool/guest.h"
#include "core/base/error.h"
#include "core/codeobject/bundle.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

struct BundleWrapper {
    static constexpr std::uint32_t kMagic = 0x48495046;
    std::uint32_t magic;
    std::uint32_t version;
    Handle bundle;
};

/// The library is opened only now, and privately, so that the program's own choice of it stands.
template <class Signature>
Signature* functionOf(const char* library, const char* name) {
    void* handle = ::dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void* function = handle ? guest::systemDlsym()(handle, name) : nullptr;
    if (!function)
        throw Error(std::string("The GPU code is compressed, and ") + library + " is not installed.");
    return reinterpret_cast<Signature*>(function);
}

Bytes decompress(ByteView bundle) {
    const CompressedBundle compressed = readCompressedBundle(bundle);
    Bytes plain(compressed.unpackedSize);
    unsigned long size = plain.size();
    if (compressed.method == CompressedBundle::Method::Zstd) {
        size = functionOf<std::size_t(void*, std::size_t, Handle, std::size_t)>(
            "libzstd.so.1", "ZSTD_decompress")(plain.data(), plain.size(), compressed.data.data(),
                                               compressed.data.size());
    } else {
        functionOf<int(void*, unsigned long*, Handle, unsigned long)>("libz.so.1", "uncompress")(
            plain.data(), &size, compressed.data.data(), compressed.data.size());
    }
    if (size != plain.size()) throw Error("The compressed GPU code is damaged.");
    return plain;
}

[[noreturn]] void refuseOtherGpu(const std::vector<BundleEntry>& entries, const TargetId& device) {
    std::string built;
    for (const BundleEntry& entry : entries) {
        if (!entry.target.processor.empty()) built += (built.empty() ? "" : ", ") + entry.target.toString();
    }
    if (built.empty() || device.processor.empty())
        throw Error("The program holds no code object for this GPU.");
    const std::string sentence = "The program has code for " + built + ", but the GPU is a " +
                                 device.toString() + "; compile it with --offload-arch=" + device.processor +
                                 ".";
    // The emulated GPU says this itself.
    if (!spool::recording()->settings.emulated) guest::warn(sentence);
    throw Error(sentence);
}

}  // namespace

ByteView registeredBundle(Handle wrapper) {
    const auto fields = valueAt<BundleWrapper>(wrapper);
    return fields.magic == BundleWrapper::kMagic && fields.bundle ? containerAt(fields.bundle) : ByteView();
}

std::shared_ptr<const CodeObject> codeFromBundle(ByteView bundle, int device) {
    Bytes plain;
    if (identifyContainer(bundle) == CodeContainer::CompressedBundle) bundle = plain = decompress(bundle);
    if (identifyContainer(bundle) == CodeContainer::Elf) return readCodeObject(bundle);
    const std::vector<BundleEntry> entries = readBundle(bundle);
    const TargetId target = TargetId::parse(targetOf(device));
    const BundleEntry* entry = selectEntry(entries, target);
    if (!entry) refuseOtherGpu(entries, target);
    return readCodeObject(entry->contents);
}

}  // namespace lanescope::hip
