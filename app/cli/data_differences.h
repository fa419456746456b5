#pragma once

// What `replay` and `diff` share: tolerances, and how elements that differ are shown.

#include "app/cli/commands.h"
#include "app/cli/json_output.h"
#include "core/buffers/first_difference.h"

namespace lanescope::cli {

/// Throws Error.
std::optional<Tolerance> parseTolerance(const ComparingOptions& options);

/// `first` and `second` name the two sides.
Json toJson(const std::vector<BufferDifference>& buffers, const char* first, const char* second);
std::string describe(const std::vector<BufferDifference>& buffers, const char* first, const char* second);

Json toJson(const DataComparison& data);
/// Empty if nothing was compared.
std::string describe(const DataComparison& data);

}  // namespace lanescope::cli
