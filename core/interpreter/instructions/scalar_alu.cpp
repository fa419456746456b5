// Scalar arithmetic, logic and comparisons.

#include "core/interpreter/executor.h"
#include "core/interpreter/instruction_set.h"
#include "core/interpreter/instructions/signature.h"

namespace lanescope::interpreter {
namespace {

enum Form : u8 {
    kPlain = 0,
    /// The result's old value is the last source.
    kTied = 1,
    /// The last operand is a 16-bit constant.
    kShortSigned = 2,
    kShortUnsigned = 4,
};

template <class T>
T operand(Executor& executor, const Op& op, std::size_t index) {
    if constexpr (std::is_same_v<T, bool>) {
        return executor.wave().scc;
    } else {
        return static_cast<T>(executor.scalar(op.sources[index]));
    }
}

template <class Meaning>
void execute(Executor& executor, const Op& op) {
    using Traits = TraitsOf<Meaning>;
    const auto result = [&]<std::size_t... I>(std::index_sequence<I...>) {
        return Meaning{}(operand<typename Traits::template Parameter<I>>(executor, op, I)...);
    }(typename Traits::Indices{});
    if constexpr (std::is_same_v<typename Traits::Result, bool>) {
        executor.wave().scc = result;
    } else if constexpr (kIsFlagged<typename Traits::Result>) {
        executor.setScalar(op.result, result.value);
        executor.wave().scc = result.flag;
    } else {
        executor.setScalar(op.result, result);
    }
}

void defineHandler(InstructionSet& set, std::string_view mnemonic, Handler handler, Signature signature,
                   unsigned form) {
    set.define(mnemonic, [=](Binder& binder) {
        Op& op = binder.op;
        op.handler = handler;
        if (signature.result != Type::None) op.result = binder.scalars(wordsOf(signature.result));
        const unsigned written = signature.sourceCount() - ((form & kTied) != 0 ? 1 : 0);
        for (unsigned i = 0; i < written; ++i) op.sources[i] = binder.scalarSource(signature.sources[i]);
        if ((form & kTied) != 0) op.sources[written] = op.result;
        u64& constant = op.sources[written - 1].constant;
        if ((form & kShortSigned) != 0) constant = static_cast<u32>(static_cast<i16>(constant));
        if ((form & kShortUnsigned) != 0) constant = static_cast<u16>(constant);
    });
}

template <class Meaning>
void define(InstructionSet& set, std::string_view mnemonic, Meaning /*meaning*/, unsigned form = kPlain) {
    defineHandler(set, mnemonic, execute<Meaning>, TraitsOf<Meaning>::kSignature, form);
}

template <class T>
Flagged<T> nonZero(T value) {
    return {value, value != 0};
}

Flagged<i32> narrowed(i64 exact) {
    return {static_cast<i32>(exact), exact != static_cast<i32>(exact)};
}

template <class T>
constexpr u32 kShiftMask = sizeof(T) * 8 - 1;

template <class T>
Flagged<T> extractField(T value, u32 field) {
    constexpr u32 kBits = sizeof(T) * 8;
    const u32 width = std::min(field >> 16 & 0x7F, kBits);
    if (width == 0) return nonZero<T>(0);
    const T atTop = (value >> (field & kShiftMask<T>)) << (kBits - width);
    return nonZero<T>(atTop >> (kBits - width));
}

/// One bit for each group of four that has any set.
template <class T>
T quadMask(T value) {
    T result = 0;
    for (unsigned quad = 0; quad < sizeof(T) * 2; ++quad)
        result |= T{(value >> (4 * quad) & 0xF) != 0} << quad;
    return result;
}

template <class T>
T wholeQuads(T value) {
    return ((value | value >> 1 | value >> 2 | value >> 3) & (~T{0} / 0xF)) * 0xF;
}

u64 doubleEachBit(u32 value) {
    u64 result = 0;
    for (unsigned bit = 0; bit < 32; ++bit) result |= u64{(value >> bit & 1) * 3} << (2 * bit);
    return result;
}

template <unsigned Shift>
Flagged<u32> shiftAndAdd(u32 a, u32 b) {
    const u64 sum = (u64{a} << Shift) + b;
    return {static_cast<u32>(sum), sum >> 32 != 0};
}

Flagged<u32> magnitude(u32 value) {
    return nonZero(static_cast<i32>(value) < 0 ? 0 - value : value);
}

void defineArithmetic(InstructionSet& set) {
    const auto addSigned = [](i32 a, i32 b) { return narrowed(i64{a} + b); };
    const auto multiply = [](u32 a, u32 b) { return a * b; };
    define(set, "s_add_u32", [](u32 a, u32 b) { return addWithCarry(a, b, false); });
    define(set, "s_sub_u32", [](u32 a, u32 b) { return subtractWithBorrow(a, b, false); });
    define(set, "s_addc_u32", named<addWithCarry>);
    define(set, "s_subb_u32", named<subtractWithBorrow>);
    define(set, "s_add_i32", addSigned);
    define(set, "s_addk_i32", addSigned, kTied | kShortSigned);
    define(set, "s_sub_i32", [](i32 a, i32 b) { return narrowed(i64{a} - b); });
    define(set, "s_mul_i32", multiply);
    define(set, "s_mulk_i32", multiply, kTied | kShortSigned);
    define(set, "s_mul_hi_u32", named<multiplyHigh>);
    define(set, "s_mul_hi_i32", named<multiplyHighSigned>);
    define(set, "s_abs_i32", named<magnitude>);
    define(set, "s_absdiff_i32", [](u32 a, u32 b) { return magnitude(a - b); });
    define(set, "s_lshl1_add_u32", named<shiftAndAdd<1>>);
    define(set, "s_lshl2_add_u32", named<shiftAndAdd<2>>);
    define(set, "s_lshl3_add_u32", named<shiftAndAdd<3>>);
    define(set, "s_lshl4_add_u32", named<shiftAndAdd<4>>);
    define(set, "s_movk_i32", [](u32 a) { return a; }, kShortSigned);
    define(set, "s_cmovk_i32", [](u32 a, u32 old, bool scc) { return scc ? a : old; }, kTied | kShortSigned);
    define(set, "s_sext_i32_i8", [](u32 a) -> i32 { return static_cast<i32>(a << 24) >> 24; });
    define(set, "s_sext_i32_i16", [](u32 a) -> i32 { return static_cast<i16>(a); });
    define(set, "s_pack_ll_b32_b16", [](u32 a, u32 b) { return (a & 0xFFFF) | b << 16; });
    define(set, "s_pack_lh_b32_b16", [](u32 a, u32 b) { return (a & 0xFFFF) | (b & 0xFFFF'0000); });
    define(set, "s_pack_hl_b32_b16", [](u32 a, u32 b) { return a >> 16 | b << 16; });
    define(set, "s_pack_hh_b32_b16", [](u32 a, u32 b) { return a >> 16 | (b & 0xFFFF'0000); });
    define(set, "s_flbit_i32", named<firstBitUnlikeSign<i32>>);
    define(set, "s_flbit_i32_i64", named<firstBitUnlikeSign<i64>>);
    define(set, "s_bitreplicate_b64_b32", named<doubleEachBit>);
    define(set, "s_cmp_eq_u64", [](u64 a, u64 b) { return a == b; });
    define(set, "s_cmp_lg_u64", [](u64 a, u64 b) { return a != b; });
}

template <class T>
void defineOrdering(InstructionSet& set, const std::string& type) {
    const auto compare = [&](const char* name, auto meaning) {
        define(set, "s_cmp_" + (name + type), meaning);
        define(set, "s_cmpk_" + (name + type), meaning, std::is_signed_v<T> ? kShortSigned : kShortUnsigned);
    };
    compare("eq", [](T a, T b) { return a == b; });
    compare("lg", [](T a, T b) { return a != b; });
    compare("gt", [](T a, T b) { return a > b; });
    compare("ge", [](T a, T b) { return a >= b; });
    compare("lt", [](T a, T b) { return a < b; });
    compare("le", [](T a, T b) { return a <= b; });
    define(set, "s_min" + type, [](T a, T b) { return Flagged<T>{std::min(a, b), a < b}; });
    define(set, "s_max" + type, [](T a, T b) { return Flagged<T>{std::max(a, b), a > b}; });
}

/// Sets exec from a source and its old value. The result is the old exec, or for "wrexec" the new one.
template <class Logic, bool SavesOld>
void changeExec(Executor& executor, const Op& op) {
    using T = typename TraitsOf<Logic>::template Parameter<0>;
    const auto old = static_cast<T>(executor.exec());
    const T fresh = Logic{}(static_cast<T>(executor.scalar(op.sources[0])), old).value;
    executor.setScalar(op.result, SavesOld ? old : fresh);
    executor.setExec(fresh);
    executor.wave().scc = fresh != 0;
}

template <bool SavesOld, class Logic>
void defineExecChange(InstructionSet& set, std::string_view mnemonic, Logic /*logic*/) {
    constexpr Type kMask = TraitsOf<Logic>::kSignature.result;
    defineHandler(set, mnemonic, changeExec<Logic, SavesOld>, {kMask, {kMask}}, kPlain);
}

template <class T>
void defineLogic(InstructionSet& set, const std::string& bits) {
    const auto logic = [&](const std::string& name, auto meaning) {
        define(set, name + "_b" + bits, meaning);
        defineExecChange<true>(set, name + "_saveexec_b" + bits, meaning);
    };
    logic("s_and", [](T a, T b) { return nonZero(a & b); });
    logic("s_or", [](T a, T b) { return nonZero(a | b); });
    logic("s_xor", [](T a, T b) { return nonZero(a ^ b); });
    logic("s_andn2", [](T a, T b) { return nonZero(a & ~b); });
    logic("s_orn2", [](T a, T b) { return nonZero(a | ~b); });
    logic("s_nand", [](T a, T b) { return nonZero(~(a & b)); });
    logic("s_nor", [](T a, T b) { return nonZero(~(a | b)); });
    logic("s_xnor", [](T a, T b) { return nonZero(~(a ^ b)); });

    const auto andNotSource = [](T source, T exec) { return nonZero(~source & exec); };
    defineExecChange<true>(set, "s_andn1_saveexec_b" + bits, andNotSource);
    defineExecChange<true>(set, "s_orn1_saveexec_b" + bits,
                           [](T source, T exec) { return nonZero(~source | exec); });
    defineExecChange<false>(set, "s_andn1_wrexec_b" + bits, andNotSource);
    defineExecChange<false>(set, "s_andn2_wrexec_b" + bits,
                            [](T source, T exec) { return nonZero(source & ~exec); });
}

template <class T>
void defineBitOperations(InstructionSet& set, const std::string& bits) {
    using Signed = std::make_signed_t<T>;
    const auto select = [](T a, T b, bool scc) { return scc ? a : b; };
    define(set, "s_mov_b" + bits, [](T a) { return a; });
    define(set, "s_cselect_b" + bits, select);
    define(set, "s_cmov_b" + bits, select, kTied);
    define(set, "s_not_b" + bits, [](T a) { return nonZero(~a); });
    define(set, "s_lshl_b" + bits, [](T a, u32 n) { return nonZero(a << (n & kShiftMask<T>)); });
    define(set, "s_lshr_b" + bits, [](T a, u32 n) { return nonZero(a >> (n & kShiftMask<T>)); });
    define(set, "s_ashr_i" + bits, [](Signed a, u32 n) { return nonZero(a >> (n & kShiftMask<T>)); });
    define(set, "s_bfm_b" + bits,
           [](u32 width, u32 n) { return lowBits<T>(width & kShiftMask<T>) << (n & kShiftMask<T>); });
    define(set, "s_bfe_u" + bits, named<extractField<T>>);
    define(set, "s_bfe_i" + bits, named<extractField<Signed>>);
    define(set, "s_brev_b" + bits, named<reverseBits<T>>);
    define(set, "s_wqm_b" + bits, [](T a) { return nonZero(wholeQuads(a)); });
    define(set, "s_quadmask_b" + bits, [](T a) { return nonZero(quadMask(a)); });
    define(set, "s_bcnt0_i32_b" + bits, [](T a) { return nonZero<i32>(std::popcount(~a)); });
    define(set, "s_bcnt1_i32_b" + bits, [](T a) { return nonZero<i32>(std::popcount(a)); });
    define(set, "s_ff0_i32_b" + bits, [](T a) { return firstOneFromLow(~a); });
    define(set, "s_ff1_i32_b" + bits, named<firstOneFromLow<T>>);
    define(set, "s_flbit_i32_b" + bits, named<firstOneFromHigh<T>>);
    define(
        set, "s_bitset0_b" + bits, [](u32 n, T old) { return old & ~(T{1} << (n & kShiftMask<T>)); }, kTied);
    define(set, "s_bitset1_b" + bits, [](u32 n, T old) { return old | T{1} << (n & kShiftMask<T>); }, kTied);
    define(set, "s_bitcmp0_b" + bits, [](T a, u32 n) { return (a >> (n & kShiftMask<T>)&1) == 0; });
    define(set, "s_bitcmp1_b" + bits, [](T a, u32 n) { return (a >> (n & kShiftMask<T>)&1) != 0; });
}

/// The register that lies m0 places after `arg`.
Arg relative(Executor& executor, Arg arg) {
    const u64 index = u64{arg.index} + executor.wave().m0();
    if (arg.kind != Arg::Kind::Scalar || index + arg.words > isa::kSgprCount) {
        executor.fault(FaultKind::BadRegister, "The index in m0 reaches beyond the scalar registers.");
    }
    arg.index = static_cast<u16>(index);
    return arg;
}

void moveFromRelative(Executor& executor, const Op& op) {
    executor.setScalar(op.result, executor.scalar(relative(executor, op.sources[0])));
}

void moveToRelative(Executor& executor, const Op& op) {
    executor.setScalar(relative(executor, op.result), executor.scalar(op.sources[0]));
}

}  // namespace

void defineScalarAlu(InstructionSet& set) {
    defineArithmetic(set);
    defineOrdering<i32>(set, "_i32");
    defineOrdering<u32>(set, "_u32");
    defineLogic<u32>(set, "32");
    defineLogic<u64>(set, "64");
    defineBitOperations<u32>(set, "32");
    defineBitOperations<u64>(set, "64");

    for (const auto& [suffix, type] : {std::pair{"_b32", Type::Int32}, {"_b64", Type::Unsigned64}}) {
        defineHandler(set, std::string("s_movrels") + suffix, moveFromRelative, {type, {type}}, kPlain);
        defineHandler(set, std::string("s_movreld") + suffix, moveToRelative, {type, {type}}, kPlain);
    }
}

}  // namespace lanescope::interpreter
