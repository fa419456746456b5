// The locations that AMD's own compiler writes, which none of the compilers here does. They are built by
// hand, after LLVM's "DWARF Extensions For Heterogeneous Debugging".

#include <gtest/gtest.h>

#include "core/lanes/dwarf_location.h"

namespace lanescope::lanes {
namespace {

using namespace expression;

constexpr std::uint8_t kRegister = 0x90, kPiece = 0x93, kReadSized = 0x94, kTimes = 0x1e, kPlus = 0x22,
                       kShiftRight = 0x25;

/// Lane 5. Each register holds 1000 times its number, plus the lane.
class Frame final : public FrameState {
public:
    std::uint32_t lane() const override { return 5; }
    bool isActive() const override { return active; }
    std::optional<std::uint32_t> readRegister(std::uint64_t number, std::uint32_t lane) const override {
        return number * 1000 + (number >= kFirstVgpr ? lane : 0);
    }
    std::optional<std::uint64_t> stackAddress(std::uint64_t number) const override {
        return number == 65 ? std::optional(kPrivateWindow) : std::nullopt;
    }
    std::uint64_t loadAddress() const override { return 1ULL << 40; }
    std::uint64_t staticLdsSize() const override { return 64; }
    bool read(std::uint64_t, std::span<std::byte>) const override { return false; }

    bool active = true;
};

Value locate(const char* type, LocationProgram program, const Frame& frame = {}) {
    return readVariable({"x", basicType(type), std::move(program)}, {}, frame);
}

TEST(Location, FollowsAmdsExtensions) {
    EXPECT_EQ(locate("int", {{kRegister, 65},
                             {kReadSized, 4},
                             {kConstant, 6},
                             {kShiftRight},
                             {kConstant, 8},
                             {kPlus},
                             {kConstant, 5},
                             {kFormSpaceAddress}})
                  .address,
              kPrivateWindow + 65000 / 64 + 8);
    EXPECT_EQ(
        locate("int", {{kConstant, 16}, {kConstant, 3}, {kFormSpaceAddress}, {kOffsetConstant, 4}}).address,
        kLocalWindow + 20);
    const LocationProgram pair{{kRegister, 2560}, {kPushLane}, {kConstant, 4},    {kTimes},
                               {kOffset},         {kPiece, 4}, {kRegister, 2561}, {kPushLane},
                               {kConstant, 4},    {kTimes},    {kOffset},         {kPiece, 4},
                               {kPieceEnd}};
    EXPECT_EQ(integerOf(locate("long", pair)), 2'561'005ULL << 32 | 2'560'005);
    Frame inactive;
    inactive.active = false;
    EXPECT_STREQ(whyUnknown(locate("long", pair, inactive)), "lane inactive");
}

TEST(Location, RefusesAStackWithoutEnd) {
    constexpr std::uint8_t kDuplicate = 0x12;
    LocationProgram copies(1000, {kDuplicate});
    copies[0] = {kPiece, 1 << 16};
    EXPECT_STREQ(whyUnknown(locate("int", copies)), "location not understood");
}

TEST(Location, GuessesNothing) {
    EXPECT_STREQ(whyUnknown(locate("long", {{kRegister, 2560}})), "optimized out");
    EXPECT_STREQ(whyUnknown(locate("bool", {{kRegister, 40}})), "optimized out");
    EXPECT_STREQ(whyUnknown(locate("int", {{kUnreadable}})), "location not understood");
    EXPECT_STREQ(whyUnknown(locate("int", {{0x03, 0}, {kConstant, 2}, {0x16}, {0x18}})),
                 "LDS address not recorded");
}

}  // namespace
}  // namespace lanescope::lanes
