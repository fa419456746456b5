// Single instructions that gfx90a lacks, or that mean something else there.

#include "tests/unit/interpreter/instruction_cases.h"

namespace lanescope::test {
namespace {

const Gpu kCdna3{"gfx942", 64};
const Gpu kRdna2{"gfx1030", 32};
const Gpu kRdna3{"gfx1100", 32};
const Gpu kWideRdna3{"gfx1100", 64};

TEST(Architectures, EightBitFloats) {
    check(
        {
            {"v_cvt_f32_fp8 v4, v1", {0x7F}, f(240)},
            {"v_cvt_f32_fp8 v4, v1", {0x81}, f(-0x1p-10F)},
            {"v_cvt_f32_bf8_sdwa v4, v1 src0_sel:BYTE_2", {0x7F0000}, f(57344)},
            {"v_cvt_pk_f32_fp8 v[6:7], v1; v_mov_b32 v4, v7", {0x4000}, f(1)},
            // Ties go to the even neighbour.
            {"v_cvt_pk_fp8_f32 v4, v1, v2", {f(1.0625F), f(-1.1875F)}, 0xAAAA'C240},
            {"v_cvt_pk_fp8_f32 v4, v1, v2 op_sel:[0,0,1]", {f(250), f(-1e-9F)}, 0x0080'BBBB},
            {"v_cvt_pk_bf8_f32 v4, v1, v2", {f(0x1p-17F), kQuietNan}, 0xAAAA'8001},
            {"v_cvt_sr_fp8_f32 v4, v1, v2 op_sel:[0,0,0,1]", {f(1.03125F), 0xC000'0000}, 0xAA41'BBBB},
            {"v_cvt_sr_fp8_f32 v4, v1, v2 op_sel:[0,0,1,0]", {f(1.03125F), 0xB000'0000}, 0xAAAA'40BB},
        },
        kCdna3);
}

TEST(Architectures, Cdna3sMemoryAndMatrices) {
    check(
        {
            {"v_mov_b32 v6, v1; v_mov_b32 v7, 1; v_lshl_add_u64 v[6:7], v[6:7], 2, -1; v_mov_b32 v4, v7",
             {0x4000'0001},
             5},
            {"v_lshlrev_b32 v5, 2, v0; s_mov_b32 m0, 256; global_load_lds_dword v5, s[4:5] offset:8; "
             "ds_read_b32 v4, v5 offset:264",
             {},
             7,
             5},
            {"v_mov_b32 v5, 0; ds_write_b32 v5, v1; s_mov_b64 exec, 1; ds_pk_add_bf16 v5, v1; ds_read_b32 "
             "v4, v5",
             {0x3F80'4000},
             0x4000'4080},
            {"scratch_store_dword off, v0, off offset:8; scratch_load_dword v4, off, off offset:8", {}, 9, 9},
            // Each lane keeps a 1 at position 1 and a 2 at position 3 of its first four, where B has 4 and 3.
            {"v_mov_b32 v6, v1; v_mov_b32 v7, 0; v_mov_b32 v8, 0x44003c00; v_mov_b32 v9, 0x42003c00; "
             "v_mov_b64 v[10:11], 0;"
             "v_mov_b64 v[12:13], 0; v_mov_b64 v[14:15], 0; v_smfmac_f32_16x16x32_f16 v[12:15], v[6:7], "
             "v[8:11], v2 abid:1;"
             "v_mov_b32 v4, v13",
             {0x4000'3C00, 0x0D00},
             f(4 * (4 + 2 * 3)),
             21},
        },
        kCdna3);
}

TEST(Architectures, RdnaKeepsTheRestOfRegistersAndMasks) {
    for (const Gpu& gpu : {kRdna2, kRdna3}) {
        check(
            {
                {"v_add_f16 v4, v1, v2", {0x3C00, 0x3C00}, 0xAAAA'4000},
                {"v_add_nc_u16 v4, v1, v2 op_sel:[1,0,1]", {0x5'0000, 2}, 0x0007'BBBB},
                {"s_mov_b32 vcc_lo, 7; v_cmpx_gt_u32 3, v0; v_mov_b32 v4, exec_lo; v_add_nc_u32 v4, vcc_lo, "
                 "v4",
                 {},
                 14},
                {"s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 1; s_cbranch_vccz 1; v_mov_b32 v4, 0",
                 {},
                 kUntouched},
                {"v_add_co_u32 v4, null, v1, null", {9}, 9},
                {"s_mov_b32 m0, 2; v_movrels_b32 v4, v1", {1, 2, 3}, 3},
                {"s_mov_b32 m0, 3; v_movreld_b32 v1, v2", {1, 2}, 2},
                {"s_denorm_mode 0; v_add_f32 v4, v1, v1", {1}, 0},
            },
            gpu);
    }
}

TEST(Architectures, RdnasLanesExchangeValues) {
    check(
        {
            {"v_mov_b32 v4, v0 dpp8:[7,6,5,4,3,2,1,0]", {}, 14, 9},
            {"v_mov_b32 v4, v0 row_share:3", {}, 19, 30},
            {"v_mov_b32 v4, v0 row_xmask:5", {}, 22, 19},
            {"s_mov_b64 exec, 1; v_mov_b32 v4, v0 row_xmask:5", {}, kUntouched},
            {"s_mov_b64 exec, 1; v_mov_b32 v4, v0 row_xmask:5 fi:1", {}, 5},
            {"s_mov_b32 s8, 0x90; v_permlane16_b32 v4, v0, s8, s8", {}, 41, 33},
            {"s_mov_b32 s8, 0x90; v_permlanex16_b32 v4, v0, s8, s8", {}, 57, 33},
            {"v_permlane64_b32 v4, v0", {}, 2, 34},
            {"ds_bpermute_b32 v4, v1, v0", {4 * 3}, 35, 40},
        },
        kWideRdna3);
}

TEST(Architectures, Rdna3sArithmetic) {
    check(
        {
            {"v_dual_mov_b32 v4, v1 :: v_dual_mov_b32 v1, v4; v_sub_nc_u32 v4, v1, v4", {0xB}, 0xAAAA'BBB0},
            {"v_dual_mov_b32 v1, v2 :: v_dual_add_nc_u32 v4, v1, v3", {1, 20, 300}, 301},
            {"s_mov_b32 vcc_lo, 2; v_dual_mov_b32 v5, v3 :: v_dual_cndmask_b32 v4, v1, v2", {1, 2}, 2, 1},
            {"v_dot4_i32_iu8 v4, v1, v2, v3 neg_lo:[0,1,0]", {0xFF, 0xFE, 1}, static_cast<u32>(-509)},
            {"v_dot4_i32_iu8 v4, v1, v2, v3", {0xFF, 0xFE}, 255 * 254},
            {"v_dot2_f32_bf16 v4, v1, v2, v3", {0x4000'3F80, 0x4040'4040, f(1)}, f(10)},
            {"v_minmax_i32 v4, v1, v2, v3", {5, 9, 7}, 7},
            {"v_mov_b32 v5, 0; ds_store_b32 v5, v1; ds_cmpstore_b32 v5, v2, v1; ds_load_b32 v4, v5",
             {1, 2},
             2},
            {"global_load_addtid_b32 v4, s[4:5] offset:4", {}, 7, 6},
            {"v_mov_b32 v8, v1; v_mov_b32 v9, v1; v_mov_b32 v10, v2; v_mov_b32 v11, v2;"
             "v_wmma_i32_16x16x16_iu4 v[16:23], v[8:9], v[10:11], 1 neg_lo:[1,0,0]; v_mov_b32 v4, v19",
             {0xF, 0xF},
             static_cast<u32>(-29),
             20},
        },
        kRdna3);
}

}  // namespace
}  // namespace lanescope::test
