#include "core/lanes/wave_registers.h"

#include <algorithm>

#include "core/base/parse_number.h"

namespace lanescope::lanes {
namespace {

using interpreter::Wave;
using Kind = Register::Kind;

std::vector<Register> specialRegisters(const Wave& wave, isa::Target target) {
    return {{"pc", Kind::Special, 64, {wave.pc}},
            {"exec", Kind::Special, wave.size, {wave.exec()}},
            {"vcc", Kind::Special, wave.size, {wave.vcc()}},
            {"scc", Kind::Special, 32, {wave.scc ? 1U : 0U}},
            {"m0", Kind::Special, 32, {wave.m0()}},
            {"mode", Kind::Special, 32, {wave.mode}},
            {"flat_scratch", Kind::Special, 64, {wave.scalarPair(interpreter::flatScratchOf(target))}}};
}

/// 0 for another letter than s, v and a.
std::uint32_t countOf(char letter, const Wave& wave, isa::Target target) {
    if (letter == 's') return target.isRdna() ? isa::kSgprCount : isa::kFlatScratch;
    return letter == 'v' ? wave.vgprCount : letter == 'a' ? wave.agprCount : 0;
}

Register numbered(char letter, std::uint32_t number, const Wave& wave) {
    if (letter == 's') return {letter + std::to_string(number), Kind::Scalar, 32, {wave.sgpr(number)}};
    Register vector{letter + std::to_string(number), Kind::Vector};
    for (std::uint32_t lane = 0; lane < wave.size; ++lane)
        vector.values.push_back(letter == 'v' ? wave.vgpr(number, lane) : wave.agpr(number, lane));
    return vector;
}

}  // namespace

std::vector<Register> registersOf(const Wave& wave, isa::Target target, std::uint32_t scalarsUsed) {
    // Hardware allocates them in blocks.
    constexpr std::uint32_t kBlock = 16;
    const std::uint32_t scalars = (std::max(scalarsUsed, 1U) - 1) / kBlock * kBlock + kBlock;
    std::vector<Register> registers = specialRegisters(wave, target);
    for (const char letter : {'s', 'v', 'a'}) {
        const std::uint32_t count =
            std::min(countOf(letter, wave, target), letter == 's' ? scalars : UINT32_MAX);
        for (std::uint32_t number = 0; number < count; ++number)
            registers.push_back(numbered(letter, number, wave));
    }
    return registers;
}

std::optional<Register> findRegister(const Wave& wave, isa::Target target, std::string_view name) {
    const auto number = name.empty() ? std::nullopt : parseNumber<std::uint32_t>(name.substr(1));
    if (number && *number < countOf(name[0], wave, target)) return numbered(name[0], *number, wave);
    for (Register& special : specialRegisters(wave, target)) {
        if (special.name == name) return std::move(special);
    }
    return std::nullopt;
}

expression::Value registerValue(const Register& it) {
    using namespace expression;
    if (it.name == "pc") return valueOf(codeAddressType(), it.values[0]);
    if (it.kind != Kind::Vector)
        return valueOf(basicType(it.kind == Kind::Scalar ? "int"
                                 : it.bits == 64         ? "unsigned long"
                                                         : "unsigned int"),
                       it.values[0]);
    const std::vector<std::uint32_t> words(it.values.begin(), it.values.end());
    const ByteView bytes = std::as_bytes(std::span(words));
    return {.type = arrayOf(basicType("int"), words.size()),
            .bytes = {bytes.begin(), bytes.end()},
            .isVector = true};
}

}  // namespace lanescope::lanes
