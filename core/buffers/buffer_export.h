#pragma once

#include <filesystem>

#include "core/buffers/buffer_data.h"

namespace lanescope {

/// Writes .npy, .csv, or for any other name the elements' bytes. The file appears whole or not at all. Throws
/// Error and Cancelled.
void exportBuffer(const BufferData& data, Moment moment, const std::filesystem::path& path,
                  const Progress& progress = {});

}  // namespace lanescope
