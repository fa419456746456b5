#pragma once

// The kernels of the bandwidth test, and their source for each kind of device.
//
// All take the arrays a, b and c, a table, an output buffer, the number of elements and the scalar. The
// arrays are padded with zeros to whole vectors. Each operation rounds once, so the host can predict every
// bit.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanescope::babel {

/// An iteration runs them in this order. Start fills the arrays from the table's first half. Check compares
/// them with its second half, and sets the output's first element to 1 if any differs.
enum class Kernel : std::uint8_t { Read, Write, Copy, Mul, Add, Triad, Nstream, Dot, Start, Check };

struct KernelFacts {
    std::string_view title;
    /// Its name in the source.
    std::string_view symbol;
    /// The letters of the arrays that it reads and writes.
    std::string_view reads;
    std::string_view writes;

    /// How many times the size of an array it moves.
    constexpr std::size_t weight() const { return reads.size() + writes.size(); }
};

inline constexpr std::array<KernelFacts, 10> kKernels{{{"Read", "babel_read", "a", ""},
                                                       {"Write", "babel_write", "", "c"},
                                                       {"Copy", "babel_copy", "a", "c"},
                                                       {"Mul", "babel_mul", "c", "b"},
                                                       {"Add", "babel_add", "ab", "c"},
                                                       {"Triad", "babel_triad", "bc", "a"},
                                                       {"Nstream", "babel_nstream", "abc", "a"},
                                                       {"Dot", "babel_dot", "ab", ""},
                                                       {"Start", "babel_start", "", "abc"},
                                                       {"Check", "babel_check", "abc", ""}}};
/// The first so many are those that are timed.
inline constexpr std::size_t kTimedKernelCount = 8;

constexpr const KernelFacts& factsOf(Kernel kernel) {
    return kKernels[static_cast<std::size_t>(kernel)];
}

inline constexpr double kScalar = 0.4;
/// The arrays repeat the table's values with this period. The table has that many for a, b and c in each
/// half.
inline constexpr std::uint64_t kPeriod = 4096;

/// How the work is laid over the device.
struct Shape {
    bool isFloat = false;
    /// A power of two.
    std::uint32_t groupSize = 256;
    /// The 32-bit words of one access: 1, 2 or 4.
    std::uint32_t words = 4;
    /// How many accesses to each array a work-item makes.
    std::uint32_t chunks = 1;
    bool streamsLoads = false;
    bool streamsStores = false;

    constexpr std::uint32_t elementSize() const { return isFloat ? 4 : 8; }
    /// The elements of one access.
    constexpr std::uint32_t width() const {
        return words * 4 > elementSize() ? words * 4 / elementSize() : 1;
    }
};

/// For HIP, and for OpenCL C. On a CPU, each work-item of Dot takes a stretch of its own.
std::string hipSource(const Shape& shape);
std::string openClSource(const Shape& shape, bool isCpu);

/// CUDA's driver compiles this itself, so no toolkit is needed.
std::string ptxSource(const Shape& shape);

}  // namespace lanescope::babel
