#pragma once

// Sums up a buffer of any size in one pass and little memory. All of it throws Error and Cancelled.

#include <limits>

#include "core/buffers/buffer_data.h"

namespace lanescope {

/// Which values of a buffer are meant.
struct ValueChoice {
    Moment moment = Moment::After;
    /// Absent for all of them.
    std::optional<std::size_t> component;
};

struct ValueSummary {
    /// The least, the greatest and the sum are those of the finite ones.
    std::uint64_t finite = 0;
    std::uint64_t nans = 0;
    std::uint64_t infinities = 0;
    double least = std::numeric_limits<double>::infinity();
    double greatest = -std::numeric_limits<double>::infinity();
    double sum = 0;

    void add(std::span<const double> values);
    void add(const ValueSummary& other);
    std::optional<double> mean() const;
};

ValueSummary summariseValues(const BufferData& data, const ValueChoice& choice,
                             const Progress& progress = {});

/// Runs of `width` elements from `first` on. The last may be shorter.
struct ValueBins {
    std::uint64_t first = 0;
    std::uint64_t width = 1;
    std::vector<ValueSummary> bins;
};

/// No more than `most` bins, for the elements from `first` up to `end`.
ValueBins binValues(const BufferData& data, const ValueChoice& choice, std::uint64_t first, std::uint64_t end,
                    std::size_t most, const Progress& progress = {});

/// How many finite values fall in each of `count` equal steps from the least to the greatest.
std::vector<std::uint64_t> countValues(const BufferData& data, const ValueChoice& choice,
                                       const ValueSummary& summary, std::size_t count,
                                       const Progress& progress = {});

/// The buffer as rows, reduced to cells of `cellWidth` by `cellHeight` elements.
struct ValueGrid {
    /// In elements. The last row may be shorter.
    std::uint64_t columns = 1;
    std::uint64_t cellWidth = 1;
    std::uint64_t cellHeight = 1;
    /// In cells.
    std::size_t width = 0;
    std::size_t height = 0;
    /// 3 for the colours of an image, or else 1.
    std::size_t channels = 1;
    /// For each cell and channel, the mean. Any NaN in the cell makes it a NaN, and failing that any infinity
    /// an infinity, so that a single one stays in sight.
    std::vector<double> means;
};

/// With no shape, the rows are about as long as they are many. Each side has at most `most` cells.
ValueGrid gridValues(const BufferData& data, const ValueChoice& choice, bool inColor, std::size_t most,
                     const Progress& progress = {});

}  // namespace lanescope
