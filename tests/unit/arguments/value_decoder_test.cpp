#include "core/arguments/value_decoder.h"

#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "core/debuginfo/known_types.h"

namespace lanescope {
namespace {

using namespace debuginfo;
using Scalar = ArgumentValue::Scalar;

const std::vector<Allocation> kAllocations{
    {.address = 0x7f00'0000'1000, .size = 4096, .kind = MemoryKind::Device, .ordinal = 1},
    {.address = 0x7f00'0000'2000, .size = 64, .kind = MemoryKind::Host, .ordinal = 2},
    {.address = 0x7f00'0000'9000, .size = 16, .kind = MemoryKind::Global, .name = "table"}};

template <class T>
ArgumentValue decode(const Type& type, const T& value) {
    return ValueDecoder(std::as_bytes(std::span(&value, 1)), kAllocations).decode(type, 0, sizeof value);
}

TEST(ValueDecoder, KeepsEveryBitOfANumber) {
    EXPECT_EQ(decode(*findKnownType("short"), std::int16_t{-300}).scalar, Scalar(std::int64_t{-300}));
    EXPECT_EQ(decode(*findKnownType("unsigned long"), ~std::uint64_t{0}).scalar, Scalar(~std::uint64_t{0}));
    EXPECT_EQ(decode(*findKnownType("float"), 0.1F).scalar, Scalar(0.1));
    EXPECT_EQ(decode(*findKnownType("__half"), std::uint16_t{0xBE00}).scalar, Scalar(-1.5));
    EXPECT_EQ(decode(*findKnownType("float"), std::numeric_limits<float>::quiet_NaN()).scalar, Scalar("nan"));
}

TEST(ValueDecoder, FindsTheAllocationOfAPointer) {
    const auto text = [](std::uint64_t pointer) {
        return decode(*makeType(Type::Kind::Pointer, "int*", 8), pointer).text;
    };
    EXPECT_EQ(text(0x7f00'0000'1040), "0x7f0000001040 (device allocation 1 + 64, of 4.00 KiB)");
    // It also ends the allocation before.
    EXPECT_EQ(text(0x7f00'0000'2000), "0x7f0000002000 (host allocation 2 + 0, of 64 B)");
    EXPECT_EQ(text(0x7f00'0000'2040), "0x7f0000002040 (host allocation 2 + 64, of 64 B)");
    EXPECT_EQ(text(0x7f00'0000'9004), "0x7f0000009004 (global 'table' + 4, of 16 B)");
    EXPECT_EQ(text(0x7f00'0000'2041), "0x7f0000002041 (in no known allocation)");
    EXPECT_EQ(text(0), "0x0 (null)");
}

TEST(ValueDecoder, ReadsMembersAndBitFields) {
    const TypePtr integer = findKnownType("int");
    const Type type{.kind = Type::Kind::Struct,
                    .size = 12,
                    .members = {{"pair", makeArray("int[2]", integer, 2), 0},
                                {"low", findKnownType("unsigned int"), 64, 3},
                                {"high", integer, 67, 5}}};
    EXPECT_EQ(decode(type, std::array{1, -2, 0b11100'101}).text, "{pair = {1, -2}, low = 5, high = -4}");
}

TEST(ValueDecoder, FindsPointersInAStructOfUnknownLayout) {
    const ArgumentValue value =
        decode(*makeType(Type::Kind::Opaque, "View", 0), std::array<std::uint64_t, 2>{7, 0x7f00'0000'1010});
    ASSERT_EQ(value.children.size(), 3);
    EXPECT_EQ(value.children[0].scalar, Scalar(std::uint64_t{7}));
    EXPECT_EQ(value.children[2].name, "+8");
    EXPECT_EQ(value.children[2].target->offset, 16);
}

TEST(ValueDecoder, ShowsBitsWhereATypeDoesNotFit) {
    const ArgumentValue value = decode(*findKnownType("double"), 2.5F);
    EXPECT_EQ(value.kind, ArgumentValue::Kind::Raw);
    EXPECT_EQ(value.text, "0x40200000 (as float 2.5)");

    const TypePtr integer = findKnownType("int");
    const Type damaged{
        .kind = Type::Kind::Struct,
        .size = 4,
        .members = {{"inside", integer, 0}, {"outside", integer, 4096}, {"wide", integer, 8, 60}}};
    EXPECT_EQ(decode(damaged, 9).text, "{inside = 9}");
}

std::size_t countValues(const ArgumentValue& value) {
    std::size_t count = 1;
    for (const ArgumentValue& child : value.children) count += countValues(child);
    return count;
}

TEST(ValueDecoder, BoundsUnionsWithinUnions) {
    TypePtr type = findKnownType("int");
    for (int depth = 0; depth < 60; ++depth) {
        type = std::make_shared<const Type>(
            Type{.kind = Type::Kind::Union, .size = 4, .members = {{"a", type}, {"b", type}}});
    }
    EXPECT_LE(countValues(decode(*type, 1)), 200'000);
}

}  // namespace
}  // namespace lanescope
