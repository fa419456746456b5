// Single instructions, for the forms and the corners that compiled kernels do not reach reliably.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cfenv>
#include <random>
#include <set>

#include "core/interpreter/instruction_set.h"
#include "core/isa/decoder.h"
#include "tests/unit/interpreter/instruction_cases.h"

namespace lanescope::test {
namespace {

using namespace interpreter;
using testing::HasSubstr;

TEST(Instructions, SubWordsAndHalvesOfRegisters) {
    check({
        {"v_add_u32_sdwa v4, v1, v2 src0_sel:BYTE_2 src1_sel:WORD_1", {0x11223344, 0x01000000}, 0x122},
        {"v_mov_b32_sdwa v4, sext(v1) src0_sel:BYTE_1", {0x8000}, 0xFFFFFF80},
        {"v_mov_b32_sdwa v4, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", {0x1234}, 0xAAAA34BB},
        {"v_mov_b32_sdwa v4, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", {0x80}, 0xFFFF8000},
        {"v_mov_b32_sdwa v4, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD", {0x11234}, 0x12340000},
        {"v_cvt_f32_f16_sdwa v4, -|v1| src0_sel:WORD_1", {0x40000000}, f(-2)},
        {"v_cmp_gt_u32_sdwa vcc, v1, v2 src0_sel:BYTE_0 src1_sel:BYTE_3; v_mov_b32 v4, vcc_hi",
         {2, 1 << 24},
         ~0U},
        {"v_add_f16 v4, 1.0, v1", {0x77773C00}, 0x4000},
        {"v_fma_f16 v4, v1, v1, v1", {0x4000}, 0xAAAA4600},
        {"v_mad_u16 v4, v1, v2, v3 op_sel:[1,0,0,1]", {0x30000, 4, 5}, 0x0011BBBB},
        {"v_pk_sub_i16 v4, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] clamp", {0x7FFF0005, 0x0001FFFF}, 0x00047FFF},
        {"v_pk_add_f16 v4, v1, v2 neg_lo:[0,1]", {0x40004200, 0x3C003C00}, 0x42004000},
        {"v_pk_mul_f32 v[4:5], v[2:3], 2.0 op_sel:[1,0] op_sel_hi:[1,0]", {0, f(3), f(5)}, f(10)},
        {"v_pk_mov_b32 v[4:5], v[2:3], v[2:3] op_sel:[1,0]", {0, 6, 7}, 7},
        {"v_fma_mixhi_f16 v4, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
         {0x40000000, f(3), f(1)},
         0x4700BBBB},
        {"v_cvt_pkrtz_f16_f32 v4, v1, v2", {f(1.9999F), f(1e9)}, 0x7BFF3FFF},
    });
}

TEST(Instructions, IntegerCorners) {
    check({
        {"v_add_u32 v4, v1, v2 clamp", {~0U, 2}, ~0U},
        {"v_sub_i32 v4, v1, v2 clamp", {0x80000000, 1}, 0x80000000},
        {"s_mov_b64 vcc, -1; v_subbrev_co_u32 v4, vcc, v1, v2, vcc", {3, 10}, 6},
        {"v_bfe_i32 v4, v1, 28, 8", {0x90000000}, 0xFFFFFFF9},
        {"v_perm_b32 v4, v1, v2, v3", {0x11223344, 0x80000055, 0x0C090700}, 0x00FF1155},
        {"v_alignbyte_b32 v4, v1, v2, 1", {0x11223344, 0x55667788}, 0x44556677},
        {"v_ffbh_i32 v4, v1", {0xFFF00000}, 12},
        {"v_ffbl_b32 v4, v1", {0}, ~0U},
        {"v_dot4_i32_i8 v4, v1, v2, v3", {0xFF020304, 0x05060708, 100}, 160},
        {"v_dot8_u32_u4 v4, v1, v1, v3 clamp", {0xF, 0, ~0U}, ~0U},
        {"v_sad_u8 v4, v1, v2, v3", {0x01020304, 0x04030201, 1}, 9},
        {"v_mbcnt_lo_u32_b32 v4, v1, 0; v_mbcnt_hi_u32_b32 v4, v1, v4", {0x55555555}, 20, 40},
        {"v_lshlrev_b64 v[4:5], v1, v[2:3]; v_mov_b32 v4, v5", {100, 1, 7}, 16},
        {"v_ashrrev_i64 v[4:5], 33, v[2:3]", {0, 0, 0x80000000}, 0xC0000000},
        {"s_movk_i32 s8, 0x80; s_bfe_i32 s8, s8, 0x80000; v_mov_b32 v4, s8", {}, 0xFFFFFF80},
        {"s_mov_b64 s[8:9], 0xffffffff; v_mov_b32 v4, s9", {}, 0},
        {"s_mov_b64 s[8:9], -1; v_mov_b32 v4, s9", {}, ~0U},
        {"s_add_i32 s8, 0x7fffffff, 1; v_mov_b32 v4, src_scc", {}, 1},
        {"s_movk_i32 s8, 0x8000; s_cmpk_lt_i32 s8, 0; s_cselect_b32 s8, s8, 0; v_mov_b32 v4, s8",
         {},
         0xFFFF8000},
        {"s_mov_b32 s10, 9; s_mov_b32 m0, 2; s_movrels_b32 s8, s8; v_mov_b32 v4, s8", {}, 9},
        {"s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v4, v1; s_set_gpr_idx_off", {1, 2, 3}, 3},
        {"v_accvgpr_write_b32 a7, v1; v_accvgpr_mov_b32 a9, a7; v_accvgpr_read_b32 v4, a9", {5}, 5},
        {"v_mov_b32 v4, v100", {}, kPoison},
    });
}

TEST(Instructions, FloatCornersAndModes) {
    check({
        {"v_min_f32 v4, v1, v2", {0, f(-0.F)}, f(-0.F)},
        {"v_max_f32 v4, v1, v2", {kQuietNan, f(2)}, f(2)},
        {"v_max_f32 v4, v1, v2", {0x7F800001, f(2)}, kQuietNan + 1},
        {"v_med3_f32 v4, v1, v2, v3", {f(3), f(-1), f(2)}, f(2)},
        {"v_add_f32 v4, v1, v2 clamp", {f(1), f(1)}, f(1)},
        {"v_add_f32 v4, v1, v2 clamp", {kQuietNan, 0}, 0},
        {"v_cvt_i32_f32 v4, v1", {f(3e9)}, 0x7FFFFFFF},
        {"v_cvt_u32_f32 v4, v1", {f(-5)}, 0},
        {"v_cvt_i32_f32 v4, v1", {kQuietNan}, 0},
        {"v_fract_f32 v4, v1", {f(-1e-20F)}, 0x3F7FFFFF},
        {"v_sin_f32 v4, v1", {f(2.75F)}, f(-1)},
        {"v_rcp_f32 v4, v1", {1}, 0x7F800000},
        {"v_mul_legacy_f32 v4, v1, v2", {0, kQuietNan}, 0},
        {"v_dot2_f32_f16 v4, v1, v2, v3", {0x40004200, 0x44003C00, f(1)}, f(12)},
        {"v_add_f64 v[4:5], 0, v[2:3]", {0, 5, 0}, 5},
        {"v_cmp_class_f32 vcc, v1, v2; v_mov_b32 v4, vcc_lo", {0x80000001, 1 << 4}, ~0U},
        {"v_add_f32 v4, v1, v2", {1, 1}, 2},
        {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_add_f32 v4, v1, v2", {1, 1}, 0},
        {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; v_add_f32 v4, v1, v2", {f(1), f(1e-20F)}, f(1) + 1},
        {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3; v_sub_f32 v4, v1, v2", {f(1), f(1e-20F)}, f(1) - 1},
        {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0; v_add_f32 v4, v1, v2 mul:4", {f(1), f(2)}, f(12)},
    });
}

TEST(Instructions, LanesExchangeValues) {
    check({
        {"v_mov_b32_dpp v4, v0 quad_perm:[3,2,1,0]", {}, 6, 5},
        {"v_mov_b32_dpp v4, v0 row_shl:2", {}, 19, 17},
        {"v_mov_b32_dpp v4, v0 row_shr:2", {}, kUntouched, 17},
        {"v_mov_b32_dpp v4, v0 row_shr:2 bound_ctrl:0", {}, 0, 17},
        {"v_mov_b32_dpp v4, v0 row_ror:2", {}, 31, 17},
        {"v_mov_b32_dpp v4, v0 wave_shr:1", {}, 15, 16},
        {"v_mov_b32_dpp v4, v0 row_mirror bank_mask:0xe", {}, kUntouched, 17},
        {"v_mov_b32_dpp v4, v0 row_newbcast:3", {}, 35, 40},
        {"v_add_u32_dpp v4, v0, v1 row_bcast:15 row_mask:0xa", {100}, 147, 50},
        {"v_add_u32_dpp v4, v0, v1 row_bcast:31 row_mask:0xc", {100}, 131, 50},
        {"v_subrev_u32_dpp v4, v0, v1 row_half_mirror", {100}, 93},
        {"s_mov_b64 exec, 2; v_mov_b32_dpp v4, v0 row_shr:1", {}, kUntouched, 1},
        {"ds_swizzle_b32 v4, v0 offset:swizzle(SWAP,8)", {}, 33, 41},
        {"ds_swizzle_b32 v4, v0 offset:swizzle(QUAD_PERM,1,1,2,0)", {}, 40, 43},
        {"ds_bpermute_b32 v4, v1, v0 offset:4", {4 * 70}, 7},
        {"s_mov_b64 exec, 1; ds_bpermute_b32 v4, v1, v0", {4}, 0},
        {"v_lshlrev_b32 v1, 2, v0; ds_permute_b32 v4, v1, v0 offset:8", {}, 63, 1},
        {"s_mov_b64 exec, 0x30; v_readfirstlane_b32 s8, v0; v_writelane_b32 v4, s8, 9", {}, 4, 9},
        {"v_cmpx_gt_u32 vcc, 3, v0; v_mov_b32 v4, exec_lo", {}, 7, 2},
        {"s_mov_b64 exec, 6; v_cmp_eq_u32 vcc, v0, v0; v_mov_b32 v4, vcc_lo", {}, 6, 1},
    });
}

TEST(Instructions, EveryWayToReachMemory) {
    check({
        {"s_load_dwordx4 s[8:11], s[4:5], 0x10; v_mov_b32 v4, s11", {}, 7},
        {"global_load_dword v4, v1, s[4:5] offset:-4", {40}, 9},
        {"global_load_dword v4, v1, s[4:5]", {39}, 0xA00},
        {"global_load_sbyte_d16_hi v4, v1, s[4:5]", {4 * 200}, 0xFFC8BBBB},
        {"global_store_short_d16_hi v1, v2, s[4:5]; global_load_dword v4, v1, s[4:5]",
         {400, 0x12345678},
         0x1234},
        {"global_atomic_add v4, v1, v2, s[4:5] glc", {404, 2}, 101 + 2 * 63, 63},
        {"global_atomic_dec v1, v2, s[4:5]; global_load_dword v4, v1, s[4:5]", {0, 99}, 36},
        {"s_mov_b64 s[8:9], s[4:5]; s_mov_b64 s[10:11], 16; buffer_load_dword v4, v1, s[8:11], 0 offen",
         {12},
         3},
        {"buffer_load_dword v4, v1, s[8:11], 0 offen", {16}, 0},
        {"s_buffer_load_dword s12, s[8:11], 8; v_mov_b32 v4, s12", {}, 2},
        {"s_or_b32 s9, s9, 0x80000; buffer_load_dword v4, v0, s[8:11], 0 idxen offset:4", {}, 11, 5},
        {"s_and_b32 s9, s9, 0xffff; s_movk_i32 s10, 0x1000; s_mov_b32 m0, 512; v_lshlrev_b32 v1, 2, v0;"
         "buffer_load_dword v1, s[8:11], 0 offen offset:8 lds; ds_read_b32 v4, v2",
         {0, 512 + 8 + 12},
         5},
        {"buffer_store_dword v0, off, s[0:3], 0 offset:8; buffer_load_ubyte v4, v1, s[0:3], 0 offen",
         {8},
         9,
         9},
        {"s_mov_b64 flat_scratch, s[6:7]; scratch_load_dword v4, v1, off offset:4", {4}, 9, 9},
        {"ds_write2_b32 v1, v2, v3 offset0:1 offset1:3; ds_read_b32 v4, v1 offset:12", {0, 5, 6}, 6},
        {"ds_write_b32 v1, v2 offset:256; ds_read2st64_b32 v[4:5], v1 offset0:1", {0, 8}, 8},
        {"ds_write_b8 v1, v2; ds_read_i8 v4, v1", {33, 0x80}, 0xFFFFFF80},
        {"ds_write_b32 v1, v2; ds_read_b32 v4, v1", {1024, 5}, 0},
        {"ds_read_b32 v4, v1", {1020}, kPoison},
        {"ds_write_b32 v1, v2; ds_cmpst_rtn_b32 v4, v1, v2, v3", {64, 5, 6}, 6, 1},
        {"ds_write_b32 v1, v2; s_mov_b32 m0, 0; ds_append v4; ds_append v4", {0, 5}, 69},
    });
}

TEST(Instructions, TheHostsRoundingModeIsNeitherUsedNorChanged) {
    std::fesetround(FE_UPWARD);
    check({{"v_add_f32 v4, v1, v2", {f(1), f(1e-20F)}, f(1)}});
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
}

TEST(Instructions, MatrixProducts) {
    // With the lane's number as both A and B, an element of D is a sum of products of lane numbers.
    check({
        {"v_cvt_f32_u32 v1, v0; v_mfma_f32_4x4x1f32 v[4:7], v1, v1, 1.0; v_mov_b32 v4, v6",
         {},
         f(10 * 9 + 1),
         9},
        {"v_cvt_f32_u32 v1, v0; v_mfma_f32_4x4x1f32 v[4:7], v1, v1, 0 cbsz:4 abid:1 blgp:3",
         {},
         f(4 * 25),
         9},
        // Row 5 and column 2.
        {"v_cvt_f32_u32 v1, v0; v_mfma_f32_16x16x4f32 a[0:3], v1, v1, 0; v_accvgpr_read_b32 v4, a1",
         {},
         f(5 * 2 + 21 * 18 + 37 * 34 + 53 * 50),
         18},
        // Row 13 and column 1, twice.
        {"v_cvt_f32_u32 v1, v0; v_mfma_f32_32x32x2f32 a[0:15], v1, v1, 0;"
         "v_mfma_f32_32x32x2f32 a[0:15], v1, v1, a[0:15]; v_accvgpr_read_b32 v4, a5",
         {},
         f(2 * (13 + 45 * 33)),
         33},
        {"v_cvt_f64_u32 v[2:3], v0; v_mfma_f64_16x16x4f64 v[8:15], v[2:3], v[2:3], 0; v_cvt_u32_f64 v4, "
         "v[10:11]",
         {},
         5 * 2 + 21 * 18 + 37 * 34 + 53 * 50,
         18},
        {"v_mfma_f32_16x16x16f16 v[4:7], v[2:3], v[2:3], 0", {0, 0x40003C00, 0x44004200}, f(4 * 30)},
        {"v_mfma_f32_16x16x8bf16 v[4:7], v1, v2, 0", {0x40003F80, 0x40404080}, f(4 * 10)},
        {"v_mfma_i32_16x16x16i8 v[4:7], v1, v2, 1", {0xFF020304, 0x05060708}, 4 * 60 + 1},
    });
}

TEST(Instructions, WhatCannotRunIsRefusedByName) {
    struct Refused {
        std::string code;
        FaultKind kind;
        const char* words;
    };
    for (const auto& [code, kind, words] : {
             Refused{"image_load v0, v0, s[0:7] dmask:1", FaultKind::UnknownInstruction, "image_load"},
             {"s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0", FaultKind::Unsupported, "hardware register 3"},
             {"v_mad_u64_u32 v[0:1], vcc, v0, v0, 0 clamp", FaultKind::Unsupported, "clamp of v_mad_u64_u32"},
             {"v_mov_b32 v128, 0", FaultKind::BadRegister, "v128"},
             {"s_set_gpr_idx_on 64, gpr_idx(DST); v_mov_b32 v70, 0", FaultKind::BadRegister, "v134"},
             {"buffer_load_dword v0, off, s[0:3], 0 offset:64", FaultKind::PrivateOverflow, "offset 64"},
             {"global_load_dwordx2 v[0:1], v0, s[4:5] offset:4032", FaultKind::WildAddress, "over the end"},
             {"s_branch 100", FaultKind::BadJump, "no code"},
         }) {
        Snippet snippet(code);
        ASSERT_EQ(snippet.run(), StopReason::Faulted) << code;
        EXPECT_EQ(snippet.fault()->kind, kind) << code;
        EXPECT_THAT(snippet.fault()->description, HasSubstr(words));
    }
}

Bytes bytesOf(u64 words) {
    const auto bytes = std::as_bytes(std::span(&words, 1));
    return {bytes.begin(), bytes.end()};
}

/// Where the opcode lies in each encoding's first word.
struct Encoding {
    u32 pattern;
    unsigned shift;
    unsigned bits;
};

constexpr std::array<Encoding, 19> kEncodings{{
    {0x8000'0000, 23, 7},   // SOP2 and SOPK
    {0xBE80'0000, 8, 8},    // SOP1
    {0xBF00'0000, 16, 8},   // SOPC and SOPP
    {0xC000'0000, 18, 8},   // SMEM
    {0x0000'0000, 25, 6},   // VOP2
    {0x7E00'0000, 9, 8},    // VOP1
    {0x7C00'0000, 17, 8},   // VOPC
    {0xD000'0000, 16, 10},  // VOP3 and VOP3P
    {0xD380'4000, 16, 7},   // VOP3P with two sources
    {0xD800'0000, 17, 8},   // DS
    {0xD801'0000, 17, 8},   // GWS
    {0xDC00'0000, 18, 7},   // FLAT
    {0xDC00'4000, 18, 7},   // Scratch
    {0xDC00'8000, 18, 7},   // Global
    {0xE000'0000, 18, 7},   // MUBUF
    {0xD400'0000, 16, 10},  // RDNA's VOP3,
    {0xCC00'4000, 16, 7},   // VOP3P,
    {0xF400'0000, 18, 8},   // SMEM
    {0xDC02'0000, 18, 7},   // and Global
}};

const std::array<Gpu, 5> kGpus{
    {{"gfx90a", 64}, {"gfx942", 64}, {"gfx1030", 32}, {"gfx1100", 32}, {"gfx1100", 64}}};

std::set<std::string> missingOpcodes(const Gpu& gpu) {
    const isa::Decoder decoder(gpu.processor, gpu.waveSize);
    std::set<std::string> seen;
    std::set<std::string> bound;
    for (const Encoding& encoding : kEncodings) {
        for (u32 opcode = 0; opcode < 1U << encoding.bits; ++opcode) {
            // Operands are s0 or v0, whichever the opcode accepts.
            for (const u64 operands : {0ULL, 0x100ULL, 0x100ULL << 32, 0x20100ULL << 32, 0x1C020100ULL << 32,
                                       0x04020100ULL << 32}) {
                const isa::Instruction instruction =
                    decoder.decode(bytesOf(operands | encoding.pattern | opcode << encoding.shift));
                if (instruction.mnemonic.empty()) continue;
                seen.insert(instruction.mnemonic);
                try {
                    InstructionSet::instance().bind(instruction,
                                                    {isa::familyOf(gpu.processor).value(), gpu.waveSize});
                    bound.insert(instruction.mnemonic);
                } catch (const Refusal&) {
                    continue;
                }
            }
        }
    }
    EXPECT_GT(bound.size(), 850);
    std::erase_if(seen, [&](const std::string& mnemonic) { return bound.contains(mnemonic); });
    return seen;
}

TEST(Instructions, EveryOpcodeIsImplementedOrKnownToBeMissing) {
    // For graphics and trap handlers, or else unknown to compilers.
    const auto isKnown = testing::MatchesRegex(
        "buffer_(load|store)_(d16_.*)?format_.*|v_screen_partition_4se_b32|s_endpgm_.*|s_rfe_.*|"
        "s_sendmsghalt|s_set(halt|kill|vskip)|s_cbranch_(._fork|join)|s_scratch_.*|"
        "ds_condxchg32_rtn_b64|v_mqsad_u32_u8|v_interp_.*|v_mullit_f32|ds_.*_gs_reg_rtn|ds_bvh_.*|ds_ordered_"
        "count|"
        "s_code_end|v_illegal|s_subvector_loop_.*|._movrelsd_2_b32|v_swaprel_b32|s_sendmsg_rtn_.*|s_get_"
        "waveid_.*");
    for (const Gpu& gpu : kGpus) {
        for (const std::string& mnemonic : missingOpcodes(gpu))
            EXPECT_THAT(mnemonic, isKnown) << gpu.processor;
    }
}

TEST(Instructions, ArbitraryCodeEndsInAFaultAndNothingWorse) {
    std::mt19937_64 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1);
    unsigned executed = 0;
    for (unsigned i = 0; i < 30'000; ++i) {
        const Encoding& encoding = kEncodings[random() % kEncodings.size()];
        const u64 opcode = random() % (1U << encoding.bits) << encoding.shift;
        const u64 sparse = random();
        const u64 operands = sparse & random() & ~(lowBits<u64>(32 - encoding.shift) << encoding.shift);
        Snippet snippet(bytesOf(operands | opcode | encoding.pattern), kGpus[i % kGpus.size()]);
        const StopReason reason = snippet.run(100);
        ASSERT_EQ(reason == StopReason::Faulted, snippet.fault() && !snippet.fault()->description.empty());
        executed += snippet.wave().executed != 0 ? 1 : 0;
    }
    EXPECT_GT(executed, 3000);
}

}  // namespace
}  // namespace lanescope::test
