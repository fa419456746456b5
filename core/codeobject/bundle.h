#pragma once

// Clang's offload bundles, which hold one code object for each GPU that a program was built for.
// Opening a compressed one needs zstd and zlib, and is left to unpack.h.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/codeobject/target_id.h"

namespace lanescope {

enum class CodeContainer { Unknown, Elf, Bundle, CompressedBundle };

CodeContainer identifyContainer(ByteView bytes);

/// The whole code object or bundle that starts at `start`. The HIP API passes these with no length, so the
/// headers are trusted, as the runtime trusts them. Empty for anything else, for impossible headers, and for
/// the one form that does not give its length (version 1 compressed with zlib).
ByteView containerAt(const void* start);

/// It borrows from the bundle.
struct BundleEntry {
    /// "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
    std::string_view id;
    /// The processor is empty for the host's entry and for SPIR-V.
    TargetId target;
    ByteView contents;
};

/// Lists a plain bundle. Throws Error if it is damaged.
std::vector<BundleEntry> readBundle(ByteView bundle);

/// The entry that fits `device` most closely, or null.
const BundleEntry* selectEntry(const std::vector<BundleEntry>& entries, const TargetId& device);

struct CompressedBundle {
    enum class Method { Zlib, Zstd };

    Method method = Method::Zstd;
    /// As the header claims it.
    std::uint64_t unpackedSize = 0;
    /// With version 1 and zlib, this runs to the end of the input.
    ByteView data;
};

/// Reads the header of versions 1 to 3. Throws Error if it is damaged or newer.
CompressedBundle readCompressedBundle(ByteView bundle);

}  // namespace lanescope
