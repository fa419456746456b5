#pragma once

// The kinds of number that a buffer can hold. A value is passed as its bits, zero-extended.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace lanescope {

enum class Scalar : std::uint8_t {
    Bool,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Pointer,
    // OCP's two, then the two of AMD's MI300, which have neither infinities nor a negative zero.
    Fp8E4M3,
    Fp8E5M2,
    Fp8E4M3Fnuz,
    Fp8E5M2Fnuz,
    Half,
    BFloat16,
    Float,
    Double,
};
inline constexpr std::size_t kScalarCount = static_cast<std::size_t>(Scalar::Double) + 1;

enum class Finiteness : std::uint8_t { Finite, Infinite, NaN };

constexpr bool isFloating(Scalar scalar) {
    return scalar >= Scalar::Fp8E4M3;
}

constexpr bool isSigned(Scalar scalar) {
    return scalar == Scalar::Int8 || scalar == Scalar::Int16 || scalar == Scalar::Int32 ||
           scalar == Scalar::Int64;
}

std::uint32_t sizeOf(Scalar scalar);

/// "int32", "half", "fp8_e4m3".
std::string_view toText(Scalar scalar);

/// By that name, or by one of C's, OpenCL's, NumPy's or PyTorch's.
std::optional<Scalar> scalarNamed(std::string_view name);

inline std::uint64_t loadBits(const std::byte* from, std::uint32_t size) {
    // A copy of a size that the compiler knows is one instruction.
    const auto load = [&](auto bits) {
        std::memcpy(&bits, from, sizeof bits);
        return std::uint64_t{bits};
    };
    if (size == 4) return load(std::uint32_t{});
    if (size == 8) return load(std::uint64_t{});
    return size == 2 ? load(std::uint16_t{}) : load(std::uint8_t{});
}

/// A floating-point value is a NaN or an infinity if `(bits & mask) == pattern`.
struct NonFiniteTest {
    std::uint64_t mask = 0;
    std::uint64_t pattern = 1;
};
NonFiniteTest nonFiniteTest(Scalar scalar);

Finiteness finitenessOf(Scalar scalar, std::uint64_t bits);

/// Whether it is a NaN as processors make them. Integers and stale bytes that read as NaNs mostly are not.
bool isUsualNan(Scalar scalar, std::uint64_t bits);

double toDouble(Scalar scalar, std::uint64_t bits);

/// Exact for integers. A float is the shortest decimal that gives it back, or "nan", "inf" or "-inf".
std::string formatScalar(Scalar scalar, std::uint64_t bits);

}  // namespace lanescope
