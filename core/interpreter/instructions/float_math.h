#pragma once

// The floating-point operations that the host has no instruction for. T is float or double.

#include "core/interpreter/numbers.h"

namespace lanescope::interpreter {

/// ldexp, with one rounding.
inline float scaleByPowerOfTwo(float value, i32 exponent) {
    return static_cast<float>(value * powerOfTwo<double>(std::min(std::max(exponent, -400), 400)));
}

inline double scaleByPowerOfTwo(double value, i32 exponent) {
    // A step down stops 53 places short of the denormals, so that only the last product rounds.
    const auto step = [&] {
        const i32 part = exponent > 1023 ? 1023 : exponent < -1022 ? -1022 + 53 : 0;
        value *= powerOfTwo<double>(part);
        exponent -= part;
    };
    step();
    step();
    return value * powerOfTwo<double>(std::min(std::max(exponent, -1022), 1023));
}

template <class T>
bool isFiniteAndNotZero(T value) {
    return (std::fabs(value) > 0) & (std::fabs(value) < std::numeric_limits<T>::infinity());
}

/// The two results of frexp.
template <class T>
i32 exponentOf(T value) {
    const bool tiny = std::fabs(value) < std::numeric_limits<T>::min();
    const i32 exponent = biasedExponent(tiny ? value * powerOfTwo<T>(64) : value) - (tiny ? 64 : 0);
    return isFiniteAndNotZero(value) ? exponent - FloatFormat<T>::kBias + 1 : 0;
}

template <class T>
T mantissaOf(T value) {
    const T normal = std::fabs(value) < std::numeric_limits<T>::min() ? value * powerOfTwo<T>(64) : value;
    const auto bits = (bitsOf(normal) & ~bitsOf(std::numeric_limits<T>::infinity())) | bitsOf(T{0.5});
    return isFiniteAndNotZero(value) ? std::bit_cast<T>(bits) : value;
}

/// A tiny negative number would round to 1, which is not a fraction.
template <class T>
T fractionOf(T value, T largestBelowOne) {
    const T fraction = value - std::floor(value);
    return fraction > largestBelowOne ? largestBelowOne : fraction;
}

template <class T>
T median(T a, T b, T c) {
    const T low = extremum<T, false>(a, b);
    const T middle = extremum<T, true>(low, extremum<T, false>(extremum<T, true>(a, b), c));
    return std::isunordered(a, b) || std::isnan(c) ? extremum<T, false>(low, c) : middle;
}

// Division is a sequence of instructions: v_div_scale moves both operands away from the ends of the range,
// Newton steps refine a reciprocal, v_div_fmas takes the last step and undoes the scaling, and v_div_fixup
// handles the special cases.

template <class T>
inline constexpr i32 kDivisionScale = sizeof(T) == 4 ? 64 : 128;

/// `value` is one of the other two. The flag says that the quotient is scaled.
template <class T>
Flagged<T> scaleForDivision(T value, T denominator, T numerator) {
    constexpr T kUp = powerOfTwo<T>(kDivisionScale<T>);
    constexpr T kDown = powerOfTwo<T>(-kDivisionScale<T>);
    constexpr T kSmallest = std::numeric_limits<T>::min();
    constexpr i32 kHugeRatio = sizeof(T) == 4 ? 96 : 768;
    const bool hugeQuotient = biasedExponent(numerator) - biasedExponent(denominator) >= kHugeRatio;
    const bool tinyDenominator = std::fabs(denominator) < kSmallest;
    const bool tinyReciprocal = std::fabs(denominator) > 1 / kSmallest;
    const bool tinyQuotient = std::fabs(numerator) * (1 / kSmallest) < std::fabs(denominator);
    const bool tinyNumerator = biasedExponent(numerator) <= (sizeof(T) == 4 ? 23 : 53);
    const bool zero = (numerator == 0) | (denominator == 0);

    // Each case overrides those before it.
    T factor = tinyNumerator ? kUp : 1;
    factor = tinyQuotient ? (value == numerator ? kUp : 1) : factor;
    factor = tinyReciprocal ? (tinyQuotient & (value != denominator) ? 1 : kDown) : factor;
    factor = tinyDenominator ? kUp : factor;
    factor = hugeQuotient ? (value == denominator ? kUp : 1) : factor;
    return {zero ? std::numeric_limits<T>::quiet_NaN() : value * factor,
            static_cast<bool>((!zero) & (hugeQuotient | tinyQuotient))};
}

template <class T>
T finishDivision(T residual, T reciprocal, T quotient, bool scaled) {
    const T sum = std::fma(residual, reciprocal, quotient);
    if (!scaled) return sum;
    if (std::fabs(quotient) >= 1) return sum * powerOfTwo<T>(kDivisionScale<T>);
    // The result is denormal and must be rounded only once, so the sum's error decides what looks like a tie.
    const T error = std::fma(residual, reciprocal, quotient - sum);
    const long double nudge = error == 0 ? 0 : std::copysign(sum * 0x1p-60L, static_cast<long double>(error));
    return static_cast<T>((sum + nudge) * powerOfTwo<T>(-kDivisionScale<T>));
}

template <class T>
T fixUpDivision(T quotient, T denominator, T numerator) {
    using Format = FloatFormat<T>;
    constexpr T kInfinity = std::numeric_limits<T>::infinity();
    const T above = std::fabs(numerator);
    const T below = std::fabs(denominator);
    const bool vanishes =
        biasedExponent(numerator) - biasedExponent(denominator) < -(Format::kBias + Format::kFractionBits);

    // Between finite operands, the steps give a NaN only when they overflow.
    T magnitude = std::isnan(quotient) ? kInfinity : std::fabs(quotient);
    magnitude = vanishes | (above == 0) | (below == kInfinity) ? 0 : magnitude;
    magnitude = (below == 0) | (above == kInfinity) ? kInfinity : magnitude;
    T result =
        std::bit_cast<T>(bitsOf(magnitude) | ((bitsOf(numerator) ^ bitsOf(denominator)) & Format::kSign));
    result = (above == below) & !isFiniteAndNotZero(above) ? -std::numeric_limits<T>::quiet_NaN() : result;
    result = std::isnan(denominator) ? quieted(denominator) : result;
    return std::isnan(numerator) ? quieted(numerator) : result;
}

/// The `segment`th run of 53 bits of 2/pi that matters for reducing `angle`.
double twoOverPiSegment(double angle, u32 segment);

/// The argument is in whole turns.
float sineOfTurns(float turns);
float cosineOfTurns(float turns);

}  // namespace lanescope::interpreter
