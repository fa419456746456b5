#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/lsc/cache.h"
#include "core/lsc/index_codec.h"
#include "core/lsc/section_file.h"
#include "core/trace/store.h"

namespace lanescope::lsc {

inline constexpr std::size_t kCacheBytes = 192 * kMiB;

/// What opening a file loads.
struct Contents {
    Catalog catalog;
    Index index;
    ObjectOffsets objects;
    /// Holds an index that had to be rebuilt, at offsets past the end of the file.
    std::shared_ptr<const SectionSource> overlay;
    std::vector<std::string> warnings;
    /// The snapshots of a growing file share one.
    std::shared_ptr<Cache> cache = std::make_shared<Cache>(kCacheBytes);
};

/// Serves a Trace from a .lsc file, through a cache of bounded size.
std::unique_ptr<const TraceStore> makeFileStore(SectionFile file, Contents contents);

}  // namespace lanescope::lsc
