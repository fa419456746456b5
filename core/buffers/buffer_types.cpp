#include "core/buffers/buffer_types.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/debuginfo/names.h"

namespace lanescope {
namespace {

constexpr std::uint64_t kMaxElementSize = 1 << 20;

/// Types that are structs or mere names to a compiler. The narrowest come first.
constexpr auto kLibraryTypes = std::to_array<std::pair<std::string_view, Scalar>>({
    {"c10::Float8_e4m3fnuz", Scalar::Fp8E4M3Fnuz},
    {"c10::Float8_e5m2fnuz", Scalar::Fp8E5M2Fnuz},
    {"__hip_fp8_e4m3_fnuz", Scalar::Fp8E4M3Fnuz},
    {"__hip_fp8_e5m2_fnuz", Scalar::Fp8E5M2Fnuz},
    {"c10::Float8_e4m3fn", Scalar::Fp8E4M3},
    {"c10::Float8_e5m2", Scalar::Fp8E5M2},
    {"__hip_fp8_e4m3", Scalar::Fp8E4M3},
    {"__hip_fp8_e5m2", Scalar::Fp8E5M2},
    {"__nv_fp8_e4m3", Scalar::Fp8E4M3},
    {"__nv_fp8_e5m2", Scalar::Fp8E5M2},
    {"c10::BFloat16", Scalar::BFloat16},
    {"__nv_bfloat16", Scalar::BFloat16},
    {"hip_bfloat16", Scalar::BFloat16},
    {"cutlass::bfloat16_t", Scalar::BFloat16},
    {"c10::Half", Scalar::Half},
    {"__half", Scalar::Half},
    {"cutlass::half_t", Scalar::Half},
});

std::optional<Scalar> scalarOf(const Type& type) {
    const auto* named = std::ranges::find(kLibraryTypes, type.name, [](const auto& it) { return it.first; });
    if (named != kLibraryTypes.end()) return named->second;
    if (!std::has_single_bit(type.size) || type.size > 8) return std::nullopt;
    const auto bySize = [&](const std::array<std::optional<Scalar>, 4>& scalars) {
        return scalars.at(static_cast<std::size_t>(std::countr_zero(type.size)));
    };
    using enum Scalar;
    switch (type.kind) {
    case Type::Kind::Bool: return bySize({Bool});
    case Type::Kind::Signed: return bySize({Int8, Int16, Int32, Int64});
    case Type::Kind::Unsigned: return bySize({UInt8, UInt16, UInt32, UInt64});
    case Type::Kind::Float: return bySize({std::nullopt, Half, Float, Double});
    case Type::Kind::BFloat16: return BFloat16;
    case Type::Kind::Pointer: return bySize({std::nullopt, std::nullopt, UInt32, Pointer});
    default: return std::nullopt;
    }
}

class Flattener {
public:
    /// False if it is too large.
    bool add(const Type& type, const std::string& name, std::uint64_t offset) {
        if (++m_visits > 4 * ElementType::kMaxComponents || offset > kMaxElementSize) return false;
        if (const auto scalar = scalarOf(type)) {
            addNumber(name, offset, *scalar);
        } else if (type.kind == Type::Kind::Array) {
            for (std::uint64_t i = 0; i < type.count; ++i) {
                if (!add(*type.element, name + '[' + std::to_string(i) + ']',
                         offset + i * type.element->size))
                    return false;
            }
        } else if (type.kind == Type::Kind::Struct) {
            return std::ranges::all_of(type.members, [&](const Type::Member& member) {
                const std::string inner = member.name.empty() ? name : name + '.' + member.name;
                if (member.bitSize == 0) return add(*member.type, inner, offset + member.bitOffset / 8);
                for (std::uint64_t bit = 0; bit < member.bitOffset % 8 + std::min(member.bitSize, 64U);
                     bit += 8)
                    addNumber(inner, offset + (member.bitOffset + bit) / 8, Scalar::UInt8);
                return true;
            });
        } else {
            // Which member of a union is in use is not known, so none of it counts as a float.
            const Scalar word = type.size % 4 == 0 ? Scalar::UInt32 : Scalar::UInt8;
            for (std::uint64_t at = 0; at < std::min(type.size, kMaxElementSize); at += sizeOf(word))
                addNumber(name + '+' + std::to_string(at), offset + at, word);
        }
        return components.size() <= ElementType::kMaxComponents;
    }

    std::vector<Component> components;
    std::uint64_t end = 0;

private:
    void addNumber(const std::string& name, std::uint64_t offset, Scalar scalar) {
        if (offset < end) return;
        components.push_back({name, static_cast<std::uint32_t>(offset), scalar});
        end = offset + sizeOf(scalar);
    }

    std::size_t m_visits = 0;
};

bool hasWord(std::string_view text, std::string_view word) {
    const auto isBreak = [&](std::size_t at) {
        return at >= text.size() || contains("<>(), *&", text.substr(at, 1));
    };
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        if (isBreak(at - 1) && isBreak(at + word.size())) return true;
    }
    return false;
}

}  // namespace

std::optional<ElementType> elementTypeOf(const Type& type) {
    if (const auto scalar = scalarOf(type)) return ElementType::of(*scalar);
    if (type.kind == Type::Kind::Opaque) {
        const std::string_view part = trimmed(textAfter(type.name, "complex<"), ">");
        const auto scalar = scalarNamed(part);
        return scalar ? std::optional(ElementType::of(*scalar, 2)) : std::nullopt;
    }
    Flattener flat;
    const bool fits = type.size <= kMaxElementSize && flat.add(type, "", 0) && flat.end <= type.size;
    if (fits && !flat.components.empty())
        return ElementType{type.name, static_cast<std::uint32_t>(type.size), std::move(flat.components)};
    return type.kind == Type::Kind::Array ? elementTypeOf(*type.element) : std::nullopt;
}

std::optional<ElementType> elementTypeOf(const ImageLayout& image) {
    using enum Scalar;
    // From CL_SNORM_INT8 to CL_FLOAT.
    constexpr std::uint32_t kFirst = 0x10D0;
    constexpr std::array kChannels{Int8,  Int16, UInt8, UInt16, UInt16, UInt16, UInt32, Int8,
                                   Int16, Int32, UInt8, UInt16, UInt32, Half,   Float};
    if (image.channelType - kFirst >= kChannels.size()) return std::nullopt;
    const Scalar scalar = kChannels.at(image.channelType - kFirst);
    const std::uint32_t count = image.pixelBytes / sizeOf(scalar);
    return count >= 1 && count <= 4 ? std::optional(ElementType::of(scalar, count)) : std::nullopt;
}

std::optional<Scalar> scalarInKernelName(std::string_view name) {
    const std::string function = functionName(name);
    const std::string_view arguments = textAfter(function, "<");
    // Of two, the wider is mostly that of the arithmetic, and the narrower that of the memory.
    for (const auto& [word, scalar] : kLibraryTypes) {
        if (hasWord(arguments, word)) return scalar;
    }
    for (const std::string_view word : {"float", "double", "long", "unsigned char", "bool", "int"}) {
        const bool isFunctors = contains(arguments, '<' + std::string(word) + '>');
        if (isFloating(*scalarNamed(word)) ? hasWord(arguments, word) : isFunctors) return scalarNamed(word);
    }
    return std::nullopt;
}

NamedTypes::NamedTypes(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) add(text);
}

NamedTypes::NamedTypes(const CaptureInfo& capture, const std::vector<std::string>& texts) {
    const auto recorded = capture.properties.find(property::kElementTypes);
    for (std::string_view lines = recorded != capture.properties.end() ? recorded->second
                                                                       : std::string_view();
         !lines.empty();) {
        try {
            add(takeUpTo(lines, '\n'));
        } catch (const Error&) {
            // A later release may know more types.
            continue;
        }
    }
    for (const std::string& text : texts) add(text);
}

void NamedTypes::add(std::string_view text) {
    const std::string_view argument = contains(text, "=") ? trimmed(takeUpTo(text, '=')) : "";
    m_types[std::string(argument)] = ElementType::parse(text);
}

const ElementType* NamedTypes::ofArgument(const std::string& argument) const {
    const auto found = m_types.find(argument);
    return found == m_types.end() ? nullptr : &found->second;
}

}  // namespace lanescope
