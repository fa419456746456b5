#include "core/checks/instruction_role.h"

#include "core/base/strings.h"

namespace lanescope::checks {
namespace {

using Kind = InstructionRole::Kind;

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

Kind kindOf(std::string_view mnemonic) {
    // The first that fits holds.
    static constexpr std::pair<std::string_view, Kind> kStarts[] = {
        {"v_mov_b", Kind::Move},
        {"s_mov_b", Kind::Move},
        {"v_accvgpr", Kind::Move},
        {"v_cndmask", Kind::Select},
        {"s_cselect", Kind::ScalarSelect},
        {"v_readlane", Kind::ReadLane},
        {"v_readfirst", Kind::ReadFirstLane},
        {"v_writelane", Kind::WriteLane},
        {"ds_bpermute", Kind::Pull},
        {"ds_permute", Kind::Shuffle},
        {"ds_swizzle", Kind::Shuffle},
        {"v_permlane", Kind::Shuffle},
        {"v_movrel", Kind::Move},
        {"v_mfma", Kind::Matrix},
        {"v_wmma", Kind::Matrix},
        {"v_smfmac", Kind::Shuffle},
        {"s_and_", Kind::And},
        {"s_or_", Kind::Or},
        {"s_andn2_", Kind::AndNot},
        {"s_orn2_", Kind::OrNot},
        {"s_xor_", Kind::Xor},
        {"s_not_", Kind::Xor},
        {"s_xnor_", Kind::Xor},
        {"s_cbranch_scc", Kind::BranchOnScc},
        {"s_cbranch_vcc", Kind::BranchOnVcc},
        {"s_barrier", Kind::Barrier},
        {"ds_gws", Kind::GridSync},
    };
    for (const auto& [start, kind] : kStarts) {
        if (mnemonic.starts_with(start)) return kind;
    }
    const bool isMemory =
        mnemonic.starts_with("ds_") || containsAny(mnemonic, {"_load", "_store", "_atomic"});
    return isMemory ? Kind::Memory : Kind::Plain;
}

}  // namespace

InstructionRole InstructionRole::of(std::string_view mnemonic) {
    InstructionRole role{.kind = kindOf(mnemonic), .isScalar = mnemonic.starts_with("s_")};
    role.writesScc = startsWithAny(
        mnemonic, {"s_cmp", "s_bitcmp", "s_add", "s_sub", "s_min", "s_max", "s_abs", "s_and", "s_or", "s_xor",
                   "s_xnor", "s_nand", "s_nor", "s_not", "s_lsh", "s_ashr", "s_bfe", "s_bcnt", "s_wqm"});
    role.savesExec = contains(mnemonic, "saveexec");
    role.isPacked = mnemonic.starts_with("v_pk_");
    role.accumulates = role.kind == Kind::Memory && containsAny(mnemonic, {"_add", "_sub", "_inc", "_dec"});
    role.exchanges = containsAny(mnemonic, {"_swap", "wrxchg"});
    return role;
}

}  // namespace lanescope::checks
