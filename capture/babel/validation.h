#pragma once

#include <map>
#include <optional>
#include <string>

#include "capture/babel/device.h"
#include "capture/babel/test_plan.h"

namespace lanescope::babel {

struct Mismatch {
    /// "a", "b" or "c", "dot" for the sum, or "check" for an element that only the device found wrong.
    std::string array;
    /// Of the first wrong element. Absent for the last two.
    std::optional<std::uint64_t> index;
    double value = 0;
    double expected = 0;
    /// How many elements of the three arrays are wrong.
    std::uint64_t count = 0;
};

/// A whole sentence.
std::string describe(const Mismatch& mismatch);

/// Knows every bit that the arrays must hold after a round: some iterations, from a fresh start.
class Validator {
public:
    explicit Validator(const TestPlan& plan);

    /// The contents of Buffer::Table for a round of so many iterations.
    const Bytes& tableFor(std::uint64_t iterations);
    /// Reads the arrays back.
    std::optional<Mismatch> compareArrays(Device& device, std::uint64_t elements, std::uint64_t iterations);
    /// `additions` is the longest chain of them in the sum, each of which may round.
    std::optional<Mismatch> compareDot(double sum, std::uint64_t elements, std::uint64_t iterations,
                                       std::uint64_t additions);

    /// The element at that place among bytes of the plan's type.
    double elementOf(ByteView bytes, std::size_t index) const;

private:
    const TestPlan& m_plan;
    std::size_t m_elementSize;
    std::map<std::uint64_t, Bytes> m_tables;
};

}  // namespace lanescope::babel
