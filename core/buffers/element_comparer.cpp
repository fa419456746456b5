#include "core/buffers/element_comparer.h"

#include "core/base/text.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace lanescope {

void ElementComparer::add(std::uint64_t offset, ByteView first, ByteView second, const Filter& ignores) {
    if (first.empty() || std::memcmp(first.data(), second.data(), first.size()) == 0) return;
    const TypedRange& range = m_buffer.range;
    const std::uint64_t step = range.type.size;
    for (std::size_t at = 0; at < first.size(); ++at) {
        if (first[at] == second[at]) continue;
        const std::uint64_t within = ((offset + at) % step + step - range.origin % step) % step;
        const Component* part = range.type.componentAt(within);
        if (part == nullptr && m_tolerance) continue;
        // Padding, and a number that the piece has only part of, count as bytes.
        const std::size_t back = part != nullptr ? within - part->offset : 0;
        const bool isWhole =
            part != nullptr && back <= at && at - back + sizeOf(part->scalar) <= first.size();
        const Scalar scalar = isWhole ? part->scalar : Scalar::UInt8;
        const std::uint32_t size = sizeOf(scalar);
        if (isWhole) at -= back;
        if (!ignores || !ignores(at, size))
            compare(offset + at, scalar, loadBits(&first[at], size), loadBits(&second[at], size));
        at += size - 1;
    }
}

void ElementComparer::compare(std::uint64_t offset, Scalar scalar, std::uint64_t first,
                              std::uint64_t second) {
    if (isFloating(scalar)) {
        const double expected = toDouble(scalar, first);
        const double actual = toDouble(scalar, second);
        const double error = std::abs(expected - actual);
        const bool areFinite = std::isfinite(expected) && std::isfinite(actual);
        if (areFinite) m_result.absoluteError = std::max(m_result.absoluteError, error);
        if (areFinite && expected != 0)
            m_result.relativeError = std::max(m_result.relativeError, error / std::abs(expected));
        if (m_tolerance &&
            (areFinite ? error <= m_tolerance->absolute + m_tolerance->relative * std::abs(expected)
                       : std::isnan(expected) && std::isnan(actual))) {
            ++m_result.tolerated;
            return;
        }
        if (areFinite) m_result.untoleratedError = std::max(m_result.untoleratedError, error);
    }
    if (++m_result.count > ElementDifferences::kMostListed) return;
    m_result.listed.push_back({m_buffer.indexAt(offset), m_buffer.nameOfElementAt(offset),
                               formatScalar(scalar, first), formatScalar(scalar, second)});
}

std::string summaryOf(const BufferDifference& difference) {
    const ElementDifferences& elements = difference.elements;
    return fmt::format(
        "{} of {} ({}) {}{}.", formatCount(elements.count, "value"), difference.title, difference.type,
        elements.count == 1 ? "differs" : "differ",
        elements.untoleratedError > 0 ? fmt::format(", by up to {:.3g}", elements.untoleratedError) : "");
}

}  // namespace lanescope
