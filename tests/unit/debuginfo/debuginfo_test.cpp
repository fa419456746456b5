#include <random>
#include <utility>

#include "core/debuginfo/debug_info.h"
#include "core/debuginfo/mangled_types.h"
#include "core/debuginfo/names.h"
#include "tests/unit/codeobject/sample.h"

namespace lanescope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Sample {
    explicit Sample(Bytes code) : bytes(std::move(code)) {}

    Bytes bytes;
    ElfFile elf{bytes};
    DebugInfo info{elf};
    std::uint64_t scale = elf.findSymbol(kScaleKernel)->address;
};

std::vector<std::string> typeNames(const std::vector<Parameter>& parameters) {
    std::vector<std::string> names;
    names.reserve(parameters.size());
    for (const Parameter& parameter : parameters) names.push_back(parameter.type->name);
    return names;
}

TEST(Names, AreDemangledAndShortened) {
    const std::string name = "_ZN4blas5scaleIfEEvPT_i";
    EXPECT_EQ(demangle(name), "void blas::scale<float>(float*, int)");
    EXPECT_EQ(functionName(name), "blas::scale<float>");
    EXPECT_EQ(functionName(demangle(name)), "blas::scale<float>");
    EXPECT_EQ(shortKernelName(name), "scale<float>");
    EXPECT_EQ(shortKernelName("void a::k<" + std::string(90, 'x') + ">(int)"),
              "k<" + std::string(69, 'x') + "…>");
}

TEST(Names, ALambdaKeepsTheFunctionThatItIsIn) {
    for (const char* name :
         {"void at::each<4, at::copy(at::Iter&)::{lambda()#3}::operator()() "
          "const::{lambda(c10::Half)#1}>(int)",
          "void at::each<4, at::copy(at::Iter&)::[lambda() (instance 3)]::operator()() "
          "const::[lambda(c10::Half) (instance 1)]>(int)",
          "void at::each<4, at::copy(at::Iter&)::'lambda1'()::operator()() const::'lambda'(c10::Half)>(int)"})
        EXPECT_EQ(shortKernelName(name), "each<4, copy::λ>");
    EXPECT_EQ(shortKernelName("std::enable_if<(8)>(0), void>::type vllm::norm<float, 8>(float*)"),
              "norm<float, 8>");
}

TEST(Names, ThatAreNotMangledStayAsTheyAre) {
    for (const std::string name : {"", "plain", "_Z", "_Z999x", "Memcpy HtoD (Pageable -> Device)"}) {
        EXPECT_EQ(demangle(name), name);
        EXPECT_EQ(functionName(name), name);
    }
    const std::string bottomless = "_Z1f" + std::string(1'000'000, 'P') + 'i';
    EXPECT_EQ(demangle(bottomless), bottomless);
}

TEST(Names, MatchWhatAUserWouldType) {
    const std::string name = "_ZN4blas5scaleIfEEvPT_i";
    for (const char* query : {"scale", "blas::scale", "scale<float>", "scale<float>(float *, int)"}) {
        EXPECT_TRUE(namesFunction(query, name)) << query;
    }
    for (const char* query : {"cale", "las::scale", "scale<int>", "blas"}) {
        EXPECT_FALSE(namesFunction(query, name)) << query;
    }
}

TEST(MangledTypes, ResolveTemplatesAndPacks) {
    EXPECT_THAT(typeNames(*parametersFromMangledName("_Z5saxpyifPKfPf")),
                ElementsAre("int", "float", "const float*", "float*"));
    EXPECT_THAT(typeNames(*parametersFromMangledName("_Z1kIfJsPcEEvT_DpT0_")),
                ElementsAre("float", "short", "char*"));
    EXPECT_THAT(*parametersFromMangledName("_Z4nonev"), IsEmpty());
    EXPECT_FALSE(parametersFromMangledName("plain"));
}

TEST(MangledTypes, KnowHipVectorsButNotTheProgramsStructs) {
    const auto parameters = *parametersFromMangledName("_Z1k15HIP_vector_typeIfLj4EE4Span");
    EXPECT_THAT(typeNames(parameters), ElementsAre("float4", "Span"));
    EXPECT_EQ(parameters[0].type->members.size(), 4);
    EXPECT_EQ(parameters[1].type->kind, Type::Kind::Opaque);
}

TEST(MangledTypes, GiveUpOnPointersToAHugeType) {
    // Each substitution doubles the type.
    std::string type = "1aIiiE";
    for (const char number : std::string_view("0123456789A"))
        type.insert(0, "S_I").append({'S', number, '_', 'E'});
    type.replace(type.find("1a"), 2, "S_").replace(0, 2, "1a");
    ASSERT_GT(parametersFromMangledName("_Z1fP" + type).value().at(0).type->name.size(), 10'000);
    EXPECT_FALSE(parametersFromMangledName("_Z1f" + std::string(400, 'P') + type));
}

TEST(DebugInfo, GivesParametersWithTheirLayout) {
    const Sample sample(sampleCode("v5.co"));
    const auto parameters = sample.info.parameters(sample.scale).value();
    ASSERT_THAT(typeNames(parameters), ElementsAre("Span", "float", "char"));
    EXPECT_EQ(parameters[1].name, "factor");
    const Type& span = *parameters[0].type;
    EXPECT_EQ(span.size, 16);
    ASSERT_EQ(span.members.size(), 2);
    EXPECT_EQ(span.members[0].type->kind, Type::Kind::Pointer);
    EXPECT_EQ(span.members[1].name, "count");
    EXPECT_EQ(span.members[1].bitOffset, 64);
}

TEST(DebugInfo, SeesThroughInlining) {
    const Sample sample(sampleCode("v5.co"));
    const auto addresses = sample.info.addressesOfFunction("times");
    ASSERT_EQ(addresses.size(), 1);
    const auto frames = sample.info.framesAt(addresses[0]);
    ASSERT_EQ(frames.size(), 2);
    EXPECT_EQ(frames[0].function, "maths::times");
    EXPECT_EQ(frames[0].location->line, sampleLine("TIMES"));
    EXPECT_EQ(frames[1].function, "maths::scale");
    EXPECT_EQ(frames[1].location->line, sampleLine("CALL"));
    EXPECT_EQ(frames[1].location->file, sourcePath("tests/unit/codeobject/sample.hip"));
}

TEST(DebugInfo, MovesALineWithoutCodeToTheNext) {
    const Sample sample(sampleCode("v5.co"));
    const auto found = sample.info.addressesOfLine("codeobject/sample.hip", sampleLine("NO CODE")).value();
    EXPECT_EQ(found.location.line, sampleLine("GUARD"));
    ASSERT_EQ(found.copies.size(), 1);
    EXPECT_EQ(sample.info.frameAt(found.copies[0].at(0)).location, found.location);
    EXPECT_FALSE(sample.info.addressesOfLine("sample.hip", 9999));
    EXPECT_FALSE(sample.info.hasFile("ample.hip"));
}

TEST(DebugInfo, HasALineForEveryInstruction) {
    const Sample sample(sampleCode("v5.co"));
    for (std::uint64_t offset = 0; offset < sample.info.functionAt(sample.scale)->size; offset += 4) {
        EXPECT_TRUE(sample.info.nearestLine(sample.scale + offset)) << offset;
    }
    EXPECT_EQ(sample.info.nearestLine(sample.scale)->line, sampleLine("SCALE"));
}

TEST(DebugInfo, FallsBackOnSymbolsWithoutDwarf) {
    const Sample sample(sampleCode("bare.co"));
    EXPECT_THAT(sample.info.sourceFiles(), IsEmpty());
    EXPECT_FALSE(sample.info.parameters(sample.scale));
    EXPECT_FALSE(sample.info.nearestLine(sample.scale));
    EXPECT_EQ(sample.info.frameAt(sample.scale + 8).function, "maths::scale");
    EXPECT_THAT(sample.info.addressesOfFunction("scale"), ElementsAre(sample.scale));
    EXPECT_EQ(sample.info.functionAt(0), nullptr);
}

TEST(DebugInfo, KeepsTheSymbolsWhateverDamageTheDwarfHas) {
    const Bytes whole = sampleCode("v5.co");
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable
    int sections = 0;
    for (const ElfSection& section : ElfFile(whole).sections()) {
        if (!section.name.starts_with(".debug_")) continue;
        ++sections;
        for (int i = 0; i < 1000; ++i) {
            Bytes bytes = whole;
            const std::size_t start = section.contents.data() - whole.data();
            bytes[start + random() % section.contents.size()] = static_cast<std::byte>(random());
            const Sample sample(std::move(bytes));
            sample.info.parameters(sample.scale);
            sample.info.addressesOfLine("sample.hip", 1);
            sample.info.nearestLine(sample.scale);
            ASSERT_EQ(sample.info.framesAt(sample.scale + 16).back().function, "maths::scale")
                << section.name;
        }
    }
    EXPECT_GE(sections, 4);
}

}  // namespace
}  // namespace lanescope::test
