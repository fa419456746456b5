#pragma once

// A saved buffer read as an array. It is read from the capture as it is needed, so its size costs no memory.

#include "core/base/progress.h"
#include "core/buffers/dumped_launch.h"

namespace lanescope {

/// Change is the value after less the value before.
enum class Moment : std::uint8_t { Before, After, Change };

/// What a user may say of an array. What is left out is worked out.
struct LayoutChoice {
    std::optional<ElementType> type;
    /// Where it starts, in bytes from the pointer.
    std::int64_t offset = 0;
    /// The outermost first, as in C. A 0 takes as many as there are.
    std::vector<std::uint64_t> shape;
    /// The bytes from one element to the next, and from one row to the next.
    std::uint64_t stride = 0;
    std::uint64_t pitch = 0;
};

/// "512x768", "-1, 64" or "1000"; empty for none. Throws Error.
std::vector<std::uint64_t> parseShape(std::string_view text);

/// Cheap to copy, and any thread may read it. The trace must outlive it.
class BufferData {
public:
    /// Throws Error if the layout does not fit the memory.
    BufferData(const DumpedLaunch& launch, const LaunchBuffer& buffer, const LayoutChoice& choice = {});

    const ElementType& type() const { return m_type; }
    std::uint64_t count() const { return m_count; }
    /// Its product is count().
    const std::vector<std::uint64_t>& shape() const { return m_shape; }
    /// The length of a row; 0 if it has one dimension.
    std::uint64_t columns() const { return m_shape.size() > 1 ? m_shape.back() : 0; }
    bool hasOutput() const { return m_region.after.has_value(); }

    /// An element's place in the region.
    std::uint64_t offsetOf(std::uint64_t index) const;
    /// The last element that starts at or before this place.
    std::uint64_t indexAt(std::uint64_t offset) const;

    // These throw Error if the capture is damaged. Without an output, After is the same as Before.

    /// Replaces `into` with the elements, one straight after the other. Change is read as After.
    void read(Moment moment, std::uint64_t first, std::uint64_t count, Bytes& into) const;
    /// Replaces `into` with one component of each element, or else with them all.
    void readValues(Moment moment, std::optional<std::size_t> component, std::uint64_t first,
                    std::uint64_t count, std::vector<double>& into) const;
    /// How many elements to read at a time.
    std::uint64_t blockLength() const;

    /// The first from `first` on that the launch changed, or that is a NaN or an infinity. Throws Cancelled.
    std::optional<std::uint64_t> nextChange(std::uint64_t first, const Progress& progress = {}) const;
    std::optional<std::uint64_t> nextNonFinite(Moment moment, std::uint64_t first,
                                               const Progress& progress = {}) const;
    std::uint64_t countChanges(const Progress& progress = {}) const;

private:
    void chooseShape(std::uint64_t natural, const LayoutChoice& choice);
    /// Visits the indexes of changed elements in order, until that returns false.
    template <class Visit>
    void forEachChange(std::uint64_t first, const Progress& progress, Visit visit) const;

    const Trace* m_trace;
    DumpRegion m_region;
    ElementType m_type;
    std::uint64_t m_offset = 0;
    std::uint64_t m_stride = 0;
    std::uint64_t m_pitch = 0;
    std::uint64_t m_count = 0;
    std::vector<std::uint64_t> m_shape;
};

}  // namespace lanescope
