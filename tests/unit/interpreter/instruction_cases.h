#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/interpreter/numbers.h"
#include "tests/unit/interpreter/snippet.h"

namespace lanescope::test {

using interpreter::StopReason;
using interpreter::u32;

/// Code that leaves its result in v4, which starts as 0xAAAABBBB. v1, v2 and v3 hold the inputs.
struct Case {
    const char* code;
    std::array<u32, 3> inputs;
    u32 expected;
    unsigned lane = 0;
};

inline void check(std::initializer_list<Case> cases, const Gpu& gpu = {}) {
    std::string source;
    for (const auto& [code, inputs, expected, lane] : cases) {
        source += fmt::format(
            "s_mov_b64 exec, -1; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 10), 0x3f0; v_mov_b32 v1, {};"
            "v_mov_b32 v2, {}; v_mov_b32 v3, {}; v_mov_b32 v4, 0xaaaabbbb; {}; s_sleep 0;",
            inputs[0], inputs[1], inputs[2], code);
    }
    Snippet snippet(source, gpu);
    for (const Case& each : cases) {
        ASSERT_EQ(snippet.run(), StopReason::Yielded) << each.code << ": " << snippet.fault()->description;
        EXPECT_EQ(fmt::format("{:#x}", snippet.wave().vgpr(4, each.lane)),
                  fmt::format("{:#x}", each.expected))
            << each.code;
    }
}

constexpr u32 f(float value) {
    return std::bit_cast<u32>(value);
}

inline constexpr u32 kUntouched = 0xAAAA'BBBB;
inline constexpr u32 kQuietNan = 0x7FC0'0000;

}  // namespace lanescope::test
