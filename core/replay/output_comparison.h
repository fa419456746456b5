#pragma once

// Compares what a replay left with what the recorded launch did, wherever it ran.

#include "core/replay/replay.h"

namespace lanescope::replaying {

/// Gives a piece of a region as the replay left it, which lasts until the next. Nothing leaves the region
/// out.
using OutputReader =
    std::function<std::optional<ByteView>(std::size_t region, std::uint64_t offset, std::size_t size)>;

/// `missingInput` follows "because", and makes a difference a refusal. Throws Error and Cancelled.
ReplayResult compareOutput(const SavedLaunch& saved, const ReplayOptions& options, const OutputReader& read,
                           std::optional<std::string> missingInput, const std::stop_token& stop);

/// To follow "because", if the dump has only windows of an allocation.
std::optional<std::string> partlySaved(const SavedLaunch& saved);

}  // namespace lanescope::replaying
