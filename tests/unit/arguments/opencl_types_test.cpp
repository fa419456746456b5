#include "core/arguments/opencl_types.h"

#include <gtest/gtest.h>

#include <random>

#include "core/arguments/opencl_signatures.h"
#include "core/clsource/preprocessor.h"

namespace lanescope {
namespace {

using clsource::Include;
using clsource::Preprocessor;
using clsource::SourceFile;

const SourceFile* noHeader(const Include& /*include*/) {
    return nullptr;
}

/// Tokens that the device's macros decide on are marked with "?".
std::string preprocess(const std::string& source, std::string_view options = "") {
    Preprocessor preprocessor(clsource::parseBuildOptions(options), noHeader);
    std::string text;
    for (const clsource::Token& token : preprocessor.run({"", source}))
        text.append(text.empty() ? "" : " ").append(token.text).append(token.branch == 0 ? "" : "?");
    return text;
}

/// "name@offset" for each member, or else the kind of number; "unknown" if there is no such type of this
/// size.
std::string layoutOf(const std::string& source, const std::string& name, std::uint64_t size) {
    Preprocessor preprocessor({}, noHeader);
    OpenClTypes types;
    types.addDeclarations(preprocessor.run({"", source}));
    const TypePtr type = types.find(name, size);
    if (!type) return "unknown";
    std::string text;
    for (const Type::Member& member : type->members)
        text += (text.empty() ? "" : " ") + member.name + '@' + std::to_string(member.bitOffset / 8);
    if (type->kind == Type::Kind::Array) return std::to_string(type->count) + " of " + type->element->name;
    if (!text.empty()) return text;
    return type->kind == Type::Kind::Float    ? "real"
           : type->kind == Type::Kind::Signed ? "signed"
                                              : "unsigned";
}

std::string signatureOf(const std::string& source) {
    Preprocessor preprocessor({}, noHeader);
    OpenClSignatures signatures;
    signatures.addKernels(preprocessor.run({"", source}));
    if (signatures.find("k") == nullptr) return "unknown";
    std::string text;
    for (const KernelParameter& it : *signatures.find("k"))
        text += it.qualifiers + '|' + it.type + '|' + it.name + "; ";
    return text;
}

TEST(Preprocessor, ExpandsMacros) {
    EXPECT_EQ(preprocess("#define A B /* x\n y */ + \\\n1\nA // A\n\"A\"", "-D B=2"), "2 + 1 \"A\"");
    EXPECT_EQ(
        preprocess(
            "#define J(a, b) a##b\n#define V(t) J(t, N)\n#define W(t, n) J(t, n)\nV(int) W(int, N) J(, x)",
            "-DN=4"),
        "intN int4 x");
    EXPECT_EQ(preprocess("#define S(x) #x\n#define F(a, ...) a(__VA_ARGS__)\nS(a/b.h) F(f, (1, 2), 3) F"),
              "\"a/b.h\" f ( ( 1 , 2 ) , 3 ) F");
    EXPECT_EQ(preprocess("#define A A B\n#define B A\nA\n#undef A\nA"), "A A A");
}

TEST(Preprocessor, DecidesWhatTheProgramDefines) {
    const std::string source =
        "#if P == 16\na\n#elif defined(Q) && (P >> 1) % 0x10u == 0\nb\n#else\n#if 1\nc\n#endif\n#endif";
    EXPECT_EQ(preprocess(source, "-DP=16"), "a");
    EXPECT_EQ(preprocess(source, "-DP=32 -DQ"), "b");
    EXPECT_EQ(preprocess(source), "c");
    EXPECT_EQ(preprocess("#ifndef __GUARD__\n#define __GUARD__\na\n#endif\n#ifndef __GUARD__\nb\n#endif"),
              "a");
}

TEST(Preprocessor, KnowsGuardsInEachForm) {
    for (const std::string test : {"#ifndef _G", "#if !defined(_G)", "#if !defined _G"}) {
        for (const char* value : {"", " 1"}) {
            const std::string header = test + "\n#define _G" + value + "\na\n#endif\n";
            EXPECT_EQ(preprocess(header + header), "a") << header;
        }
        EXPECT_EQ(preprocess(test + "\n#define _G 3.14\na\n#endif"), "a?");
    }
}

TEST(Preprocessor, TakesTheDevicesSideOfASharedHeader) {
    EXPECT_EQ(preprocess("#ifdef __OPENCL_VERSION__\ndevice\n#else\nhost\n#endif"), "device");
    const std::string source =
        "#if defined(__CUDACC__)\ncuda\n#elif defined __cplusplus\ncpp\n#else\nc\n#endif";
    EXPECT_EQ(preprocess(source, "-cl-std=CL2.0"), "c");
    EXPECT_EQ(preprocess(source, "-cl-std=CLC++2021"), "cpp");
}

TEST(Preprocessor, LeavesTheDevicesMacrosUndecided) {
    EXPECT_EQ(preprocess("#if __OPENCL_VERSION__ >= 120\na\n#elif 0\nb\n#else\nc\n#endif\nd"), "a? c? d");
    EXPECT_EQ(preprocess("#if 0 && defined cl_khr_fp16\na\n#elif 1 || __X__\nb\n#endif"), "b");
    EXPECT_EQ(preprocess("#ifdef cl_khr_fp64\n#define T double\n#else\n#define T float\n#endif\nT"),
              "<unknown>");
    EXPECT_EQ(preprocess("#ifdef __AMD__\n#define FAST\n#endif\n#ifdef FAST\na\n#endif"), "a?");
}

TEST(Preprocessor, EndlessSourcesEnd) {
    std::string doubling = "#define A0 x x\n";
    for (int i = 1; i < 60; ++i) {
        const std::string last = " A" + std::to_string(i - 1);
        doubling.append("#define A").append(std::to_string(i)).append(last).append(last).append("\n");
    }
    EXPECT_TRUE(preprocess(doubling + "A59").ends_with("<unknown>"));
    EXPECT_EQ(preprocess("#if " + std::string(100'000, '(') + "\na\n#endif"), "a?");

    const SourceFile circle{"a.h", "#include \"a.h\"\n#include \"a.h\"\n" + std::string(4096, ' ')};
    Preprocessor preprocessor({}, [&](const Include&) { return &circle; });
    preprocessor.visitHeaders(circle);
    EXPECT_FALSE(preprocessor.isWhole());
}

TEST(BuildOptions, QuotedFoldersKeepTheirSpaces) {
    const clsource::BuildOptions options = clsource::parseBuildOptions(" -I \"a b\" -Ic\t-D X -DY=a=b -w -I");
    EXPECT_EQ(options.includeFolders, (std::vector<std::string>{"a b", "c"}));
    EXPECT_EQ(options.definitions, (std::vector<std::string>{"X 1", "Y a=b"}));
}

TEST(OpenClTypes, BuiltInTypesMustHaveTheirSize) {
    EXPECT_EQ(layoutOf("", "half", 2), "real");
    EXPECT_EQ(layoutOf("", "unsigned short", 2), "unsigned");
    EXPECT_EQ(layoutOf("", "uchar16", 16), "16 of uchar");
    EXPECT_EQ(layoutOf("", "float3", 16), "3 of float");
    EXPECT_EQ(layoutOf("", "float3", 12), "3 of float");
    EXPECT_EQ(layoutOf("", "float5", 20), "unknown");
    EXPECT_EQ(layoutOf("", "int", 8), "unknown");
}

TEST(OpenClTypes, StructsAreLaidOutAsOpenClDoes) {
    EXPECT_EQ(layoutOf("enum { N = 2, M }; typedef struct S { char a, b[M][2]; float3 c; long d; } T, *P;",
                       "T", 48),
              "a@0 b@1 c@16 d@32");
    EXPECT_EQ(layoutOf("void f(void) { typedef int S; } struct S { char a; union { int b; double c; }; };",
                       "struct S", 16),
              "a@0 @8");
    EXPECT_EQ(layoutOf("typedef struct __attribute__((packed)) { char a; int b; } T;", "T", 5), "a@0 b@1");
    EXPECT_EQ(layoutOf("typedef struct { char a; int b __attribute__((aligned(16))); } T;", "T", 32),
              "a@0 b@16");
    EXPECT_EQ(layoutOf("typedef struct S T; struct S { int a; global T* next; };", "T", 16), "a@0 next@8");
}

TEST(OpenClTypes, NothingIsGuessed) {
    const auto either = [](const char* first, const char* second) {
        return std::string("#ifdef cl_khr_fp64\ntypedef ") + first + " T;\n#else\ntypedef " + second +
               " T;\n#endif\n";
    };
    EXPECT_EQ(layoutOf(either("long", "float"), "T", 4), "real");
    EXPECT_EQ(layoutOf(either("long", "float"), "T", 8), "signed");
    EXPECT_EQ(layoutOf(either("int", "float"), "T", 4), "unknown");
    EXPECT_EQ(layoutOf(either("mystery", "float"), "T", 4), "unknown");
    EXPECT_EQ(layoutOf(either("int", "float") + "struct S { T a; };", "struct S", 4), "unknown");
    EXPECT_EQ(layoutOf("struct S {\n#ifdef __AMD__\nchar a;\n#endif\nchar b; int c; };", "struct S", 8),
              "unknown");
    EXPECT_EQ(
        layoutOf("#pragma pack(2)\nstruct S { char a; int b; char c[2]; short d, e; };", "struct S", 16),
        "unknown");
    EXPECT_EQ(layoutOf("typedef int T __attribute__((mode(SF)));", "T", 4), "unknown");
    EXPECT_EQ(layoutOf("struct S { int a : 3; };", "struct S", 4), "unknown");
}

TEST(OpenClSignatures, AreReadAsADriverGivesThem) {
    EXPECT_EQ(signatureOf("kernel void k(int);\n#define G __global\n__kernel "
                          "__attribute__((reqd_work_group_size(1, 1, 1))) void\n"
                          "k(const G struct S *const restrict a, local int b[], __write_only image2d_t c, "
                          "const unsigned int d) {}"),
              "global const restrict|struct S*|a; local|int*|b; write_only|image2d_t|c; |unsigned int|d; ");
    EXPECT_EQ(signatureOf("kernel void k(void) {}"), "");
    EXPECT_EQ(signatureOf("void k(int a) {}"), "unknown");
    EXPECT_EQ(signatureOf("kernel void k(int a\n#ifdef __AMD__\n, int b\n#endif\n) {}"), "unknown");
    EXPECT_EQ(
        signatureOf("#ifdef __AMD__\nkernel void k(int a) {}\n#else\nkernel void k(float a) {}\n#endif"),
        "unknown");
}

TEST(OpenClTypes, RandomWordsDoNotSpoilAnEarlierType) {
    const std::vector<std::string> words{"kernel",     "typedef",
                                         "struct",     "union",
                                         "enum",       "{",
                                         "}",          "(",
                                         ")",          "[",
                                         "]",          ";",
                                         ",",          "*",
                                         "=",          "A",
                                         "B",          "int",
                                         "float3",     "0",
                                         "9999999999", "__attribute__",
                                         "aligned",    "\n#define",
                                         "\n#if",      "\n#else",
                                         "\n#endif",   "\n#include",
                                         "\n",         "##",
                                         "#",          "\"",
                                         "/*",         "...",
                                         "defined",    "/",
                                         "-",          "?",
                                         ":",          "\\"};
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 10'000; ++round) {
        std::string source = "typedef float Known;\n";
        for (int i = 0; i < 24; ++i)
            source += words[random() % words.size()] + (random() % 4 == 0 ? "" : " ");
        ASSERT_EQ(layoutOf(source, "Known", 4), "real") << source;
        ASSERT_EQ(signatureOf("kernel void k(int a) {}" + source), "|int|a; ") << source;
    }
}

}  // namespace
}  // namespace lanescope
