// Vector integer arithmetic, logic, shifts and bit fields.

#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {
namespace {

/// Defines an operation by its exact result in a wider type. That wraps, or saturates under the modifier
/// clamp.
template <class T, class Exact, class... Parameters>
VectorDefinition& defineExact(VectorTable& table, std::string_view mnemonic, unsigned traits = 0) {
    VectorDefinition& definition = table.define(
        mnemonic, [](Parameters... values) { return static_cast<T>(Exact{}(values...)); }, traits);
    definition.saturatingKernel =
        VectorTable::kernelOf([](Parameters... values) { return saturate<T>(Exact{}(values...)); });
    return definition;
}

template <class T, class Exact>
VectorDefinition& defineSaturable(VectorTable& table, std::string_view mnemonic, Exact /*exact*/,
                                  unsigned traits = 0) {
    using Traits = TraitsOf<Exact>;
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> VectorDefinition& {
        return defineExact<T, Exact, typename Traits::template Parameter<I>...>(table, mnemonic, traits);
    }(typename Traits::Indices{});
}

i32 signed24(u32 value) {
    return static_cast<i32>(value << 8) >> 8;
}

u32 unsigned24(u32 value) {
    return value & 0xFF'FFFF;
}

Flagged<u32> saturated(Flagged<u32> result, u32 limit) {
    return {result.flag ? limit : result.value, result.flag};
}

void defineCarries(VectorTable& table) {
    table.define("v_add_co_u32", [](u32 a, u32 b) { return Flagged<u32>{a + b, a + b < a}; })
        .saturatingKernel =
        VectorTable::kernelOf([](u32 a, u32 b) { return saturated({a + b, a + b < a}, ~0U); });
    table.define("v_sub_co_u32", [](u32 a, u32 b) { return Flagged<u32>{a - b, a < b}; }).saturatingKernel =
        VectorTable::kernelOf([](u32 a, u32 b) { return saturated({a - b, a < b}, 0); });
    table.define("v_addc_co_u32", named<addWithCarry>).saturatingKernel = VectorTable::kernelOf(
        [](u32 a, u32 b, bool carry) { return saturated(addWithCarry(a, b, carry), ~0U); });
    table.define("v_subb_co_u32", named<subtractWithBorrow>).saturatingKernel = VectorTable::kernelOf(
        [](u32 a, u32 b, bool borrow) { return saturated(subtractWithBorrow(a, b, borrow), 0); });
    table.derive("v_subrev_co_u32", "v_sub_co_u32", kSwapsSources);
    table.derive("v_subbrev_co_u32", "v_subb_co_u32", kSwapsSources);

    table.define("v_mad_u64_u32", [](u32 a, u32 b, u64 c) {
        const u64 sum = u64{a} * b + c;
        return Flagged<u64>{sum, sum < c};
    });
    table.define("v_mad_i64_i32", [](i32 a, i32 b, i64 c) {
        // The flag is bit 64 of the exact sum.
        const auto product = static_cast<u64>(i64{a} * b);
        const u64 sum = product + static_cast<u64>(c);
        return Flagged<u64>{sum, ((product ^ static_cast<u64>(c)) >> 63 != 0) != (sum < product)};
    });
}

void defineArithmetic32(VectorTable& table) {
    defineSaturable<u32>(table, "v_add_u32", [](u32 a, u32 b) { return i64{a} + b; });
    defineSaturable<u32>(table, "v_sub_u32", [](u32 a, u32 b) { return i64{a} - b; });
    table.derive("v_subrev_u32", "v_sub_u32", kSwapsSources);
    defineSaturable<i32>(table, "v_add_i32", [](i32 a, i32 b) { return i64{a} + b; });
    defineSaturable<i32>(table, "v_sub_i32", [](i32 a, i32 b) { return i64{a} - b; });
    defineSaturable<i32>(table, "v_mul_i32_i24", [](u32 a, u32 b) { return i64{signed24(a)} * signed24(b); });
    defineSaturable<u32>(table, "v_mul_u32_u24",
                         [](u32 a, u32 b) { return u64{unsigned24(a)} * unsigned24(b); });
    defineSaturable<i32>(table, "v_mad_i32_i24",
                         [](u32 a, u32 b, i32 c) { return i64{signed24(a)} * signed24(b) + c; });
    defineSaturable<u32>(table, "v_mad_u32_u24",
                         [](u32 a, u32 b, u32 c) { return u64{unsigned24(a)} * unsigned24(b) + c; });
    defineSaturable<i32>(table, "v_mad_i32_i16", [](i16 a, i16 b, i32 c) { return i64{a} * b + c; });
    defineSaturable<u32>(table, "v_mad_u32_u16", [](u16 a, u16 b, u32 c) { return u64{a} * b + c; });
    table.define("v_mul_hi_i32_i24",
                 [](u32 a, u32 b) { return multiplyHighSigned(signed24(a), signed24(b)); });
    table.define("v_mul_hi_u32_u24", [](u32 a, u32 b) { return multiplyHigh(unsigned24(a), unsigned24(b)); });
    table.define("v_mul_lo_u32", [](u32 a, u32 b) { return a * b; });
    table.define("v_mul_hi_u32", named<multiplyHigh>);
    table.define("v_mul_hi_i32", named<multiplyHighSigned>);
    table.define("v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
    table.define("v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
    table.define("v_lshl_add_u32", [](u32 a, u32 n, u32 c) { return (a << (n & 31)) + c; });
    table.define("v_add_lshl_u32", [](u32 a, u32 b, u32 n) { return (a + b) << (n & 31); });
}

template <class T>
void defineArithmetic16(VectorTable& table, const std::string& type) {
    // The signed forms came with op_sel, and with it the rule that a result keeps the other half.
    constexpr unsigned kTraits = std::is_signed_v<T> ? unsigned{kKeepsOtherHalf} : 0;
    defineSaturable<T>(table, "v_add" + type, [](T a, T b) { return i32{a} + b; }, kTraits);
    defineSaturable<T>(table, "v_sub" + type, [](T a, T b) { return i32{a} - b; }, kTraits);
    defineSaturable<T>(table, "v_mad_legacy" + type, [](T a, T b, T c) { return i64{a} * b + c; });
    table.derive("v_mad" + type, "v_mad_legacy" + type, kKeepsOtherHalf);
    for (const char* name : {"add", "sub", "mad", "min", "max"})
        table.derive("v_pk_" + (name + type), "v_" + (name + type), kPacked);
}

template <class T>
void defineExtremes(VectorTable& table, const std::string& type) {
    constexpr unsigned kTraits = sizeof(T) == 2 ? unsigned{kKeepsOtherHalf} : 0;
    table.define("v_min" + type, [](T a, T b) { return std::min(a, b); });
    table.define("v_max" + type, [](T a, T b) { return std::max(a, b); });
    table.define("v_min3" + type, [](T a, T b, T c) { return std::min(std::min(a, b), c); }, kTraits);
    table.define("v_max3" + type, [](T a, T b, T c) { return std::max(std::max(a, b), c); }, kTraits);
    table.define(
        "v_med3" + type, [](T a, T b, T c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); },
        kTraits);
    if constexpr (sizeof(T) == 4) {
        table.define("v_minmax" + type, [](T a, T b, T c) { return std::max(std::min(a, b), c); });
        table.define("v_maxmin" + type, [](T a, T b, T c) { return std::min(std::max(a, b), c); });
    }
}

/// In 32-bit steps, which spares the host from widening the lanes and narrowing them again. Nearly every
/// address is computed with it.
LaneMask shiftPairsLeft(Row* result, const Row* counts, const Row* pairs, const Row* /*c*/,
                        LaneMask /*flags*/) {
    LANESCOPE_INDEPENDENT_LANES
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane) {
        const u32 count = (*counts)[lane];
        const u32 low = pairs[0][lane] << (count & 31);
        const u32 high = pairs[1][lane] << (count & 31) | pairs[0][lane] >> 1 >> (~count & 31);
        result[0][lane] = (count & 32) != 0 ? 0 : low;
        result[1][lane] = (count & 32) != 0 ? low : high;
    }
    return 0;
}

/// The same for a shift by less than eight, and an addition.
LaneMask shiftAndAddPairs(Row* result, const Row* pairs, const Row* counts, const Row* addends,
                          LaneMask /*flags*/) {
    LANESCOPE_INDEPENDENT_LANES
    for (std::size_t lane = 0; lane < kMaxLanes; ++lane) {
        const u32 count = (*counts)[lane] & 7;
        const u32 low = (pairs[0][lane] << count) + addends[0][lane];
        const u32 high = (pairs[1][lane] << count | pairs[0][lane] >> 1 >> (31 - count)) + addends[1][lane] +
                         (low < addends[0][lane] ? 1 : 0);
        result[0][lane] = low;
        result[1][lane] = high;
    }
    return 0;
}

void defineShifts(VectorTable& table) {
    table.define("v_lshlrev_b16", [](u16 n, u16 a) { return static_cast<u16>(u32{a} << (n & 15)); });
    table.define("v_lshrrev_b16", [](u16 n, u16 a) { return static_cast<u16>(u32{a} >> (n & 15)); });
    table.define("v_ashrrev_i16", [](u16 n, i16 a) { return static_cast<i16>(i32{a} >> (n & 15)); });
    table.define("v_lshlrev_b32", [](u32 n, u32 a) { return a << (n & 31); });
    table.define("v_lshrrev_b32", [](u32 n, u32 a) { return a >> (n & 31); });
    table.define("v_ashrrev_i32", [](u32 n, i32 a) { return a >> (n & 31); });
    table.add("v_lshlrev_b64",
              {{Type::Unsigned64, {Type::Int32, Type::Unsigned64}}, fastest<shiftPairsLeft>()});
    table.add("v_lshl_add_u64", {{Type::Unsigned64, {Type::Unsigned64, Type::Int32, Type::Unsigned64}},
                                 fastest<shiftAndAddPairs>()});
    table.define("v_lshrrev_b64", [](u32 n, u64 a) { return a >> u64{n & 63}; });
    table.define("v_ashrrev_i64", [](u32 n, i64 a) { return a >> i64{n & 63}; });
    table.derive("v_pk_lshlrev_b16", "v_lshlrev_b16", kPacked);
    table.derive("v_pk_lshrrev_b16", "v_lshrrev_b16", kPacked);
    table.derive("v_pk_ashrrev_i16", "v_ashrrev_i16", kPacked);
}

/// The low word of high:low, shifted right by less than 32.
u32 funnelShift(u32 high, u32 low, u32 count) {
    return low >> count | high << 1 << (31 - count);
}

/// The sum of `term(i)` over the `Count` fields of a word. Unrolled, so that the lanes can be vectorised.
template <unsigned Count, class Term>
auto sumOverFields(Term term) {
    return [&]<unsigned... I>(std::integer_sequence<unsigned, I...>) {
        return (term(I) + ...);
    }(std::make_integer_sequence<unsigned, Count>{});
}

/// The ith field of `Bits` bits, extended as T is.
template <class T, unsigned Bits>
T fieldOf(u32 word, unsigned i) {
    return static_cast<T>(word << (32 - Bits - Bits * i)) >> (32 - Bits);
}

u32 permuteBytes(u32 high, u32 low, u32 selectors) {
    return sumOverFields<4>([=](unsigned i) {
        const u32 selector = fieldOf<u32, 8>(selectors, i);
        const u32 byte = ((selector & 4) != 0 ? high : low) >> (selector & 3) * 8 & 0xFF;
        const u32 sign = (((selector & 2) != 0 ? high : low) >> ((selector & 1) * 16 + 15) & 1) * 0xFF;
        const u32 constant = selector == 12 ? 0 : 0xFF;
        return (selector < 8 ? byte : selector < 12 ? sign : constant) << 8 * i;
    });
}

i32 extractSigned(i32 value, u32 offset, u32 width) {
    const u32 spare = (32 - width) & 31;
    const i32 field = (value >> (offset & 31)) << spare >> spare;
    return (width & 31) == 0 ? 0 : field;
}

/// Without the host's instruction for it, which has no vector form before AVX-512.
u32 countOnes(u32 value) {
    value -= value >> 1 & 0x5555'5555;
    value = (value & 0x3333'3333) + (value >> 2 & 0x3333'3333);
    value = (value + (value >> 4)) & 0x0F0F'0F0F;
    value += value >> 8;
    return (value + (value >> 16)) & 0x3F;
}

/// Adds to b the bits of a that belong to lower lanes, among the 32 lanes from `First`.
template <unsigned First>
LaneMask countLowerLanes(Row* result, const Row* a, const Row* b, const Row* /*c*/, LaneMask /*flags*/) {
    static constexpr Row kLower = [] {
        Row masks{};
        for (unsigned lane = 0; lane < kMaxLanes; ++lane)
            masks[lane] = static_cast<u32>(lowBits<u64>(lane) >> First);
        return masks;
    }();
    fillRow(*result, [=](std::size_t lane) { return countOnes((*a)[lane] & kLower[lane]) + (*b)[lane]; });
    return 0;
}

void defineBitOperations(VectorTable& table) {
    table.define("v_mov_b32", [](u32 a) { return a; }, kCopies);
    for (const char* name : {"v_accvgpr_read_b32", "v_accvgpr_write_b32", "v_accvgpr_mov_b32"})
        table.derive(name, "v_mov_b32");
    table.define("v_cndmask_b32", [](u32 a, u32 b, bool second) { return second ? b : a; });
    table.derive("v_movrels_b32", "v_mov_b32", kRelativeSource);
    table.derive("v_movreld_b32", "v_mov_b32", kRelativeResult);
    table.derive("v_movrelsd_b32", "v_mov_b32", kRelativeSource | kRelativeResult);
    table.define("v_mov_b64", [](u64 a) { return a; });
    table.define("v_xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
    table.define("v_not_b32", [](u32 a) { return ~a; });
    table.define("v_and_b32", [](u32 a, u32 b) { return a & b; });
    table.define("v_or_b32", [](u32 a, u32 b) { return a | b; });
    table.define("v_xor_b32", [](u32 a, u32 b) { return a ^ b; });
    table.define("v_xnor_b32", [](u32 a, u32 b) { return ~(a ^ b); });
    table.define("v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; });
    table.define("v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; });
    table.define("v_lshl_or_b32", [](u32 a, u32 n, u32 c) { return a << (n & 31) | c; });
    table.define("v_bfi_b32", [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); });
    table.define("v_bfm_b32",
                 [](u32 width, u32 offset) { return lowBits<u32>(width & 31) << (offset & 31); });
    table.define("v_bfe_u32",
                 [](u32 a, u32 offset, u32 width) { return a >> (offset & 31) & lowBits<u32>(width & 31); });
    table.define("v_bfe_i32", named<extractSigned>);
    table.define("v_alignbit_b32", [](u32 high, u32 low, u32 n) { return funnelShift(high, low, n & 31); });
    table.define("v_alignbyte_b32",
                 [](u32 high, u32 low, u32 n) { return funnelShift(high, low, (n & 3) * 8); });
    table.define("v_perm_b32", named<permuteBytes>);
    table.define("v_bfrev_b32", named<reverseBits<u32>>);
    table.define("v_ffbl_b32", named<firstOneFromLow<u32>>);
    table.define("v_ffbh_u32", named<firstOneFromHigh<u32>>);
    table.define("v_ffbh_i32", named<firstBitUnlikeSign<i32>>);
    table.define("v_bcnt_u32_b32", [](u32 a, u32 b) { return countOnes(a) + b; });
    table.derive("v_mbcnt_lo_u32_b32", "v_bcnt_u32_b32").kernel = fastest<countLowerLanes<0>>();
    table.derive("v_mbcnt_hi_u32_b32", "v_bcnt_u32_b32").kernel = fastest<countLowerLanes<32>>();

    // These do to half a register what the others do to a whole one.
    for (const std::string name : {"v_mov", "v_cndmask", "v_not", "v_and", "v_or", "v_xor"}) {
        VectorDefinition& half = table.derive(name + "_b16", name + "_b32");
        half.traits = 0;
        half.signature.result = Type::Int16;
        std::ranges::replace(half.signature.sources, Type::Int32, Type::Int16);
    }
}

template <class T, unsigned Bits>
i64 dotProduct(u32 a, u32 b, T c) {
    return c + sumOverFields<32 / Bits>(
                   [=](unsigned i) { return i64{fieldOf<T, Bits>(a, i) * fieldOf<T, Bits>(b, i)}; });
}

template <class A, class B, unsigned Bits>
i64 mixedDotProduct(u32 a, u32 b, i32 c) {
    return c + sumOverFields<32 / Bits>([=](unsigned i) {
               return i64{static_cast<i32>(fieldOf<A, Bits>(a, i)) *
                          static_cast<i32>(fieldOf<B, Bits>(b, i))};
           });
}

template <unsigned Bits>
void defineMixedDotProducts(VectorTable& table) {
    const auto name = [](const char* signs) {
        return "v_dot" + std::to_string(32 / Bits) + "_i32_" + signs + std::to_string(Bits);
    };
    defineSaturable<i32>(table, name("uu"), named<mixedDotProduct<u32, u32, Bits>>);
    defineSaturable<i32>(table, name("iu"), named<mixedDotProduct<i32, u32, Bits>>);
    table.derive(name("ui"), name("iu"), kSwapsSources);
}

u32 distance(u32 a, u32 b) {
    return std::max(a, b) - std::min(a, b);
}

/// With `Masked`, a field of b that is zero does not count.
template <unsigned Bits, bool Masked = false>
u32 sumOfDistances(u32 a, u32 b) {
    return sumOverFields<32 / Bits>([=](unsigned i) {
        const u32 reference = fieldOf<u32, Bits>(b, i);
        return Masked && reference == 0 ? 0 : distance(fieldOf<u32, Bits>(a, i), reference);
    });
}

/// Four 16-bit sums, for the four windows of four bytes in a.
template <bool Masked>
u64 slidingDistances(u64 a, u32 b, u64 sums) {
    return sumOverFields<4>([=](unsigned i) {
        return ((sumOfDistances<8, Masked>(static_cast<u32>(a >> 8 * i), b) + (sums >> 16 * i)) & 0xFFFF)
               << 16 * i;
    });
}

u32 averageBytes(u32 a, u32 b, u32 rounding) {
    return sumOverFields<4>([=](unsigned i) {
        return (fieldOf<u32, 8>(a, i) + fieldOf<u32, 8>(b, i) + (rounding >> 8 * i & 1)) >> 1 << 8 * i;
    });
}

void defineReductions(VectorTable& table) {
    defineSaturable<i32>(table, "v_dot2_i32_i16", named<dotProduct<i32, 16>>, kPairedSources);
    defineSaturable<u32>(table, "v_dot2_u32_u16", named<dotProduct<u32, 16>>, kPairedSources);
    defineSaturable<i32>(table, "v_dot4_i32_i8", named<dotProduct<i32, 8>>);
    defineSaturable<u32>(table, "v_dot4_u32_u8", named<dotProduct<u32, 8>>);
    defineSaturable<i32>(table, "v_dot8_i32_i4", named<dotProduct<i32, 4>>);
    defineSaturable<u32>(table, "v_dot8_u32_u4", named<dotProduct<u32, 4>>);
    defineMixedDotProducts<8>(table);
    defineMixedDotProducts<4>(table);
    table.derive("v_dot2c_i32_i16", "v_dot2_i32_i16", kAccumulates);
    table.derive("v_dot4c_i32_i8", "v_dot4_i32_i8", kAccumulates);
    table.derive("v_dot8c_i32_i4", "v_dot8_i32_i4", kAccumulates);

    defineSaturable<u32>(table, "v_sad_u8",
                         [](u32 a, u32 b, u32 c) { return u64{sumOfDistances<8>(a, b)} + c; });
    defineSaturable<u32>(table, "v_sad_hi_u8",
                         [](u32 a, u32 b, u32 c) { return u64{sumOfDistances<8>(a, b) << 16} + c; });
    defineSaturable<u32>(table, "v_sad_u16",
                         [](u32 a, u32 b, u32 c) { return u64{sumOfDistances<16>(a, b)} + c; });
    defineSaturable<u32>(table, "v_sad_u32", [](u32 a, u32 b, u32 c) { return u64{distance(a, b)} + c; });
    defineSaturable<u32>(table, "v_msad_u8",
                         [](u32 a, u32 b, u32 c) { return u64{sumOfDistances<8, true>(a, b)} + c; });
    table.define("v_qsad_pk_u16_u8", named<slidingDistances<false>>);
    table.define("v_mqsad_pk_u16_u8", named<slidingDistances<true>>);
    table.define("v_lerp_u8", named<averageBytes>);
}

}  // namespace

void defineVectorIntegers(VectorTable& table) {
    defineExtremes<i16>(table, "_i16");
    defineExtremes<u16>(table, "_u16");
    defineExtremes<i32>(table, "_i32");
    defineExtremes<u32>(table, "_u32");
    defineArithmetic16<i16>(table, "_i16");
    defineArithmetic16<u16>(table, "_u16");
    table.derive("v_subrev_u16", "v_sub_u16", kSwapsSources);
    table.define("v_mul_lo_u16", [](u16 a, u16 b) { return static_cast<u16>(u32{a} * b); });
    table.derive("v_pk_mul_lo_u16", "v_mul_lo_u16", kPacked);
    defineArithmetic32(table);
    defineCarries(table);
    defineShifts(table);
    defineBitOperations(table);
    defineReductions(table);
}

}  // namespace lanescope::interpreter
