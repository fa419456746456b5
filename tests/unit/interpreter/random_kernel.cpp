#include "tests/unit/interpreter/random_kernel.h"

#include <fmt/core.h>

#include <array>
#include <random>

namespace lanescope::test {
namespace {

constexpr const char* kPrelude = R"(
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64; typedef float f32; typedef double f64;
#ifdef __AMDGCN__
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif
// Floats stay finite and in range, so that each conversion is defined and no NaN's payload counts.
template <class T> DEVICE static T tame(T x) { return x > -30000 && x < 30000 ? x : T(0.75); }
template <class T> DEVICE static u64 bits(T x) { u64 word = 0; x += T(0); __builtin_memcpy(&word, &x, sizeof x); return word; }
// It hides a value from three faults of LLVM 19: that divides a sign-extended unsigned number as if it were small,
// drops a 24-bit mask from a 64-bit multiply-add, and drops the upper half from a 64-bit OR with a complement.
template <class T> DEVICE static T opaque(T x) { volatile T copy = x; return copy; }
DEVICE __attribute__((noinline)) static u32 mix(u32 a, u64 b) { return a & 1 ? a * 77 + u32(b >> 9) : a >> 1 ^ u32(b); }
)";

constexpr const char* kKernel = R"(
#ifdef __AMDGCN__
extern "C" __attribute__((global)) void run(const u64* in, u64* out, u64 uniform) {
    const u32 first = 16 * __builtin_amdgcn_workitem_id_x();
    item(in + first, out + first, uniform);
}
#endif
)";

/// There is a variable of each, named by its type, and one more that all lanes share.
constexpr std::array kTypes{"u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64"};
constexpr std::size_t kIntegerTypes = 8;

class Generator {
public:
    explicit Generator(std::uint64_t seed) : m_random(seed) {}

    std::string program() {
        std::string text = kPrelude;
        text +=
            "extern \"C\" DEVICE void item(const u64* in, u64* out, u64 uniform) {\nu32 table[8];\n"
            "for (int i = 0; i < 8; ++i) table[i] = u32(in[i + 8] >> 7);\n";
        for (std::size_t i = 0; i < kTypes.size(); ++i) {
            text += i < kIntegerTypes ? fmt::format("{0} v{0} = {0}(in[{1}]);\n", kTypes[i], i)
                                      : fmt::format("{0} v{0} = {0}(i16(in[{1}])) / 37;\n", kTypes[i], i);
        }
        text += "u64 sum = 0;\n" + statements(16, 2);
        for (std::size_t i = 0; i < kTypes.size(); ++i)
            text += fmt::format("out[{}] = bits(v{});\n", i, kTypes[i]);
        return text +
               "out[10] = sum;\nfor (int i = 0; i < 4; ++i) out[11 + i] = table[i] + (u64(table[i + 4]) << "
               "32);\n}\n" +
               kKernel;
    }

private:
    std::size_t below(std::size_t count) { return m_random() % count; }
    const char* oneOf(std::initializer_list<const char*> choices) {
        return choices.begin()[below(choices.size())];
    }

    /// In `form`, T is the type, U the unsigned type to compute in, N the bits less one, and A, B and C
    /// operands.
    std::string expand(std::string_view form, std::size_t type, unsigned depth) {
        const std::array operands{value(type, depth - 1), value(type, depth - 1),
                                  value(below(kTypes.size()), depth - 1)};
        const bool isWide = type % 4 == 3;
        std::string text = fmt::format("[&] {{ const auto A = {}; const auto B = {}; const auto C = {}; ",
                                       operands[0], operands[1], operands[2]);
        return text +
               fmt::format(
                   "using T = {}; using U = {}; constexpr int N = 8 * sizeof(T) - 1; return T({}); }}()",
                   kTypes[type], isWide ? "u64" : "u32", form);
    }

    std::string value(std::size_t type, unsigned depth) {
        const char* name = kTypes[type];
        if (depth == 0 || below(5) == 0) {
            switch (below(6)) {
            case 0:
                return fmt::format("{}({}{})", name,
                                   m_random() >> below(64) >> (type < kIntegerTypes ? 0 : 50),
                                   type < kIntegerTypes ? "UL" : " / 8.0");
            case 1: return fmt::format("{}(i16(uniform >> {}))", name, below(50));
            case 2: return fmt::format("{}(i16(table[v{} & 7]))", name, kTypes[below(4)]);
            default: return fmt::format("v{}", name);
            }
        }
        if (type >= kIntegerTypes) {
            return expand(
                oneOf({"tame(A + B)", "tame(A - B)", "tame(A * B)", "tame(A / (B * B + 1))", "-A",
                       "A < B ? A : B", "C > 3 ? A : B", "tame(T(C))", "__builtin_elementwise_abs(A)",
                       "tame(__builtin_elementwise_fma(A, B, A))", "__builtin_elementwise_floor(A)",
                       "__builtin_elementwise_copysign(A, B + T(0))"}),
                type, depth);
        }
        return expand(oneOf({"U(A) + U(B)",
                             "U(A) - U(B)",
                             "U(A) * U(B)",
                             "U(A) * U(B) + U(i64(C))",
                             "A & B",
                             "A | ~opaque(B)",
                             "A ^ B",
                             "U(A) << (B & N)",
                             "A >> (B & N)",
                             "opaque(A) / ((B & 0x3f3f) + 1)",
                             "opaque(A) % ((B & 0x7f) + 1)",
                             "A < B ? A : B",
                             "A > B ? A : B",
                             "C > 9 ? A : B",
                             "A <= B",
                             "i64(C)",
                             "__builtin_popcountl(A)",
                             "__builtin_clz(u32(A) | 1)",
                             "__builtin_ctzl(u64(A) | 1UL << 50)",
                             "__builtin_bswap32(A)",
                             "__builtin_rotateleft32(A, B)",
                             "u64(u32(A)) * u32(B) >> 32",
                             "opaque(u32(A >> 3 & 31) + u32(B & 0xffffff) * u32(A & 0xff))",
                             "__builtin_elementwise_add_sat(i32(A), i32(B))",
                             "mix(A, B)"}),
                      type, depth);
    }

    std::string statement(unsigned nesting) {
        const std::size_t type = below(kTypes.size());
        const std::string first = value(type, 2);
        const std::string second = value(type, 1);
        const std::size_t kind = below(nesting == 0 ? 4 : 7);
        if (kind < 3) return fmt::format("v{0} = {1}; sum = sum * 31 + bits(v{0});\n", kTypes[type], first);
        if (kind == 3)
            return fmt::format("{{ const u32 at = i64({}) & 7; table[at] = i64({}); }}\n", second, first);
        const std::string body = statements(2, nesting - 1);
        if (kind == 4)
            return fmt::format("for (u32 n = i64({}) & 3; n > 0; --n) {{\n{}if (vu8 == 7) break;\n}}\n",
                               first, body);
        return fmt::format("if ({} < {}) {{\n{}}} else {{\n{}}}\n", first, second, body,
                           statement(nesting - 1));
    }

    std::string statements(unsigned count, unsigned nesting) {
        std::string text;
        while (count-- > 0) text += statement(nesting);
        return text;
    }

    std::mt19937_64 m_random;
};

}  // namespace

std::string randomKernel(std::uint64_t seed) {
    return Generator(seed).program();
}

}  // namespace lanescope::test
