// Vector floating-point arithmetic.

#include "core/interpreter/instructions/float_math.h"
#include "core/interpreter/instructions/small_floats.h"
#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {
namespace {

/// The host type in which T is computed.
template <class T>
using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// A double holds the sum well enough. Narrowing it to an odd float keeps the final rounding right.
Half fusedMultiplyAdd(Half a, Half b, Half c) {
    const double sum = double{a.value} * b.value + c.value;
    const auto nearest = static_cast<float>(sum);
    const bool inexact = (nearest < sum) | (nearest > sum);
    const u32 towardZero = bitsOf(nearest) - (std::fabs(nearest) > std::fabs(sum) ? 1 : 0);
    return std::bit_cast<float>(towardZero | (inexact ? 1 : 0));
}

template <class T>
T fusedMultiplyAdd(T a, T b, T c) {
    return std::fma(a, b, c);
}

/// The unfused forms round twice, and have no denormals in any mode.
float multiplyAdd(float a, float b, float c) {
    return flushed(flushed(flushed(a) * flushed(b)) + flushed(c));
}

Half multiplyAddHalves(Half a, Half b, Half c) {
    const auto narrowed = [](float value) { return halfToFloat(flushedHalf(floatToHalf(value))); };
    return narrowed(narrowed(narrowed(a) * narrowed(b)) + narrowed(c));
}

/// Zero times anything is zero, as in DirectX 9.
float multiplyLegacy(float a, float b) {
    return (a == 0) | (b == 0) ? 0 : a * b;
}

/// The approximate 32-bit instructions have no denormals in any mode.
template <class T, class Function>
void defineApproximation(VectorTable& table, std::string_view mnemonic, Function /*function*/) {
    table.define(mnemonic, [](T a) -> T {
        if constexpr (std::is_same_v<T, float>) {
            return flushed(static_cast<float>(Function{}(flushed(a))));
        } else {
            return static_cast<Wide<T>>(Function{}(Wide<T>{a}));
        }
    });
}

template <class T>
void defineForEveryWidth(VectorTable& table, const std::string& type) {
    using W = Wide<T>;
    constexpr bool kHalf = std::is_same_v<T, Half>;
    using Exponent = std::conditional_t<kHalf, i16, i32>;
    const std::string legacy = kHalf ? "_legacy" : "";

    table.define("v_add" + type, [](T a, T b) -> T { return a + b; }, kHeedsRounding);
    table.define("v_mul" + type, [](T a, T b) -> T { return a * b; }, kHeedsRounding);
    table.define(
        "v_fma" + legacy + type, [](T a, T b, T c) { return fusedMultiplyAdd(a, b, c); }, kHeedsRounding);
    table.define("v_min" + type, [](T a, T b) -> T { return extremum<W, false>(a, b); });
    table.define("v_max" + type, [](T a, T b) -> T { return extremum<W, true>(a, b); });
    table.define("v_trunc" + type, [](T a) -> T { return std::trunc(W{a}); });
    table.define("v_ceil" + type, [](T a) -> T { return std::ceil(W{a}); });
    table.define("v_floor" + type, [](T a) -> T { return std::floor(W{a}); });
    table.define("v_rndne" + type, [](T a) -> T { return std::rint(W{a}); });
    table.define("v_fract" + type, [](T a) -> T {
        return fractionOf<W>(a, 1 - (kHalf ? W{0x1p-11} : std::numeric_limits<W>::epsilon() / 2));
    });
    table.define(
        "v_ldexp" + type, [](T a, Exponent n) -> T { return scaleByPowerOfTwo(W{a}, n); }, kHeedsRounding);
    table.define("v_frexp_mant" + type, [](T a) -> T { return mantissaOf<W>(a); });
    table.define((kHalf ? "v_frexp_exp_i16" : "v_frexp_exp_i32") + type,
                 [](T a) { return static_cast<Exponent>(exponentOf<W>(a)); });
    table.define("v_div_fixup" + legacy + type,
                 [](T q, T below, T above) -> T { return fixUpDivision<W>(q, below, above); });
    defineApproximation<T>(table, "v_rcp" + type, [](W a) { return 1 / a; });
    defineApproximation<T>(table, "v_sqrt" + type, [](W a) { return std::sqrt(a); });
    defineApproximation<T>(table, "v_rsq" + type, [](W a) { return 1 / std::sqrt(double{a}); });
}

template <class T>
void defineForHalfAndSingle(VectorTable& table, const std::string& type) {
    constexpr unsigned kTraits = std::is_same_v<T, Half> ? unsigned{kKeepsOtherHalf} : 0;
    table.define("v_sub" + type, [](T a, T b) -> T { return a - b; }, kHeedsRounding);
    table.derive("v_subrev" + type, "v_sub" + type, kSwapsSources);
    table.define(
        "v_min3" + type,
        [](T a, T b, T c) -> T { return extremum<float, false>(extremum<float, false>(a, b), c); }, kTraits);
    table.define(
        "v_max3" + type,
        [](T a, T b, T c) -> T { return extremum<float, true>(extremum<float, true>(a, b), c); }, kTraits);
    table.define("v_med3" + type, [](T a, T b, T c) -> T { return median<float>(a, b, c); }, kTraits);
    table.define("v_minmax" + type,
                 [](T a, T b, T c) -> T { return extremum<float, true>(extremum<float, false>(a, b), c); });
    table.define("v_maxmin" + type,
                 [](T a, T b, T c) -> T { return extremum<float, false>(extremum<float, true>(a, b), c); });
    table.derive("v_fmamk" + type, "v_fma" + type);
    table.derive("v_fmaak" + type, "v_fma" + type);
    table.derive("v_fmac" + type, "v_fma" + type, kAccumulates);
    defineApproximation<T>(table, "v_exp" + type, [](float a) { return std::exp2(a); });
    defineApproximation<T>(table, "v_log" + type, [](float a) { return std::log2(a); });
    table.define("v_sin" + type, [](T a) -> T { return sineOfTurns(a); });
    table.define("v_cos" + type, [](T a) -> T { return cosineOfTurns(a); });
    table.derive("v_mac" + type, "v_mad" + type, kAccumulates);
    table.derive("v_madmk" + type, "v_mad" + type);
    table.derive("v_madak" + type, "v_mad" + type);
    for (const char* name : {"add", "mul", "fma"})
        table.derive("v_pk_" + (name + type), "v_" + (name + type), kPacked);
}

/// Hardly any quotient is scaled, and a plain fused multiply-add can be vectorised.
template <class T>
LaneMask finishDivisions(Row* result, const Row* a, const Row* b, const Row* c, LaneMask scaled) {
    if (scaled != 0) return Lanewise<Named<finishDivision<T>>>::run(result, a, b, c, scaled);
    return Lanewise<Named<fusedMultiplyAdd<T>>>::run(result, a, b, c, 0);
}

template <class T>
void defineForSingleAndDouble(VectorTable& table, const std::string& type) {
    table.derive("v_fmac" + type, "v_fma" + type, kAccumulates);
    table.define("v_div_scale" + type, named<scaleForDivision<T>>);
    table.add("v_div_fmas" + type, {.signature = TraitsOf<Named<finishDivision<T>>>::kSignature,
                                    .kernel = fastest<finishDivisions<T>, nullptr>(),
                                    .traits = kImplicitVcc | kHeedsRounding | kKeepsDenormalInputs});
}

/// It has no denormals in any mode.
float dotProduct(HalfPair a, HalfPair b, float c) {
    const auto product = [&](unsigned shift) -> double {
        return halfToFloat(flushedHalf(a.bits >> shift)) * halfToFloat(flushedHalf(b.bits >> shift));
    };
    return flushed(static_cast<float>(product(0) + product(16) + flushed(c)));
}

float brainDotProduct(u32 a, u32 b, float c) {
    const auto product = [&](unsigned shift) {
        return double{flushed(brainToFloat(a >> shift))} * flushed(brainToFloat(b >> shift));
    };
    return flushed(static_cast<float>(product(0) + product(16) + flushed(c)));
}

void defineMixedPrecision(VectorTable& table) {
    table.derive("v_fma_mix_f32", "v_fma_f32", kMixesPrecision);
    table.define(
        "v_fma_mixlo_f16", [](float a, float b, float c) -> Half { return std::fma(a, b, c); },
        kMixesPrecision | kKeepsOtherHalf | kHeedsRounding);
    table.derive("v_fma_mixhi_f16", "v_fma_mixlo_f16", kWritesHighHalf);
    table.define("v_dot2_f32_f16", named<dotProduct>, kPairedSources);
    table.derive("v_dot2c_f32_f16", "v_dot2_f32_f16", kAccumulates);
    table.define("v_dot2_f16_f16",
                 [](HalfPair a, HalfPair b, Half c) -> Half { return dotProduct(a, b, c); });
    table.define("v_dot2_f32_bf16", named<brainDotProduct>, kPairedSources);
    table.derive("v_dot2c_f32_bf16", "v_dot2_f32_bf16", kAccumulates);
    table.define("v_dot2_bf16_bf16", [](u32 a, u32 b, u16 c) {
        return static_cast<u16>(floatToBrain(brainDotProduct(a, b, brainToFloat(c))));
    });
}

/// Where a direction meets a cube map.
struct CubePoint {
    float face;
    float s;
    float t;
    float majorAxis;
};

CubePoint projectOnCube(float x, float y, float z) {
    if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y))
        return {z < 0 ? 5.F : 4.F, z < 0 ? -x : x, -y, 2 * z};
    if (std::fabs(y) >= std::fabs(x)) return {y < 0 ? 3.F : 2.F, x, y < 0 ? -z : z, 2 * y};
    return {x < 0 ? 1.F : 0.F, x < 0 ? z : -z, -y, 2 * x};
}

void defineGraphicsHeritage(VectorTable& table) {
    table.define("v_mul_legacy_f32", named<multiplyLegacy>, kHeedsRounding);
    table.define(
        "v_mad_legacy_f32",
        [](float a, float b, float c) { return multiplyAdd(multiplyLegacy(flushed(a), flushed(b)), 1, c); },
        kHeedsRounding);
    table.define(
        "v_fma_legacy_f32",
        [](float a, float b, float c) { return (a == 0) | (b == 0) ? c : std::fma(a, b, c); },
        kHeedsRounding);
    table.derive("v_fmac_legacy_f32", "v_fma_legacy_f32", kAccumulates);
    table.derive("v_exp_legacy_f32", "v_exp_f32");
    table.derive("v_log_legacy_f32", "v_log_f32");
    table.define("v_cubeid_f32", [](float x, float y, float z) { return projectOnCube(x, y, z).face; });
    table.define("v_cubesc_f32", [](float x, float y, float z) { return projectOnCube(x, y, z).s; });
    table.define("v_cubetc_f32", [](float x, float y, float z) { return projectOnCube(x, y, z).t; });
    table.define("v_cubema_f32", [](float x, float y, float z) { return projectOnCube(x, y, z).majorAxis; });
}

}  // namespace

void defineVectorFloats(VectorTable& table) {
    defineForEveryWidth<Half>(table, "_f16");
    defineForEveryWidth<float>(table, "_f32");
    defineForEveryWidth<double>(table, "_f64");
    table.define("v_mad_f32", named<multiplyAdd>, kHeedsRounding);
    table.define("v_mad_legacy_f16", named<multiplyAddHalves>, kHeedsRounding);
    for (const std::string name : {"v_mad", "v_fma", "v_div_fixup"})
        table.derive(name + "_f16", name + "_legacy_f16", kKeepsOtherHalf);
    defineForHalfAndSingle<Half>(table, "_f16");
    defineForHalfAndSingle<float>(table, "_f32");
    defineForSingleAndDouble<float>(table, "_f32");
    defineForSingleAndDouble<double>(table, "_f64");
    defineMixedPrecision(table);
    defineGraphicsHeritage(table);
    table.derive("v_pk_min_f16", "v_min_f16", kPacked);
    table.derive("v_pk_max_f16", "v_max_f16", kPacked);
    table.derive("v_pk_fmac_f16", "v_pk_fma_f16", kAccumulates);
    table.derive("v_rcp_iflag_f32", "v_rcp_f32");
    table.define("v_trig_preop_f64", named<twoOverPiSegment>);
}

}  // namespace lanescope::interpreter
