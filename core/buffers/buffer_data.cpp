#include "core/buffers/buffer_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parse_number.h"
#include "core/base/strings.h"
#include "core/base/text.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kBlockBytes = 1 << 20;
/// More than any buffer holds, and small enough that sums of a few cannot overflow.
constexpr std::uint64_t kTooMany = std::uint64_t{1} << 50;

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    return b != 0 && a > kTooMany / b ? kTooMany : a * b;
}

/// How many things of `size` bytes, `step` apart, fit in `room`.
std::uint64_t fitting(std::uint64_t room, std::uint64_t size, std::uint64_t step) {
    return room < size ? 0 : (room - size) / step + 1;
}

template <class Number>
void convert(const std::byte* from, std::size_t step, std::span<double> into, std::size_t first,
             std::size_t every) {
    for (std::size_t i = first; i < into.size(); i += every, from += step) {
        Number number{};
        std::memcpy(&number, from, sizeof number);
        into[i] = static_cast<double>(number);
    }
}

void toValues(const ElementType& type, std::span<const Component> parts, ByteView bytes,
              std::vector<double>& into) {
    into.resize(bytes.size() / type.size * parts.size());
    for (std::size_t part = 0; part < parts.size() && !into.empty(); ++part) {
        const Scalar scalar = parts[part].scalar;
        const std::byte* from = bytes.data() + parts[part].offset;
        switch (scalar) {
        case Scalar::Float: convert<float>(from, type.size, into, part, parts.size()); break;
        case Scalar::Int32: convert<std::int32_t>(from, type.size, into, part, parts.size()); break;
        case Scalar::UInt32: convert<std::uint32_t>(from, type.size, into, part, parts.size()); break;
        case Scalar::UInt8: convert<std::uint8_t>(from, type.size, into, part, parts.size()); break;
        default:
            for (std::size_t i = part; i < into.size(); i += parts.size(), from += type.size)
                into[i] = toDouble(scalar, loadBits(from, sizeOf(scalar)));
        }
    }
}

}  // namespace

std::vector<std::uint64_t> parseShape(std::string_view text) {
    std::string words(trimmed(text, " ()[]"));
    for (std::size_t at = 0; (at = words.find("×", at)) != std::string::npos;) words.replace(at, 2, "x");
    std::ranges::replace(words, ',', 'x');
    std::vector<std::uint64_t> shape;
    for (std::string_view rest = words; !rest.empty();) {
        const std::string_view word = trimmed(takeUpTo(rest, 'x'));
        const bool isOpen = word == "-1" && std::ranges::count(shape, 0) == 0;
        const std::uint64_t length = parseNumber(word).value_or(0);
        if (length == 0 && !isOpen)
            throw Error(fmt::format("'{}' is not a shape; write one such as 1000, 512x768 or -1x64.", text));
        shape.push_back(length);
    }
    return shape;
}

BufferData::BufferData(const DumpedLaunch& launch, const LaunchBuffer& buffer, const LayoutChoice& choice)
    : m_trace(launch.trace),
      m_region(launch.regionOf(buffer)),
      m_type(choice.type.value_or(buffer.range.type)),
      m_offset(buffer.range.origin + static_cast<std::uint64_t>(choice.offset)),
      m_stride(choice.stride != 0 ? std::min(choice.stride, kTooMany) : m_type.size) {
    const std::uint64_t size = m_region.allocation.size;
    if (m_offset > size) {
        throw Error(fmt::format("An offset of {} lies outside the saved memory, which runs from -{} to {}.",
                                choice.offset, buffer.range.origin, size - buffer.range.origin));
    }
    if (m_stride < m_type.size)
        throw Error(
            fmt::format("A stride of {} is less than the {} bytes of an element.", m_stride, m_type.size));

    LayoutChoice whole = choice;
    if (const std::uint64_t width = m_region.allocation.image.width;
        width != 0 && choice.shape.empty() && !choice.type && choice.stride == 0)
        whole.shape = {0, width};
    // By itself it ends at the next pointer, but a shape or an offset can take it further.
    chooseShape((m_offset < buffer.range.end ? buffer.range.end : size) - m_offset, whole);
    if (m_count > 0 && (m_count >= kTooMany || offsetOf(m_count - 1) + m_type.size > size)) {
        throw Error(fmt::format("That shape needs more than the {} that are saved from there on.",
                                formatCount(size - m_offset, "byte")));
    }
}

void BufferData::chooseShape(std::uint64_t natural, const LayoutChoice& choice) {
    m_shape = choice.shape.empty() ? std::vector<std::uint64_t>{0} : choice.shape;
    if (choice.pitch != 0 && (m_shape.size() < 2 || m_shape.back() == 0))
        throw Error("A pitch needs a shape that gives the length of a row, such as -1x768.");
    const auto product = [&] {
        std::uint64_t count = 1;
        for (const std::uint64_t length : m_shape) count = times(count, std::max<std::uint64_t>(length, 1));
        return count;
    };
    const std::uint64_t rowSize =
        times(std::max<std::uint64_t>(m_shape.back(), 1) - 1, m_stride) + m_type.size;
    if (choice.pitch != 0 && choice.pitch < rowSize)
        throw Error(fmt::format("A pitch of {} is less than the {} bytes of a row.", choice.pitch, rowSize));
    m_count = product();
    if (const auto open = std::ranges::find(m_shape, 0); open != m_shape.end()) {
        const std::uint64_t elements = choice.pitch != 0
                                           ? fitting(natural, rowSize, choice.pitch) * m_shape.back()
                                           : fitting(natural, m_type.size, m_stride);
        *open = elements / m_count;
        m_count *= *open;
    }
    m_pitch = choice.pitch != 0 ? std::min(choice.pitch, kTooMany) : times(m_shape.back(), m_stride);
}

std::uint64_t BufferData::offsetOf(std::uint64_t index) const {
    const std::uint64_t length = std::max<std::uint64_t>(m_shape.back(), 1);
    return m_offset + times(index / length, m_pitch) + times(index % length, m_stride);
}

std::uint64_t BufferData::indexAt(std::uint64_t offset) const {
    if (offset < m_offset || m_count == 0) return 0;
    const std::uint64_t column = std::min((offset - m_offset) % m_pitch / m_stride, m_shape.back() - 1);
    return std::min((offset - m_offset) / m_pitch * m_shape.back() + column, m_count - 1);
}

std::uint64_t BufferData::blockLength() const {
    return std::max<std::uint64_t>(kBlockBytes / m_type.size, 1);
}

void BufferData::read(Moment moment, std::uint64_t first, std::uint64_t count, Bytes& into) const {
    const Blob blob = moment == Moment::Before ? m_region.before : m_region.after.value_or(m_region.before);
    into.resize(count * m_type.size);
    if (count == 0) return;
    if (offsetOf(first + count - 1) + m_type.size - offsetOf(first) == into.size())
        return m_trace->readBlob(blob, offsetOf(first), into);
    Bytes spread;
    for (std::uint64_t index = first; index < first + count;) {
        const std::uint64_t start = offsetOf(index);
        const std::uint64_t last = std::min(indexAt(start + kBlockBytes), first + count - 1);
        spread.resize(offsetOf(last) + m_type.size - start);
        m_trace->readBlob(blob, start, spread);
        for (; index <= last; ++index)
            std::memcpy(&into[(index - first) * m_type.size], &spread[offsetOf(index) - start], m_type.size);
    }
}

void BufferData::readValues(Moment moment, std::optional<std::size_t> component, std::uint64_t first,
                            std::uint64_t count, std::vector<double>& into) const {
    const std::span<const Component> all = m_type.components;
    const auto parts = component ? all.subspan(*component, 1) : all;
    Bytes bytes;
    read(moment, first, count, bytes);
    toValues(m_type, parts, bytes, into);
    if (moment != Moment::Change) return;
    std::vector<double> before;
    read(Moment::Before, first, count, bytes);
    toValues(m_type, parts, bytes, before);
    for (std::size_t i = 0; i < into.size(); ++i) {
        const bool isSame = into[i] == before[i] || (std::isnan(into[i]) && std::isnan(before[i]));
        into[i] = isSame ? 0 : into[i] - before[i];
    }
}

template <class Visit>
void BufferData::forEachChange(std::uint64_t first, const Progress& progress, Visit visit) const {
    if (first >= m_count) return;
    const bool isDense = offsetOf(m_count - 1) - m_offset == (m_count - 1) * m_type.size;
    std::uint64_t next = first;
    const auto scan = [&](std::uint64_t offset, ByteView before, ByteView after) {
        progress.reach(indexAt(offset) - first, m_count - first);
        std::uint64_t index = std::max(indexAt(offset), next);
        for (std::uint64_t start = offsetOf(index); index < m_count && start < offset + after.size();
             start = isDense ? (++index, start + m_type.size) : offsetOf(++index)) {
            const std::uint64_t from = std::max(start, offset) - offset;
            const std::uint64_t to = std::min(std::max(start + m_type.size, offset) - offset, after.size());
            if (std::equal(before.data() + from, before.data() + to, after.data() + from)) continue;
            next = index + 1;
            if (!visit(index)) return false;
        }
        return true;
    };
    forEachPiece(*m_trace, m_region, offsetOf(first), offsetOf(m_count - 1) + m_type.size, true, scan,
                 progress.stop());
}

std::optional<std::uint64_t> BufferData::nextChange(std::uint64_t first, const Progress& progress) const {
    std::optional<std::uint64_t> found;
    forEachChange(first, progress, [&](std::uint64_t index) {
        found = index;
        return false;
    });
    return found;
}

std::uint64_t BufferData::countChanges(const Progress& progress) const {
    std::uint64_t count = 0;
    forEachChange(0, progress, [&](std::uint64_t) { return ++count != 0; });
    return count;
}

std::optional<std::uint64_t> BufferData::nextNonFinite(Moment moment, std::uint64_t first,
                                                       const Progress& progress) const {
    std::vector<double> values;
    for (std::uint64_t at = first; at < m_count && m_type.hasFloats(); at += blockLength()) {
        progress.reach(at - first, m_count - first);
        readValues(moment, {}, at, std::min(blockLength(), m_count - at), values);
        const auto found =
            std::ranges::find_if_not(values, [](double value) { return std::isfinite(value); });
        if (found != values.end())
            return at + static_cast<std::uint64_t>(found - values.begin()) / m_type.components.size();
    }
    return std::nullopt;
}

}  // namespace lanescope
