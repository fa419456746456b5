#pragma once

// bfloat16, and gfx942's 8-bit floats. Those have no infinity, and their one NaN stands for a negative zero.

#include "core/interpreter/numbers.h"

namespace lanescope::interpreter {

inline float brainToFloat(u32 bits) {
    return std::bit_cast<float>(bits << 16);
}

/// Rounds to nearest, with ties to even.
inline u32 floatToBrain(float value) {
    const u32 bits = bitsOf(value);
    return std::isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

template <u32 FractionBits>
struct ByteFloat {
    static constexpr i32 kBias = 1 << (6 - FractionBits);
    static constexpr u32 kNan = 0x80;

    /// Of a word's low byte.
    static float widen(u32 bits) {
        const u32 exponent = (bits & 0x7F) >> FractionBits;
        const u32 digits = (bits & lowBits<u32>(FractionBits)) | (exponent != 0 ? 1U << FractionBits : 0);
        const float magnitude =
            static_cast<float>(static_cast<i32>(digits)) *
            powerOfTwo<float>(static_cast<i32>(std::max(exponent, 1U) - FractionBits) - kBias);
        if ((bits & 0xFF) == kNan) return std::numeric_limits<float>::quiet_NaN();
        return (bits & 0x80) != 0 ? -magnitude : magnitude;
    }

    /// `round` makes a whole number of the value in units of its last place. An overflow gives the NaN.
    template <class Round>
    static u32 narrow(float value, Round round) {
        const i32 exponent = std::max(biasedExponent(value) - FloatFormat<float>::kBias, 1 - kBias);
        if (exponent >= kBias) return kNan;
        const auto digits =
            static_cast<u32>(round(std::fabs(value) * powerOfTwo<double>(i32{FractionBits} - exponent)));
        const u32 magnitude = (static_cast<u32>(exponent + kBias - 1) << FractionBits) + digits;
        if (magnitude > 0x7F) return kNan;
        return magnitude | (magnitude != 0 && value < 0 ? 0x80 : 0);
    }

    static u16 narrowPair(float low, float high) {
        const auto nearest = [](double units) { return std::rint(units); };
        return static_cast<u16>(narrow(low, nearest) | narrow(high, nearest) << 8);
    }

    /// The top bits of `noise` are added to those that are dropped.
    static u32 narrowAtRandom(float value, u32 noise) {
        constexpr u32 kDropped = 23 - FractionBits;
        const double share = static_cast<double>(noise >> (32 - kDropped)) / (1U << kDropped);
        return narrow(value, [=](double units) { return std::floor(units + share); });
    }

    static u64 widenPair(u32 bits) { return joinWords(bitsOf(widen(bits)), bitsOf(widen(bits >> 8))); }
};

using E4M3 = ByteFloat<3>;
using E5M2 = ByteFloat<2>;

}  // namespace lanescope::interpreter
