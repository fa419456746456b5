#include "core/buffers/overview.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/ordered_work.h"

namespace lanescope {
namespace {

std::uint64_t roundedUp(std::uint64_t count, std::uint64_t unit) {
    return (count + unit - 1) / unit;
}

std::size_t valuesInElement(const BufferData& data, const ValueChoice& choice) {
    return choice.component ? 1 : data.type().components.size();
}

/// Unpacks on all cores, and visits in order.
template <class Visit>
void forEachBlock(const BufferData& data, const ValueChoice& choice, std::uint64_t first, std::uint64_t end,
                  const Progress& progress, Visit visit) {
    // A block of bytes becomes eight times as large.
    const std::uint64_t length = std::min<std::uint64_t>(
        data.blockLength(), std::max<std::size_t>((1 << 16) / valuesInElement(data, choice), 1));
    using Values = std::vector<double>;
    const std::uint64_t blocks = roundedUp(end - first, length);
    runInOrder<Values>(
        blocks, [] { return std::make_unique<Values>(); },
        [&](std::size_t block, Values& values) {
            const std::uint64_t at = first + block * length;
            data.readValues(choice.moment, choice.component, at, std::min(length, end - at), values);
        },
        [&](std::size_t block, const Values& values) {
            progress.reach(block, blocks);
            visit(first + block * length, std::span<const double>(values));
            return true;
        });
}

}  // namespace

void ValueSummary::add(std::span<const double> values) {
    // Locals, so that the loop keeps them in registers.
    ValueSummary part;
    for (const double value : values) {
        if (std::isfinite(value)) [[likely]] {
            part.least = std::min(part.least, value);
            part.greatest = std::max(part.greatest, value);
            part.sum += value;
        } else {
            ++(std::isnan(value) ? part.nans : part.infinities);
        }
    }
    part.finite = values.size() - part.nans - part.infinities;
    add(part);
}

void ValueSummary::add(const ValueSummary& other) {
    finite += other.finite;
    nans += other.nans;
    infinities += other.infinities;
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
    sum += other.sum;
}

std::optional<double> ValueSummary::mean() const {
    return finite == 0 ? std::nullopt : std::optional(sum / static_cast<double>(finite));
}

ValueSummary summariseValues(const BufferData& data, const ValueChoice& choice, const Progress& progress) {
    const ValueBins whole = binValues(data, choice, 0, data.count(), 1, progress);
    return whole.bins.empty() ? ValueSummary{} : whole.bins.front();
}

ValueBins binValues(const BufferData& data, const ValueChoice& choice, std::uint64_t first, std::uint64_t end,
                    std::size_t most, const Progress& progress) {
    end = std::min(end, data.count());
    if (first >= end) return {};
    ValueBins result{first, roundedUp(end - first, most)};
    result.bins.resize(roundedUp(end - first, result.width));
    const std::size_t each = valuesInElement(data, choice);
    forEachBlock(data, choice, first, end, progress,
                 [&](std::uint64_t index, std::span<const double> values) {
                     while (!values.empty()) {
                         const std::uint64_t run =
                             std::min(result.width - (index - first) % result.width, values.size() / each);
                         result.bins[(index - first) / result.width].add(values.first(run * each));
                         values = values.subspan(run * each);
                         index += run;
                     }
                 });
    return result;
}

std::vector<std::uint64_t> countValues(const BufferData& data, const ValueChoice& choice,
                                       const ValueSummary& summary, std::size_t count,
                                       const Progress& progress) {
    std::vector<std::uint64_t> counts(summary.finite == 0 ? 0 : count);
    if (counts.empty()) return counts;
    // Halves, since the distance between two doubles may be no double.
    const double half = summary.greatest / 2 - summary.least / 2;
    const auto last = static_cast<double>(count - 1);
    forEachBlock(data, choice, 0, data.count(), progress, [&](std::uint64_t, std::span<const double> values) {
        for (const double value : values) {
            if (!std::isfinite(value)) continue;
            const double place = half > 0 ? (value / 2 - summary.least / 2) / half * (last + 1) : 0;
            ++counts[static_cast<std::size_t>(std::clamp(place, 0.0, last))];
        }
    });
    return counts;
}

ValueGrid gridValues(const BufferData& data, const ValueChoice& choice, bool inColor, std::size_t most,
                     const Progress& progress) {
    if (data.count() == 0) return {};
    const std::size_t each = valuesInElement(data, choice);
    ValueGrid grid{.columns = data.columns() != 0 ? data.columns()
                                                  : std::uint64_t{1} << std::bit_width(data.count()) / 2,
                   .channels = inColor && each >= 3 ? 3U : 1U};
    const std::uint64_t rows = roundedUp(data.count(), grid.columns);
    grid.cellWidth = roundedUp(grid.columns, most);
    grid.cellHeight = roundedUp(rows, most);
    grid.width = roundedUp(grid.columns, grid.cellWidth);
    grid.height = roundedUp(rows, grid.cellHeight);
    grid.means.resize(grid.width * grid.height * grid.channels);
    std::vector<std::uint64_t> counts(grid.width * grid.height);

    const std::size_t used = grid.channels == 3 ? 3 : each;
    forEachBlock(
        data, choice, 0, data.count(), progress, [&](std::uint64_t index, std::span<const double> values) {
            while (!values.empty()) {
                const std::uint64_t column = index % grid.columns;
                const std::uint64_t run = std::min(
                    {grid.cellWidth - column % grid.cellWidth, grid.columns - column, values.size() / each});
                const std::size_t cell =
                    index / grid.columns / grid.cellHeight * grid.width + column / grid.cellWidth;
                for (std::size_t part = 0; part < used; ++part) {
                    double sum = 0;
                    // Infinities of both signs must not add up to a NaN.
                    for (std::size_t i = part; i < run * each; i += each)
                        sum += std::isinf(values[i]) ? HUGE_VAL : values[i];
                    grid.means[cell * grid.channels + part % grid.channels] += sum;
                }
                counts[cell] += run * used / grid.channels;
                values = values.subspan(run * each);
                index += run;
            }
        });
    for (std::size_t i = 0; i < grid.means.size(); ++i)
        grid.means[i] /= static_cast<double>(std::max<std::uint64_t>(counts[i / grid.channels], 1));
    return grid;
}

}  // namespace lanescope
