// Data-parallel primitives: modifiers that feed each lane with another lane's first source.

#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {
namespace {

constexpr int kNone = -1;
constexpr int kRowLanes = 16;
constexpr int kWaveLanes = kMaxLanes;

int inRowOf(int lane, int position) {
    return position >= 0 && position < kRowLanes ? lane - lane % kRowLanes + position : kNone;
}

int broadcastSource(int lane, int from) {
    if (from == 15) return lane >= kRowLanes ? inRowOf(lane, 0) - 1 : kNone;
    return lane > from ? from : kNone;
}

struct Pattern {
    const char* modifier;
    int (*source)(int lane, int value);
};

constexpr std::array kPatterns{
    Pattern{"quad_perm", [](int lane, int order) { return lane - lane % 4 + (order >> (lane % 4 * 2) & 3); }},
    Pattern{"row_shl", [](int lane, int n) { return inRowOf(lane, lane % kRowLanes + n); }},
    Pattern{"row_shr", [](int lane, int n) { return inRowOf(lane, lane % kRowLanes - n); }},
    Pattern{"row_ror", [](int lane, int n) { return inRowOf(lane, (lane + kRowLanes - n) % kRowLanes); }},
    Pattern{"wave_shl", [](int lane, int) { return lane + 1; }},
    Pattern{"wave_shr", [](int lane, int) { return lane - 1; }},
    Pattern{"wave_rol", [](int lane, int) { return (lane + 1) % kWaveLanes; }},
    Pattern{"wave_ror", [](int lane, int) { return (lane + kWaveLanes - 1) % kWaveLanes; }},
    Pattern{"row_mirror", [](int lane, int) { return lane ^ 15; }},
    Pattern{"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    Pattern{"row_bcast", broadcastSource},
    Pattern{"row_newbcast", inRowOf},
    Pattern{"row_share", inRowOf},
    Pattern{"row_xmask", [](int lane, int mask) { return lane ^ mask; }},
    Pattern{"dpp8", [](int lane, int order) { return lane - lane % 8 + (order >> (lane % 8 * 3) & 7); }},
};

}  // namespace

std::shared_ptr<const LanePermutation> bindPermutation(Binder& binder) {
    for (const Pattern& pattern : kPatterns) {
        const auto value = binder.modifier(pattern.modifier);
        if (!value) continue;
        const i64 rows = binder.modifier("row_mask").value_or(0xF);
        const i64 banks = binder.modifier("bank_mask").value_or(0xF);
        LanePermutation permutation{.zeroFill = binder.modifier("bound_ctrl") || binder.modifier("dpp8"),
                                    .readsInactive = binder.flag("fi")};
        for (int lane = 0; lane < kWaveLanes; ++lane) {
            permutation.enabled |=
                static_cast<LaneMask>(rows >> (lane / kRowLanes) & banks >> (lane / 4 % 4) & 1) << lane;
            const int source = pattern.source(lane, static_cast<int>(*value));
            if (source < 0 || source >= kWaveLanes) continue;
            permutation.source[lane] = static_cast<u8>(source);
            permutation.hasSource |= LaneMask{1} << lane;
        }
        return std::make_shared<const LanePermutation>(permutation);
    }
    return nullptr;
}

}  // namespace lanescope::interpreter
