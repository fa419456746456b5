#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/lsc/index_codec.h"
#include "core/lsc/section_file.h"
#include "core/trace/store.h"

namespace lanescope::lsc {

/// What opening a file loads.
struct Contents {
    Catalog catalog;
    Index index;
    ObjectOffsets objects;
    /// Holds an index that had to be rebuilt, at offsets past the end of the file.
    std::optional<SectionFile> overlay;
    std::vector<std::string> warnings;
};

/// Serves a Trace from a .lsc file, through a cache of bounded size.
std::unique_ptr<const TraceStore> makeFileStore(SectionFile file, Contents contents);

}  // namespace lanescope::lsc
