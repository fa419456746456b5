#include "core/arguments/arguments.h"

#include <fmt/core.h>

#include <sstream>

#include "tests/e2e/lanes/recording_test.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Source = LaunchArguments::Source;

enum LaunchNumber { Scalars, Pointers, Structs, Generic, Plain };

class Arguments : public RecordingTest {
protected:
    void recordKinds(const std::string& build) {
        m_trace = record("arguments_" + build, "", "--timing=off");
        std::istringstream(m_recording.out) >> std::hex >> m_first >> m_second;
    }

    LaunchArguments read(LaunchNumber number) const {
        return ArgumentReader(*m_trace).read(m_trace->launch(number));
    }

    /// The text of a pointer into the program's second allocation.
    std::string second(int offset) const {
        return fmt::format("{:#x} (device allocation 2 + {}, of 4.00 KiB)", m_second + offset, offset);
    }

    std::shared_ptr<const Trace> m_trace;
    std::uint64_t m_first = 0;
    std::uint64_t m_second = 0;
};
INSTANTIATE_FOR_HIP_RUNTIMES(Arguments);

std::vector<std::string> lines(const std::vector<ArgumentValue>& values) {
    std::vector<std::string> result;
    result.reserve(values.size());
    for (const ArgumentValue& value : values) {
        result.push_back(
            fmt::format("{} {}= {}", value.type, value.name.empty() ? "" : value.name + ' ', value.text));
    }
    return result;
}

TEST_P(Arguments, HaveNamesTypesAndFieldsWithDwarf) {
    recordKinds("described");
    EXPECT_EQ(read(Scalars).source, Source::DebugInfo);
    EXPECT_THAT(lines(read(Scalars).values),
                ElementsAre("bool flag = true", "char letter = 97 'a'", "unsigned char byte = 200",
                            "short small = -300", "int count = -70000", "unsigned int mask = 4000000000",
                            "long long big = -9223372036854775808", "std::size_t size = 18446744073709551615",
                            "float ratio = 0.1", "double infinite = -inf", "__half half = 1.5"));
    EXPECT_THAT(lines(read(Pointers).values),
                ElementsAre("float* start = " + second(0), "const float* middle = " + second(64),
                            "float* end = " + second(4096), "void* null = 0x0 (null)",
                            "int** wild = 0x1 (in no known allocation)"));

    const auto structs = read(Structs).values;
    EXPECT_THAT(lines(structs),
                ElementsAre(HasSubstr("shapes::Box box = {id = 7, "), "shapes::Empty = {}",
                            "shapes::Mode mode = Fast (2)", "float4 color = {x = 1, y = 2, z = 3, w = 4}",
                            "dim3 extent = {x = 8, y = 9, z = 10}"));
    EXPECT_THAT(lines(structs.at(0).children),
                ElementsAre("int id = 7", "float[3] size = {1.5, 0, -3}", "shapes::Mode mode = Slow (-1)",
                            "unsigned int low = 5", "int high = -4", "const float* data = " + second(16),
                            "unsigned int bits = 1065353216", "float real = 1",
                            "short[2][2] table = {{0, 0}, {9, 0}}"));
    EXPECT_THAT(lines(read(Generic).values),
                ElementsAre("float first = 2.5", "const float* in = " + second(0),
                            "shapes::Pack<float, 2> pack = {items = {1, 2}}", "short rest = -2",
                            fmt::format("char* rest = {:#x} (device allocation 1 + 0, of 16 B)", m_first),
                            "double rest = 0.25"));
    EXPECT_EQ(lines(read(Plain).values).at(1), "float ratio = 2.5");
}

TEST_P(Arguments, HaveTypesFromTheMangledNameWithoutDwarf) {
    recordKinds("bare");
    EXPECT_EQ(read(Scalars).source, Source::MangledName);
    EXPECT_THAT(read(Scalars).note, HasSubstr("-g"));
    EXPECT_THAT(
        lines(read(Scalars).values),
        ElementsAre("bool = true", "char = 97 'a'", "unsigned char = 200", "short = -300", "int = -70000",
                    "unsigned int = 4000000000", "long long = -9223372036854775808",
                    "unsigned long = 18446744073709551615", "float = 0.1", "double = -inf", "__half = 1.5"));
    EXPECT_EQ(lines(read(Pointers).values).at(1), "const float* = " + second(64));
    EXPECT_THAT(lines(read(Structs).values.at(0).children), testing::Contains(" +24 = " + second(16)));

    // An extern "C" name says nothing.
    EXPECT_EQ(read(Plain).source, Source::Metadata);
    EXPECT_THAT(lines(read(Plain).values),
                ElementsAre(" = 0x000003e8 (as integer 1000)", " = 0x40200000 (as float 2.5)",
                            " = " + second(0), HasSubstr("+0 = 0x00000007")));
}

}  // namespace
}  // namespace lanescope::test
