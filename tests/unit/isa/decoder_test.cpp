#include "core/isa/decoder.h"

#include <gmock/gmock.h>

#include <bit>

#include "core/base/error.h"
#include "core/isa/assembly_parser.h"

namespace lanescope::isa {
namespace {

using Kind = Operand::Kind;
using testing::ElementsAre;
using testing::FieldsAre;

Instruction decode(std::initializer_list<std::uint32_t> words) {
    return Decoder("gfx90a").decode(std::as_bytes(std::span(words)));
}

TEST(Decoder, GivesTheMnemonicOperandsAndModifiers) {
    const Instruction load = decode({0xDC55'9FF8, 0x0206'0001});
    EXPECT_EQ(load.text, "global_load_dwordx2 v[2:3], v1, s[6:7] offset:-8 glc");
    EXPECT_EQ(load.mnemonic, "global_load_dwordx2");
    EXPECT_EQ(load.size, 8);
    ASSERT_EQ(load.operands.size(), 3);
    EXPECT_EQ(load.operands[0].kind, Kind::Vector);
    EXPECT_EQ(load.operands[0].count, 2);
    EXPECT_EQ(load.operands[2].kind, Kind::Scalar);
    EXPECT_EQ(load.operands[2].index, 6);
    EXPECT_THAT(load.modifiers, ElementsAre(FieldsAre("offset", -8), FieldsAre("glc", 1)));
}

TEST(Decoder, RestoresConstantsThatArePrintedAsProse) {
    const Instruction read = decode({0xB880'0901});
    EXPECT_EQ(read.text, "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)");
    EXPECT_EQ(read.operands.at(1).value, 0x0901);
}

TEST(Decoder, WhatIsNoInstructionTakesOneWord) {
    for (const Instruction& each : {decode({0xFFFF'FFFF, 0}), decode({0xDC55'9FF8}), decode({})}) {
        EXPECT_FALSE(each.valid);
        EXPECT_EQ(each.size, 4);
        EXPECT_THAT(each.text, testing::StartsWith(".long 0x"));
    }
}

TEST(Decoder, RefusesProcessorsThatLlvmCannotDisassemble) {
    for (const char* name : {"gfx9999", "gfx700", "sm_80", ""}) EXPECT_THROW(Decoder{name}, Error) << name;
}

TEST(AssemblyParser, ReadsModifiedSourcesAndConstants) {
    const Instruction fma = parseAssembly("v_fma_f32_e64 a3, -|vcc_hi|, -0.5, 0x20 op_sel:[0,1,1] mul:2");
    ASSERT_TRUE(fma.valid);
    EXPECT_EQ(fma.mnemonic, "v_fma_f32");
    EXPECT_EQ(fma.operands[0].index, kFirstAgpr + 3);
    EXPECT_EQ(fma.operands[1].index, kVcc + 1);
    EXPECT_TRUE(fma.operands[1].negate && fma.operands[1].absolute);
    EXPECT_EQ(std::bit_cast<double>(fma.operands[2].value), -0.5);
    EXPECT_TRUE(fma.operands[3].literal);
    EXPECT_THAT(fma.modifiers, ElementsAre(FieldsAre("op_sel", 6), FieldsAre("mul", 2)));
}

TEST(AssemblyParser, TextThatIsNotUnderstoodIsNotValid) {
    for (const char* text :
         {"v_mov_b32 v[255:256], 0", "v_mov_b32 v0, /*invalid*/", "s_load_dword s0 offset:x"})
        EXPECT_FALSE(parseAssembly(text).valid) << text;
}

}  // namespace
}  // namespace lanescope::isa
