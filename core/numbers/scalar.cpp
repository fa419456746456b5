#include "core/numbers/scalar.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/base/strings.h"

namespace lanescope {
namespace {

struct Format {
    /// With commas between them. The first is the one that is shown.
    std::string_view names;
    std::uint32_t size;
    int fractionBits = 0;
    int bias = 0;
};

constexpr std::array<Format, kScalarCount> kFormats{{
    {"bool", 1},
    {"int8,i8,char,signed char,int8_t", 1},
    {"uint8,u8,uchar,unsigned char,uint8_t,byte", 1},
    {"int16,i16,short,int16_t", 2},
    {"uint16,u16,ushort,unsigned short,uint16_t", 2},
    {"int32,i32,int,int32_t", 4},
    {"uint32,u32,uint,unsigned,unsigned int,uint32_t", 4},
    {"int64,i64,long,long long,int64_t", 8},
    {"uint64,u64,ulong,unsigned long,unsigned long long,uint64_t,size_t", 8},
    {"pointer", 8},
    {"fp8_e4m3,fp8,e4m3,float8_e4m3fn", 1, 3, 7},
    {"fp8_e5m2,bf8,e5m2,float8_e5m2", 1, 2, 15},
    {"fp8_e4m3_fnuz,e4m3fnuz,float8_e4m3fnuz", 1, 3, 8},
    {"fp8_e5m2_fnuz,e5m2fnuz,float8_e5m2fnuz", 1, 2, 16},
    {"half,f16,fp16,float16", 2, 10, 15},
    {"bfloat16,bf16", 2, 7, 127},
    {"float,f32,fp32,float32", 4, 23, 127},
    {"double,f64,fp64,float64", 8, 52, 1023},
}};

const Format& formatOf(Scalar scalar) {
    return kFormats[static_cast<std::size_t>(scalar)];
}

std::uint64_t signBit(Scalar scalar) {
    return std::uint64_t{1} << (8 * sizeOf(scalar) - 1);
}

std::uint64_t fractionMask(Scalar scalar) {
    return (std::uint64_t{1} << formatOf(scalar).fractionBits) - 1;
}

std::int64_t signExtended(Scalar scalar, std::uint64_t bits) {
    return static_cast<std::int64_t>((bits ^ signBit(scalar)) - signBit(scalar));
}

bool isFnuz(Scalar scalar) {
    return scalar == Scalar::Fp8E4M3Fnuz || scalar == Scalar::Fp8E5M2Fnuz;
}

double narrowToDouble(Scalar scalar, std::uint64_t bits) {
    const Format& format = formatOf(scalar);
    const auto exponent = static_cast<int>((bits & (signBit(scalar) - 1)) >> format.fractionBits);
    const std::uint64_t digits =
        (bits & fractionMask(scalar)) + (exponent != 0 ? fractionMask(scalar) + 1 : 0);
    const Finiteness finiteness = finitenessOf(scalar, bits);
    if (finiteness == Finiteness::NaN) return NAN;
    const int power = std::max(exponent, 1) - format.bias - format.fractionBits;
    // The scale is always a normal double, and building one is quicker than ldexp.
    const auto scale = std::bit_cast<double>(static_cast<std::uint64_t>(power + 1023) << 52);
    const double size = finiteness == Finiteness::Infinite ? HUGE_VAL : static_cast<double>(digits) * scale;
    return (bits & signBit(scalar)) != 0 ? -size : size;
}

template <class... Arguments>
std::string spell(Arguments... arguments) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

}  // namespace

std::uint32_t sizeOf(Scalar scalar) {
    return formatOf(scalar).size;
}

std::string_view toText(Scalar scalar) {
    std::string_view names = formatOf(scalar).names;
    return takeUpTo(names, ',');
}

std::optional<Scalar> scalarNamed(std::string_view name) {
    if (name.starts_with("torch.")) name = textAfter(name, ".");
    for (std::size_t i = 0; i < kFormats.size(); ++i) {
        for (std::string_view names = kFormats[i].names; !names.empty();) {
            if (takeUpTo(names, ',') == name) return static_cast<Scalar>(i);
        }
    }
    return std::nullopt;
}

NonFiniteTest nonFiniteTest(Scalar scalar) {
    if (!isFloating(scalar)) return {};
    if (isFnuz(scalar)) return {0xFF, 0x80};
    if (scalar == Scalar::Fp8E4M3) return {0x7F, 0x7F};
    const std::uint64_t exponent = signBit(scalar) - 1 - fractionMask(scalar);
    return {exponent, exponent};
}

Finiteness finitenessOf(Scalar scalar, std::uint64_t bits) {
    const NonFiniteTest test = nonFiniteTest(scalar);
    if ((bits & test.mask) != test.pattern) return Finiteness::Finite;
    return isFnuz(scalar) || (bits & fractionMask(scalar)) != 0 ? Finiteness::NaN : Finiteness::Infinite;
}

bool isUsualNan(Scalar scalar, std::uint64_t bits) {
    if (finitenessOf(scalar, bits) != Finiteness::NaN) return false;
    // AMD's GPUs and most processors set the first bit of the fraction, and NVIDIA's all but the sign.
    return sizeOf(scalar) == 1 || (bits & fractionMask(scalar)) == fractionMask(scalar) / 2 + 1 ||
           bits == signBit(scalar) - 1;
}

double toDouble(Scalar scalar, std::uint64_t bits) {
    if (scalar == Scalar::Float) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (scalar == Scalar::Double) return std::bit_cast<double>(bits);
    if (isFloating(scalar)) return narrowToDouble(scalar, bits);
    return isSigned(scalar) ? static_cast<double>(signExtended(scalar, bits)) : static_cast<double>(bits);
}

std::string formatScalar(Scalar scalar, std::uint64_t bits) {
    if (scalar == Scalar::Pointer) return "0x" + spell(bits, 16);
    if (!isFloating(scalar)) return isSigned(scalar) ? spell(signExtended(scalar, bits)) : spell(bits);
    const double value = toDouble(scalar, bits);
    if (std::isnan(value)) return "nan";
    return scalar == Scalar::Double ? spell(value) : spell(static_cast<float>(value));
}

}  // namespace lanescope
