#pragma once

// What the matrix instructions share. Each gathers D = A x B + C from the lanes and registers of the whole
// wave into a tile, multiplies there, and scatters the sums. They ignore exec.

#include "core/interpreter/executor.h"
#include "core/interpreter/instructions/small_floats.h"

namespace lanescope::interpreter {

/// Where an element lies: in which lane, and at which place among that lane's elements.
struct ElementPlace {
    unsigned lane;
    unsigned item;
};

/// The element is in the low bits.
inline u64 bitsAt(Executor& executor, const Arg& arg, ElementPlace place, unsigned bits) {
    if (arg.kind != Arg::Kind::Vector) return arg.constant;
    const Row* rows = executor.rows(arg) + place.item * bits / 32;
    if (bits == 64) return joinWords(rows[0][place.lane], rows[1][place.lane]);
    return rows[0][place.lane] >> place.item * bits % 32;
}

enum class Element : u8 {
    Double,
    Single,
    /// A single that is cut to a half's digits.
    ShortSingle,
    Half,
    Brain,
    Fp8,
    Bf8,
    Int8,
    UInt8,
    Int4,
    UInt4,
};

constexpr unsigned bitsOfElement(Element element) {
    if (element <= Element::ShortSingle) return element == Element::Double ? 64 : 32;
    return element <= Element::Brain ? 16 : element <= Element::UInt8 ? 8 : 4;
}

/// T is double, float or u32, as befits the element.
template <class T>
T widen(Element element, u64 wide, bool flushes) {
    const auto bits = static_cast<u32>(wide);
    if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>(wide);
    } else if constexpr (std::is_same_v<T, u32>) {
        const unsigned spare = 32 - bitsOfElement(element);
        const bool isSigned = element == Element::Int8 || element == Element::Int4;
        return isSigned ? static_cast<u32>(static_cast<i32>(bits << spare) >> spare) : bits << spare >> spare;
    } else {
        switch (element) {
        case Element::ShortSingle: return std::bit_cast<float>(bits & ~0x1FFFU);
        case Element::Half: return halfToFloat(flushes ? flushedHalf(bits) : bits);
        case Element::Brain: return flushes ? flushed(brainToFloat(bits)) : brainToFloat(bits);
        case Element::Fp8: return E4M3::widen(bits);
        case Element::Bf8: return E5M2::widen(bits);
        default: return std::bit_cast<float>(bits);
        }
    }
}

template <class T>
struct Tile {
    static constexpr unsigned kMostSize = 32;
    static constexpr unsigned kMostDepth = 64;
    using Line = std::array<T, kMostSize>;

    std::array<std::array<T, kMostDepth>, kMostSize> a;
    alignas(64) std::array<Line, kMostDepth> b;
    alignas(64) std::array<Line, kMostSize> sums;

    /// Adds each product in order, with one rounding each.
    void multiply(unsigned size, unsigned depth) {
        if (size == 32) return multiplyOfSize<32>(depth);
        size == 16 ? multiplyOfSize<16>(depth) : multiplyOfSize<4>(depth);
    }

private:
    template <unsigned Size>
    void multiplyOfSize(unsigned depth) {
        for (unsigned row = 0; row < Size; ++row) {
            for (unsigned k = 0; k < depth; ++k) {
                const T left = a[row][k];
                LANESCOPE_INDEPENDENT_LANES
                for (std::size_t column = 0; column < Size; ++column) {
                    if constexpr (std::is_integral_v<T>) {
                        sums[row][column] += left * b[k][column];
                    } else {
                        sums[row][column] = std::fma(left, b[k][column], sums[row][column]);
                    }
                }
            }
        }
    }
};

}  // namespace lanescope::interpreter
