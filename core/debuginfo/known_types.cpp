#include "core/debuginfo/known_types.h"

#include <algorithm>
#include <array>

namespace lanescope::debuginfo {
namespace {

using enum Type::Kind;

struct Scalar {
    std::string_view name;
    Type::Kind kind;
    std::uint64_t size;
    /// How the names of vectors of it begin.
    std::string_view vectorStem;
};

constexpr auto kScalars = std::to_array<Scalar>({
    {"bool", Bool, 1},
    {"char", Signed, 1, "char"},
    {"signed char", Signed, 1, "char"},
    {"unsigned char", Unsigned, 1, "uchar"},
    {"short", Signed, 2, "short"},
    {"unsigned short", Unsigned, 2, "ushort"},
    {"int", Signed, 4, "int"},
    {"unsigned int", Unsigned, 4, "uint"},
    {"long", Signed, 8, "long"},
    {"unsigned long", Unsigned, 8, "ulong"},
    {"long long", Signed, 8, "longlong"},
    {"unsigned long long", Unsigned, 8, "ulonglong"},
    {"__int128", Signed, 16},
    {"unsigned __int128", Unsigned, 16},
    {"wchar_t", Signed, 4},
    {"char8_t", Unsigned, 1},
    {"char16_t", Unsigned, 2},
    {"char32_t", Unsigned, 4},
    {"std::byte", Unsigned, 1},
    {"std::nullptr_t", Pointer, 8},
    {"float", Float, 4, "float"},
    {"double", Float, 8, "double"},
    {"half", Float, 2},
    {"_Float16", Float, 2},
    {"__half", Float, 2},
    {"__bf16", BFloat16, 2},
    {"std::bfloat16_t", BFloat16, 2},
    {"hip_bfloat16", BFloat16, 2},
    {"__hip_bfloat16", BFloat16, 2},
    {"__nv_bfloat16", BFloat16, 2},
    {"c10::Half", Float, 2},
    {"c10::BFloat16", BFloat16, 2},
});

const Scalar* findScalar(std::string_view name) {
    const auto* found = std::ranges::find(kScalars, name, &Scalar::name);
    return found == kScalars.end() ? nullptr : found;
}

TypePtr makeCoordinates(std::string name, const TypePtr& element, std::uint64_t count) {
    Type type{Struct, std::move(name), element->size * count};
    for (std::uint64_t i = 0; i < count; ++i) {
        type.members.push_back({std::string(1, "xyzw"[i]), element, i * element->size * 8});
    }
    return std::make_shared<const Type>(std::move(type));
}

/// "float4", or CUDA's "double4_16a".
TypePtr findVector(std::string_view name) {
    std::string_view stem = name;
    if (stem.ends_with("4_16a") || stem.ends_with("4_32a")) stem.remove_suffix(4);
    if (stem.size() < 2 || stem.back() < '1' || stem.back() > '4') return nullptr;
    const auto* scalar = std::ranges::find(kScalars, stem.substr(0, stem.size() - 1), &Scalar::vectorStem);
    if (scalar == kScalars.end()) return nullptr;
    return makeCoordinates(std::string(name), findKnownType(scalar->name), stem.back() - '0');
}

}  // namespace

TypePtr makeType(Type::Kind kind, std::string name, std::uint64_t size) {
    return std::make_shared<const Type>(Type{kind, std::move(name), size});
}

TypePtr makeArray(std::string name, TypePtr element, std::uint64_t count) {
    std::uint64_t size = 0;
    if (__builtin_mul_overflow(element->size, count, &size)) return makeType(Opaque, std::move(name), 0);
    return std::make_shared<const Type>(Type{Array, std::move(name), size, {}, std::move(element), count});
}

TypePtr makePointer(std::string name, TypePtr pointee, std::uint64_t size) {
    return std::make_shared<const Type>(Type{Pointer, std::move(name), size, {}, std::move(pointee)});
}

TypePtr renamed(const Type& type, std::string name) {
    auto copy = std::make_shared<Type>(type);
    copy->name = std::move(name);
    return copy;
}

TypePtr findKnownType(std::string_view name) {
    if (const Scalar* scalar = findScalar(name))
        return makeType(scalar->kind, std::string(name), scalar->size);
    if (name == "dim3") return makeCoordinates("dim3", findKnownType("unsigned int"), 3);
    if (name == "__half2") return makeCoordinates("__half2", findKnownType("__half"), 2);
    if (name == "__nv_bfloat162") return makeCoordinates("__nv_bfloat162", findKnownType("__nv_bfloat16"), 2);
    return findVector(name);
}

TypePtr makeHipVector(const TypePtr& element, std::uint64_t count) {
    const Scalar* scalar = findScalar(element->name);
    if (scalar == nullptr || scalar->vectorStem.empty() || count < 1 || count > 4) return nullptr;
    return makeCoordinates(std::string(scalar->vectorStem) + std::to_string(count), element, count);
}

}  // namespace lanescope::debuginfo
