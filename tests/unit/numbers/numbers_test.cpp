#include <gmock/gmock.h>

#include <cmath>

#include "core/base/error.h"
#include "core/numbers/non_finite.h"

namespace lanescope {
namespace {

TEST(Scalars, TheSmallFloatsHaveTheirPublishedLimits) {
    struct Limits {
        Scalar scalar;
        double largest;
        double smallest;
        int nans;
        int infinities;
    };
    for (const Limits& wanted : {Limits{Scalar::Fp8E4M3, 448, 0x1p-9, 2, 0},
                                 {Scalar::Fp8E5M2, 57344, 0x1p-16, 6, 2},
                                 {Scalar::Fp8E4M3Fnuz, 240, 0x1p-10, 1, 0},
                                 {Scalar::Fp8E5M2Fnuz, 57344, 0x1p-17, 1, 0},
                                 {Scalar::Half, 65504, 0x1p-24, 2046, 2},
                                 {Scalar::BFloat16, 0x1.fep127, 0x1p-133, 254, 2}}) {
        SCOPED_TRACE(toText(wanted.scalar));
        double largest = 0;
        int nans = 0;
        int infinities = 0;
        for (std::uint64_t bits = 0; bits < 1U << (8 * sizeOf(wanted.scalar)); ++bits) {
            const double value = toDouble(wanted.scalar, bits);
            nans += std::isnan(value) && finitenessOf(wanted.scalar, bits) == Finiteness::NaN ? 1 : 0;
            infinities +=
                std::isinf(value) && finitenessOf(wanted.scalar, bits) == Finiteness::Infinite ? 1 : 0;
            if (std::isfinite(value)) largest = std::max(largest, value);
        }
        EXPECT_EQ(largest, wanted.largest);
        EXPECT_EQ(toDouble(wanted.scalar, 1), wanted.smallest);
        EXPECT_EQ(nans, wanted.nans);
        EXPECT_EQ(infinities, wanted.infinities);
    }
}

TEST(Scalars, AreWrittenExactlyAndShortly) {
    EXPECT_EQ(formatScalar(Scalar::UInt64, UINT64_MAX), "18446744073709551615");
    EXPECT_EQ(formatScalar(Scalar::Int8, 0x80), "-128");
    EXPECT_EQ(formatScalar(Scalar::Float, 0x3dcccccd), "0.1");
    EXPECT_EQ(formatScalar(Scalar::Half, 0xfc00), "-inf");
}

TEST(ElementTypes, AreLaidOutAsInC) {
    const ElementType type = ElementType::parse("{char tag; double weight; half2 uv}");
    EXPECT_EQ(type.size, 24);
    EXPECT_EQ(type.componentAt(3), nullptr);
    EXPECT_EQ(type.componentAt(18)->name, ".uv.y");
    EXPECT_EQ(ElementType::parse("torch.bfloat16").uniformScalar(), Scalar::BFloat16);
    for (const char* text : {"", "flaot", "float[0]", "{float", "float[99999999999]", "{}"})
        EXPECT_THROW(ElementType::parse(text), Error) << text;
}

/// The first region is an input, and the second an output.
std::optional<NonFiniteWrite> judge(const char* type, std::vector<float> input, std::vector<float> before,
                                    std::vector<float> after, float argument = 1) {
    std::vector<TypedRange> ranges{{0, 0, 0, input.size() * 4, ElementType::parse(type)},
                                   {1, 0, 0, after.size() * 4, ElementType::parse(type)}};
    const auto bytes = [](const std::vector<float>& values) { return std::as_bytes(std::span(values)); };
    return findNonFiniteWrite(
        ranges, bytes({argument}), [&](const TypedRange& range, bool, const PieceVisitor& visit) {
            range.region == 0 ? visit(0, bytes(input), bytes(input)) : visit(0, bytes(before), bytes(after));
        });
}

TEST(NonFinite, OnlyWhatWasNotGivenCounts) {
    const NonFiniteWrite fresh = judge("float", {1, 2}, {0, 0, 0}, {1, NAN, NAN}).value();
    EXPECT_EQ(std::tuple(fresh.range, fresh.offset, fresh.count, fresh.wasGiven), std::tuple(1, 4, 2, false));
    EXPECT_TRUE(judge("float", {NAN}, {0}, {NAN}).value().wasGiven);
    EXPECT_TRUE(judge("float", {1}, {0}, {-INFINITY}, -INFINITY).value().wasGiven);
    EXPECT_FALSE(judge("float", {INFINITY}, {0}, {NAN}).value().wasGiven);
    EXPECT_FALSE(judge("float", {1}, {NAN, 0}, {NAN, 2}));
    EXPECT_FALSE(judge("int", {1}, {0}, {NAN}));
}

}  // namespace
}  // namespace lanescope
