#pragma once

#include "core/buffers/first_difference.h"
#include "core/performance/analysis.h"
#include "core/performance/comparison.h"

namespace lanescope::cli {

// docs/command-line.md lists the keys.
void printAnalysisJson(const Trace& trace, const Analysis& analysis);
/// `regressions` is absent without a gate.
void printComparisonJson(const Comparison& comparison,
                         const std::optional<std::vector<std::string>>& regressions,
                         const DataComparison& data);

}  // namespace lanescope::cli
