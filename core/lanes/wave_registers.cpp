#include "core/lanes/wave_registers.h"

#include <algorithm>

namespace lanescope::lanes {

std::vector<Register> registersOf(const interpreter::Wave& wave, std::uint32_t scalarsUsed) {
    using Kind = Register::Kind;
    std::vector<Register> registers{
        {"pc", Kind::Special, 64, {wave.pc}},
        {"exec", Kind::Special, wave.size, {wave.exec()}},
        {"vcc", Kind::Special, wave.size, {wave.vcc()}},
        {"scc", Kind::Special, 32, {wave.scc ? 1U : 0U}},
        {"m0", Kind::Special, 32, {wave.m0()}},
        {"mode", Kind::Special, 32, {wave.mode}},
        {"flat_scratch", Kind::Special, 64, {wave.scalarPair(isa::kFlatScratch)}},
    };

    // Hardware allocates them in blocks.
    constexpr std::uint32_t kBlock = 16;
    const std::uint32_t scalars =
        std::min((std::max(scalarsUsed, 1U) - 1) / kBlock * kBlock + kBlock, isa::kSgprCount);
    for (std::uint32_t number = 0; number < scalars; ++number) {
        registers.push_back({'s' + std::to_string(number), Kind::Scalar, 32, {wave.sgpr(number)}});
    }

    const auto addVectors = [&](char letter, std::uint32_t count, auto read) {
        for (std::uint32_t number = 0; number < count; ++number) {
            Register& added = registers.emplace_back(Register{letter + std::to_string(number), Kind::Vector});
            for (std::uint32_t lane = 0; lane < wave.size; ++lane)
                added.values.push_back((wave.*read)(number, lane));
        }
    };
    addVectors('v', wave.vgprCount, &interpreter::Wave::vgpr);
    addVectors('a', wave.agprCount, &interpreter::Wave::agpr);
    return registers;
}

}  // namespace lanescope::lanes
