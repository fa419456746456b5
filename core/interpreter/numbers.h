#pragma once

// The types in which instructions are stated, and the bit-level facts about floats that they share.
// Everything here is free of branches that a compiler cannot turn into vector selects.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace lanescope::interpreter {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// A result together with a carry or another condition.
template <class T>
struct Flagged {
    T value;
    bool flag;
};

/// A 16-bit float, widened. It is rounded when it is stored, which gives the right result for one addition,
/// multiplication, division or square root.
struct Half {
    Half(float widened) : value(widened) {}
    operator float() const { return value; }
    float value;
};

/// Two 16-bit floats in one word.
struct HalfPair {
    u32 bits;
};

constexpr u64 joinWords(u32 low, u32 high) {
    return low | u64{high} << 32;
}

template <class T>
constexpr T lowBits(u32 count) {
    return (T{1} << count) - 1;
}

template <class T, class Wide>
constexpr T saturate(Wide value) {
    return static_cast<T>(
        std::min<Wide>(std::max<Wide>(value, std::numeric_limits<T>::min()), std::numeric_limits<T>::max()));
}

inline float halfToFloat(u32 bits) {
    const u32 magnitude = bits & 0x7FFF;
    const u32 normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 224U << 23 : 112U << 23);
    const auto denormal = std::bit_cast<u32>(static_cast<float>(static_cast<i32>(magnitude)) * 0x1p-24F);
    return std::bit_cast<float>((magnitude < 0x400 ? denormal : normal) | (bits & 0x8000) << 16);
}

/// Rounds to nearest, with ties to even.
inline u32 floatToHalf(float value) {
    const auto bits = std::bit_cast<u32>(value);
    const u32 magnitude = bits & 0x7FFF'FFFF;
    const u32 normal = std::min((magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13, 0x7C00U);
    // Beside 0.5, a float's last place is that of a denormal half, so the addition does the rounding.
    const u32 denormal = std::bit_cast<u32>(std::fabs(value) + 0.5F) - std::bit_cast<u32>(0.5F);
    const u32 nan = 0x7E00 | (magnitude >> 13 & 0x1FF);
    const u32 finite = magnitude < 113U << 23 ? denormal : normal;
    return (magnitude > 0x7F80'0000 ? nan : finite) | (bits >> 16 & 0x8000);
}

/// The layout of a float or a double.
template <class T>
struct FloatFormat {
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
    static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
    static constexpr Bits kSign = Bits{1} << (sizeof(T) * 8 - 1);
    static constexpr Bits kQuiet = Bits{1} << (kFractionBits - 1);
};

template <class T>
constexpr auto bitsOf(T value) {
    return std::bit_cast<typename FloatFormat<T>::Bits>(value);
}

template <class T>
constexpr i32 biasedExponent(T value) {
    return static_cast<i32>((bitsOf(value) & ~FloatFormat<T>::kSign) >> FloatFormat<T>::kFractionBits);
}

/// `exponent` must be that of a normal number.
template <class T>
constexpr T powerOfTwo(i32 exponent) {
    using Format = FloatFormat<T>;
    return std::bit_cast<T>(static_cast<typename Format::Bits>(exponent + Format::kBias)
                            << Format::kFractionBits);
}

template <class T>
T quieted(T nan) {
    return std::bit_cast<T>(bitsOf(nan) | FloatFormat<T>::kQuiet);
}

template <class T>
T flushed(T value) {
    return std::fabs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

/// Of the 16-bit float in a word's low half.
inline u32 flushedHalf(u32 bits) {
    return (bits & 0x7C00) == 0 ? bits & 0x8000 : bits;
}

/// The hardware's minimum or maximum: -0 is below +0, a quiet NaN loses, and a signalling NaN wins.
template <class T, bool Maximum>
T extremum(T a, T b) {
    const T tie = std::bit_cast<T>(Maximum ? bitsOf(a) & bitsOf(b) : bitsOf(a) | bitsOf(b));
    T result = (Maximum ? a > b : a < b) ? a : b;
    result = a == b ? tie : result;
    const T ifBIsNan = (bitsOf(b) & FloatFormat<T>::kQuiet) != 0 ? a : quieted(b);
    result = std::isnan(b) ? ifBIsNan : result;
    const T ifAIsNan =
        (bitsOf(a) & FloatFormat<T>::kQuiet) != 0 ? (std::isnan(b) ? quieted(b) : b) : quieted(a);
    return std::isnan(a) ? ifAIsNan : result;
}

template <class T>
T reverseBits(T value) {
    T mask = ~T{0};
#pragma GCC unroll 6
    for (unsigned shift = sizeof(T) * 4; shift > 0; shift /= 2) {
        mask ^= mask << shift;
        value = (value >> shift & mask) | (value & mask) << shift;
    }
    return value;
}

/// Positions of bits, as the hardware counts them: -1 where there is none.
template <class T>
u32 firstOneFromLow(T value) {
    return value == 0 ? ~0U : std::countr_zero(value);
}

template <class T>
u32 firstOneFromHigh(T value) {
    return value == 0 ? ~0U : std::countl_zero(value);
}

template <class T>
u32 firstBitUnlikeSign(T value) {
    return firstOneFromHigh(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value));
}

inline Flagged<u32> addWithCarry(u32 a, u32 b, bool carry) {
    const u32 sum = a + b + carry;
    return {sum, ((a & b) | ((a | b) & ~sum)) >> 31 != 0};
}

inline Flagged<u32> subtractWithBorrow(u32 a, u32 b, bool borrow) {
    const u32 difference = a - b - borrow;
    return {difference, ((~a & b) | ((~a | b) & difference)) >> 31 != 0};
}

inline u32 multiplyHigh(u32 a, u32 b) {
    return static_cast<u32>(u64{a} * b >> 32);
}

inline i32 multiplyHighSigned(i32 a, i32 b) {
    return static_cast<i32>(i64{a} * b >> 32);
}

}  // namespace lanescope::interpreter
