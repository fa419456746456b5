// Values and types that are too large, or too odd, for a kernel of the tests.

#include <gmock/gmock.h>

#include "core/expression/formatter.h"

namespace lanescope::expression {
namespace {

class Nowhere final : public Environment {
public:
    std::optional<Value> find(const std::string&) const override { return std::nullopt; }
    TypePtr findType(const std::string&) const override { return nullptr; }
    TypePtr pointeeOf(const Type&) const override { return nullptr; }
    bool read(std::uint64_t, std::span<std::byte>) const override { return false; }
    std::string nameOfCode(std::uint64_t) const override { return {}; }
};

TypePtr structOf(std::vector<Type::Member> members) {
    return std::make_shared<const Type>(
        Type{.kind = Type::Kind::Struct, .size = 8, .members = std::move(members)});
}

TEST(Value, FindsAMemberHoweverManyBasesComeFirst) {
    TypePtr bases = structOf({});
    for (int level = 0; level < 60; ++level) bases = structOf({{"", bases}, {"", bases}});
    const TypePtr type = structOf({{"", bases}, {"", structOf({{"count", basicType("int"), 32}})}});
    EXPECT_FALSE(hasMember(*type, "absent"));
    EXPECT_EQ(integerOf(findMember(valueOf(type, 7ULL << 32), "count", Nowhere()).value()), 7);
}

TEST(Value, ShowsALongRunThatIsJustTooShortToFold) {
    constexpr std::uint64_t kCount = 200'000;
    const std::string text = formatValue(valueOf(arrayOf(basicType("int"), kCount), 1),
                                         {.repeats = kCount - 1, .elements = kCount}, Nowhere());
    EXPECT_EQ(text.size(), 3 * kCount);
    EXPECT_THAT(text, testing::StartsWith("{1, 0, 0, "));
}

}  // namespace
}  // namespace lanescope::expression
