#pragma once

#include "core/buffers/launch_buffers.h"

namespace lanescope {

/// Two floats agree if they are no further apart than `absolute`, plus `relative` times the first one's size.
/// So do any two NaNs. Integers have to be equal.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

struct ElementDifferences {
    static constexpr std::size_t kMostListed = 8;

    struct Number {
        std::int64_t index = 0;
        /// "out[17].x"
        std::string name;
        std::string first;
        std::string second;
    };

    /// How many numbers differ, and how many more do within the tolerance.
    std::uint64_t count = 0;
    std::uint64_t tolerated = 0;
    /// The largest between finite floats, whether tolerated or not.
    double absoluteError = 0;
    double relativeError = 0;
    /// The largest absolute one among those of `count`.
    double untoleratedError = 0;
    std::vector<Number> listed;
};

struct BufferDifference {
    /// As in LaunchBuffer.
    std::string name;
    std::string title;
    std::string type;
    ElementDifferences elements;
};

/// "3 values of argument 'out' (float) differ, by up to 0.5."
std::string summaryOf(const BufferDifference& difference);

/// Compares two contents of a buffer number by number, a piece at a time. It borrows the buffer.
class ElementComparer {
public:
    /// Is given a number's place in the pieces, and its size.
    using Filter = std::function<bool(std::size_t at, std::size_t size)>;

    /// Without a tolerance, every bit counts, and so does a struct's padding. A type that is only
    /// guessed gets none, since integers that are read as floats would mostly lie within it.
    ElementComparer(const LaunchBuffer& buffer, std::optional<Tolerance> tolerance)
        : m_buffer(buffer),
          m_tolerance(buffer.typeSource == TypeSource::Guessed ? std::nullopt : tolerance) {}

    /// `offset` is that of both pieces in the buffer's region.
    void add(std::uint64_t offset, ByteView first, ByteView second, const Filter& ignores = {});
    const ElementDifferences& result() const { return m_result; }

private:
    void compare(std::uint64_t offset, Scalar scalar, std::uint64_t first, std::uint64_t second);

    const LaunchBuffer& m_buffer;
    std::optional<Tolerance> m_tolerance;
    ElementDifferences m_result;
};

}  // namespace lanescope
