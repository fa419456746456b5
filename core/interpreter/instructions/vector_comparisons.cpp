// Vector comparisons. A few kernels serve them all, with their sources swapped or their result inverted.

#include "core/interpreter/instructions/vector_alu.h"

namespace lanescope::interpreter {
namespace {

class Comparisons {
public:
    Comparisons(VectorTable& table, std::string type) : m_table(table), m_type(std::move(type)) {}

    template <class Meaning>
    void define(const char* name, Meaning meaning, unsigned traits = 0) {
        m_table.define(mnemonic(name), meaning, traits);
        addExecForm(name);
    }

    void derive(const char* name, const char* original, unsigned traits) {
        m_table.derive(mnemonic(name), mnemonic(original), traits);
        addExecForm(name);
    }

private:
    std::string mnemonic(const char* name) const { return "v_cmp_" + (name + m_type); }
    void addExecForm(const char* name) {
        m_table.derive("v_cmpx_" + (name + m_type), mnemonic(name), kWritesExec);
    }

    VectorTable& m_table;
    std::string m_type;
};

template <class T>
void defineCommon(Comparisons& comparisons) {
    comparisons.define("f", [](T, T) { return false; });
    comparisons.define("lt", [](T a, T b) { return a < b; });
    comparisons.define("eq", [](T a, T b) { return a == b; });
    comparisons.derive("gt", "lt", kSwapsSources);
}

template <class T>
void defineIntegers(VectorTable& table, const char* type) {
    Comparisons comparisons(table, type);
    defineCommon<T>(comparisons);
    for (const auto& [name, opposite] : {std::pair{"t", "f"}, {"ge", "lt"}, {"le", "gt"}, {"ne", "eq"}}) {
        comparisons.derive(name, opposite, kInvertsFlags);
    }
}

/// The classes are, from bit 0: signalling and quiet NaN; negative infinity, normal, denormal and zero; and
/// the positive ones in the opposite order.
template <class T>
bool isInClass(T value, T smallestNormal, u32 classes) {
    const T magnitude = std::fabs(value);
    const u32 rank = (magnitude > 0 ? 1 : 0) + (magnitude >= smallestNormal ? 1 : 0) +
                     (magnitude == std::numeric_limits<T>::infinity() ? 1 : 0);
    const u32 number = (bitsOf(value) & FloatFormat<T>::kSign) != 0 ? 5 - rank : 6 + rank;
    const u32 nan = (bitsOf(value) & FloatFormat<T>::kQuiet) != 0 ? 1 : 0;
    return (classes >> (std::isnan(value) ? nan : number) & 1) != 0;
}

template <class T>
void defineFloats(VectorTable& table, const char* type) {
    using Wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
    constexpr Wide kSmallestNormal =
        std::is_same_v<T, Half> ? Wide{0x1p-14} : std::numeric_limits<Wide>::min();
    Comparisons comparisons(table, type);
    defineCommon<T>(comparisons);
    comparisons.define("le", [](T a, T b) { return a <= b; });
    comparisons.define("lg", [](T a, T b) -> bool { return (a < b) | (a > b); });
    comparisons.define("u", [](T a, T b) { return std::isunordered(Wide{a}, Wide{b}); });
    comparisons.define(
        "class", [](T a, u32 classes) { return isInClass<Wide>(a, kSmallestNormal, classes); },
        kKeepsDenormalInputs);
    comparisons.derive("ge", "le", kSwapsSources);
    for (const auto& [name, opposite] : {std::pair{"tru", "f"},
                                         {"nlt", "lt"},
                                         {"neq", "eq"},
                                         {"nle", "le"},
                                         {"ngt", "gt"},
                                         {"nlg", "lg"},
                                         {"nge", "ge"},
                                         {"o", "u"}}) {
        comparisons.derive(name, opposite, kInvertsFlags);
    }
}

}  // namespace

void defineVectorComparisons(VectorTable& table) {
    defineIntegers<i16>(table, "_i16");
    defineIntegers<u16>(table, "_u16");
    defineIntegers<i32>(table, "_i32");
    defineIntegers<u32>(table, "_u32");
    defineIntegers<i64>(table, "_i64");
    defineIntegers<u64>(table, "_u64");
    defineFloats<Half>(table, "_f16");
    defineFloats<float>(table, "_f32");
    defineFloats<double>(table, "_f64");
}

}  // namespace lanescope::interpreter
