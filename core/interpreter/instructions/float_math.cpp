#include "core/interpreter/instructions/float_math.h"

#include <array>
#include <numbers>

namespace lanescope::interpreter {
namespace {

/// The 1,201 bits after the binary point that the hardware holds.
constexpr std::array<u64, 19> kTwoOverPi{
    0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0,
    0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4,
    0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B0000};

u64 twoOverPiWord(u32 index) {
    return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0;
}

}  // namespace

double twoOverPiSegment(double angle, u32 segment) {
    const i32 exponent = biasedExponent(angle);
    const u32 first = (segment & 31) * 53 + std::max(exponent - 1077, 0);
    const u64 window =
        twoOverPiWord(first / 64) << (first % 64) | twoOverPiWord(first / 64 + 1) >> 1 >> (63 - first % 64);
    return scaleByPowerOfTwo(static_cast<double>(window >> 11),
                             -53 - static_cast<i32>(first) + (exponent >= 1968 ? 128 : 0));
}

// Both fold the angle into a quarter turn exactly, so that multiples of a quarter give exactly 0 and 1.

float sineOfTurns(float turns) {
    const double angle = turns - std::rint(double{turns});
    const double folded = std::fabs(angle) > 0.25 ? std::copysign(0.5, angle) - angle : angle;
    return turns == 0 ? turns : static_cast<float>(std::sin(2 * std::numbers::pi * folded));
}

float cosineOfTurns(float turns) {
    const double angle = std::fabs(turns - std::rint(double{turns}));
    return static_cast<float>(std::sin(2 * std::numbers::pi * (0.25 - angle)));
}

}  // namespace lanescope::interpreter
