#pragma once

#include <memory>

#include "core/lsc/open.h"
#include "core/trace/random_access_file.h"
#include "core/trace/store.h"

namespace lanescope::lsc {

bool isLsc(const RandomAccessFile& file);

/// Uses the file's index if it has a sound one, and else builds one from the whole sections.
std::unique_ptr<const TraceStore> readLsc(RandomAccessFile file, const OpenOptions& options);

}  // namespace lanescope::lsc
