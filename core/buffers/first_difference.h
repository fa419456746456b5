#pragma once

// Finds where the data of two runs of one program part ways.

#include "core/base/progress.h"
#include "core/buffers/element_comparer.h"
#include "core/trace/trace.h"

namespace lanescope {

struct FirstDifference {
    std::uint64_t launch = 0;
    std::string kernel;
    /// Absent where the runs launch different kernels, or one has ended.
    std::optional<bool> inputsDiffer;
    /// Sentences.
    std::string message;
    /// Sizes and arguments, each as "argument 'n': 10 and 11".
    std::vector<std::string> settings;
    std::vector<BufferDifference> inputs;
    std::vector<BufferDifference> outputs;
};

struct DataComparison {
    /// The launches that both runs dumped, and the others, up to the first difference.
    std::uint64_t compared = 0;
    std::uint64_t skipped = 0;
    std::optional<FirstDifference> first;
};

struct DataOptions {
    std::optional<Tolerance> tolerance;
    /// As NamedTypes takes them.
    std::vector<std::string> types;
};

/// Launches are paired by their numbers. Two differ if a value that either wrote ends up differently. It
/// compares nothing unless both runs have dumps. Throws Error and Cancelled.
DataComparison compareData(const Trace& one, const Trace& other, const DataOptions& options = {},
                           const Progress& progress = {});

/// The first difference, or what was found to be the same, in sentences.
std::string summaryOf(const DataComparison& comparison);

}  // namespace lanescope
