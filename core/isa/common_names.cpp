#include "core/isa/common_names.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace lanescope::isa {
namespace {

using Renaming = std::pair<std::string_view, std::string_view>;

/// Pieces of names. The first that fits holds.
constexpr Renaming kArithmetic[] = {
    {"v_add_co_ci", "v_addc_co"},
    {"v_sub_co_ci", "v_subb_co"},
    {"v_subrev_co_ci", "v_subbrev_co"},
    {"_nc_", "_"},
    {"_dx9_zero", "_legacy"},
    {"_t_f", "_tru_f"},
    {"_and_not1", "_andn2"},
    {"_and_not0", "_andn1"},
    {"_or_not1", "_orn2"},
    {"_or_not0", "_orn1"},
    {"s_cls_", "s_flbit_"},
    {"s_clz_i32_u", "s_flbit_i32_b"},
    {"s_ctz_", "s_ff1_"},
    {"v_cls_i32", "v_ffbh_i32"},
    {"v_clz_i32_u32", "v_ffbh_u32"},
    {"v_ctz_i32_b32", "v_ffbl_b32"},
    {"v_cvt_floor", "v_cvt_flr"},
    {"v_cvt_nearest", "v_cvt_rpi"},
    {"_pk_norm_", "_pknorm_"},
    {"_pk_rtz_", "_pkrtz_"},
    {"v_dot2acc", "v_dot2c"},
};

constexpr Renaming kDataShare[] = {
    {"load_2addr_stride64", "read2st64"},        {"load_2addr", "read2"},        {"load", "read"},
    {"storexchg_2addr_stride64", "wrxchg2st64"}, {"storexchg_2addr", "wrxchg2"}, {"storexchg", "wrxchg"},
    {"_store_2addr_stride64", "_write2st64"},    {"_store_2addr", "_write2"},    {"_store", "_write"},
};

/// All that follows "load_" or "store_".
constexpr Renaming kWidths[] = {
    {"b32", "dword"},
    {"b64", "dwordx2"},
    {"b96", "dwordx3"},
    {"b128", "dwordx4"},
    {"b256", "dwordx8"},
    {"b512", "dwordx16"},
    {"u8", "ubyte"},
    {"i8", "sbyte"},
    {"u16", "ushort"},
    {"i16", "sshort"},
    {"b8", "byte"},
    {"b16", "short"},
    {"d16_u8", "ubyte_d16"},
    {"d16_hi_u8", "ubyte_d16_hi"},
    {"d16_i8", "sbyte_d16"},
    {"d16_hi_i8", "sbyte_d16_hi"},
    {"d16_b16", "short_d16"},
    {"d16_hi_b16", "short_d16_hi"},
    {"d16_hi_b8", "byte_d16_hi"},
    {"addtid_b32", "dword_addtid"},
};

constexpr Renaming kAtomics[] = {
    {"_min_i", "_smin_i"},         {"_max_i", "_smax_i"},    {"_min_u", "_umin_u"},
    {"_max_u", "_umax_u"},         {"_fmin_x2", "_min_f64"}, {"_fmax_x2", "_max_f64"},
    {"_fmin", "_min_f32"},         {"_fmax", "_max_f32"},    {"_fcmpswap_x2", "_cmpswap_f64"},
    {"_fcmpswap", "_cmpswap_f32"},
};

constexpr Renaming kIntegerWidths[] = {{"_b32", ""},    {"_u32", ""},    {"_i32", ""},
                                       {"_b64", "_x2"}, {"_u64", "_x2"}, {"_i64", "_x2"}};

bool replaceFirst(std::string& name, std::span<const Renaming> renamings) {
    for (const auto& [from, to] : renamings) {
        const std::size_t at = name.find(from);
        if (at == std::string::npos) continue;
        name.replace(at, from.size(), to);
        return true;
    }
    return false;
}

void renameTransfer(Instruction& instruction, std::size_t widthAt) {
    std::string& name = instruction.mnemonic;
    if (name.find("_load_lds_") != std::string::npos) {
        name.erase(widthAt, 4);
        instruction.modifiers.push_back({"lds"});
    }
    const auto* width = std::ranges::find(kWidths, std::string_view(name).substr(widthAt), &Renaming::first);
    if (width != std::end(kWidths)) name.replace(widthAt, std::string::npos, width->second);
}

/// neg_lo says which of the two sources are signed.
void renameMixedDotProduct(Instruction& instruction, std::size_t typeAt) {
    std::int64_t signs = 0;
    std::erase_if(instruction.modifiers, [&](const Modifier& it) {
        if (it.name == "neg_lo") signs = it.value;
        return it.name == "neg_lo";
    });
    constexpr std::string_view kTypes[] = {"uu", "iu", "ui", "i"};
    instruction.mnemonic.replace(typeAt, 2, kTypes[signs & 3]);
}

}  // namespace

void useCommonName(Instruction& instruction) {
    std::string& name = instruction.mnemonic;
    if (name.starts_with("v_dual_")) {
        name.erase(1, 5);
        if (name == "v_cndmask_b32")
            instruction.operands.push_back({.kind = Operand::Kind::Scalar, .count = 1, .index = kVcc});
    }
    if (name.starts_with("ds_")) {
        replaceFirst(name, kDataShare);
    } else if (name.find("_atomic_") != std::string::npos) {
        replaceFirst(name, kAtomics);
        replaceFirst(name, kIntegerWidths);
    } else if (const std::size_t load = name.find("_load_"); load != std::string::npos) {
        renameTransfer(instruction, load + 6);
    } else if (const std::size_t store = name.find("_store_"); store != std::string::npos) {
        renameTransfer(instruction, store + 7);
    } else if (name == "v_dot4_i32_iu8" || name == "v_dot8_i32_iu4") {
        renameMixedDotProduct(instruction, name.size() - 3);
    } else {
        replaceFirst(name, kArithmetic);
    }
}

}  // namespace lanescope::isa
