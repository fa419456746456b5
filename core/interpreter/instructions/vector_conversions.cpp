// Vector conversions between number formats, and packing.

#include "core/interpreter/instructions/small_floats.h"
#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {
namespace {

/// Rounds toward zero and saturates. A NaN gives 0.
template <class Integer, class Real>
Integer truncated(Real value) {
    constexpr auto kLowest = static_cast<Real>(std::numeric_limits<Integer>::min());
    constexpr auto kBeyond = powerOfTwo<Real>(std::numeric_limits<Integer>::digits);
    const Real inRange = value > kLowest ? (value < kBeyond ? value : 0) : (value <= kLowest ? kLowest : 0);
    Integer result = 0;
    if constexpr (std::is_same_v<Integer, u32>) {
        // Host vectors convert only to signed integers.
        const bool upper = inRange >= Real{0x1p31};
        result = static_cast<u32>(static_cast<i32>(upper ? inRange - Real{0x1p31} : inRange)) |
                 (upper ? 1U << 31 : 0);
    } else {
        result = static_cast<Integer>(static_cast<i32>(inRange));
    }
    return value >= kBeyond ? std::numeric_limits<Integer>::max() : result;
}

/// Maps -1...1, or 0...1, onto the whole of a 16-bit integer.
template <class Integer>
Integer normalised(float value) {
    constexpr double kLargest = std::numeric_limits<Integer>::max();
    return truncated<Integer>(std::rint((value < -1 ? -1.0 : double{value}) * kLargest));
}

u32 pack(u32 low, u32 high) {
    return (low & 0xFFFF) | high << 16;
}

u32 halfTowardZero(float value) {
    const u32 nearest = floatToHalf(value);
    return nearest - (std::fabs(halfToFloat(nearest)) > std::fabs(value) ? 1 : 0);
}

u32 insertByte(float value, u32 position, u32 word) {
    const u32 shift = (position & 3) * 8;
    return (word & ~(0xFFU << shift)) | u32{truncated<u8>(std::rint(value))} << shift;
}

template <unsigned Byte>
float byteToFloat(u32 word) {
    return static_cast<float>(static_cast<i32>(word >> 8 * Byte & 0xFF));
}

template <class To, class From>
To converted(From value) {
    return static_cast<To>(value);
}

template <class Integer>
void defineNormalisations(VectorTable& table, const std::string& type) {
    table.define("v_cvt_norm" + type + "_f16", [](Half a) { return normalised<Integer>(a); });
    table.define("v_cvt_pknorm" + type + "_f16",
                 [](Half a, Half b) { return pack(normalised<Integer>(a), normalised<Integer>(b)); });
    table.define("v_cvt_pknorm" + type + "_f32",
                 [](float a, float b) { return pack(normalised<Integer>(a), normalised<Integer>(b)); });
}

template <class Format>
void defineByteFloats(VectorTable& table, const std::string& type) {
    table.define("v_cvt_f32_" + type, named<Format::widen>);
    table.define("v_cvt_pk_f32_" + type, named<Format::widenPair>);
    table.define("v_cvt_pk_" + type + "_f32", named<Format::narrowPair>, kKeepsOtherHalf);
    table.define("v_cvt_sr_" + type + "_f32", named<Format::narrowAtRandom>, kWritesByte);
}

/// These always saturate, so the modifier clamp changes nothing.
template <class Meaning>
void defineToInteger(VectorTable& table, std::string_view mnemonic, Meaning meaning) {
    VectorDefinition& definition = table.define(mnemonic, meaning);
    definition.saturatingKernel = definition.kernel;
}

}  // namespace

void defineVectorConversions(VectorTable& table) {
    table.define("v_cvt_f32_i32", named<converted<float, i32>>, kHeedsRounding);
    table.define("v_cvt_f32_u32", named<converted<float, u32>>, kHeedsRounding);
    table.define("v_cvt_f32_f64", named<converted<float, double>>, kHeedsRounding);
    table.define("v_cvt_f32_f16", named<converted<float, Half>>);
    table.define("v_cvt_f64_i32", named<converted<double, i32>>);
    table.define("v_cvt_f64_u32", named<converted<double, u32>>);
    table.define("v_cvt_f64_f32", named<converted<double, float>>);
    table.define("v_cvt_f16_f32", named<converted<Half, float>>, kHeedsRounding);
    table.define("v_cvt_f16_i16", named<converted<Half, i16>>, kHeedsRounding);
    table.define("v_cvt_f16_u16", named<converted<Half, u16>>, kHeedsRounding);
    table.define("v_cvt_f32_ubyte0", named<byteToFloat<0>>);
    table.define("v_cvt_f32_ubyte1", named<byteToFloat<1>>);
    table.define("v_cvt_f32_ubyte2", named<byteToFloat<2>>);
    table.define("v_cvt_f32_ubyte3", named<byteToFloat<3>>);
    table.define("v_cvt_off_f32_i4",
                 [](u32 a) { return static_cast<float>(static_cast<i32>(a << 28) >> 28) / 16; });

    defineToInteger(table, "v_cvt_i32_f32", named<truncated<i32, float>>);
    defineToInteger(table, "v_cvt_u32_f32", named<truncated<u32, float>>);
    defineToInteger(table, "v_cvt_i32_f64", named<truncated<i32, double>>);
    defineToInteger(table, "v_cvt_u32_f64", named<truncated<u32, double>>);
    defineToInteger(table, "v_cvt_i16_f16", [](Half a) { return truncated<i16, float>(a); });
    defineToInteger(table, "v_cvt_u16_f16", [](Half a) { return truncated<u16, float>(a); });
    defineToInteger(table, "v_cvt_flr_i32_f32", [](float a) { return truncated<i32>(std::floor(a)); });
    defineToInteger(table, "v_cvt_rpi_i32_f32", [](float a) { return truncated<i32>(std::floor(a + 0.5)); });
    defineByteFloats<E4M3>(table, "fp8");
    defineByteFloats<E5M2>(table, "bf8");
    table.define("v_cvt_i32_i16", named<converted<i32, i16>>);
    table.define("v_cvt_u32_u16", named<converted<u32, u16>>);
    table.define("v_cvt_pk_i16_f32",
                 [](float a, float b) { return pack(truncated<i16>(a), truncated<i16>(b)); });
    table.define("v_cvt_pk_u16_f32",
                 [](float a, float b) { return pack(truncated<u16>(a), truncated<u16>(b)); });
    defineNormalisations<i16>(table, "_i16");
    defineNormalisations<u16>(table, "_u16");

    table.define("v_pack_b32_f16", [](Half a, Half b) { return pack(floatToHalf(a), floatToHalf(b)); });
    table.define("v_cvt_pkrtz_f16_f32",
                 [](float a, float b) { return pack(halfTowardZero(a), halfTowardZero(b)); });
    table.define("v_cvt_pk_u16_u32", [](u32 a, u32 b) { return pack(saturate<u16>(a), saturate<u16>(b)); });
    table.define("v_cvt_pk_i16_i32", [](i32 a, i32 b) { return pack(saturate<i16>(a), saturate<i16>(b)); });
    table.define("v_cvt_pk_u8_f32", named<insertByte>);
    table.derive("v_cvt_pkaccum_u8_f32", "v_cvt_pk_u8_f32", kAccumulates);
    table.define("v_sat_pk_u8_i16",
                 [](i32 a) { return saturate<u8>(a << 16 >> 16) | u32{saturate<u8>(a >> 16)} << 8; });
}

}  // namespace lanescope::interpreter
