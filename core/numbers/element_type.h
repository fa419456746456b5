#pragma once

#include <tuple>
#include <vector>

#include "core/numbers/scalar.h"

namespace lanescope {

/// One number within an element.
struct Component {
    /// As it follows the element in C: ".x", ".weights[2]". Empty for an element that is one number.
    std::string name;
    std::uint32_t offset = 0;
    Scalar scalar = Scalar::UInt8;

    auto members() { return std::tie(name, offset, scalar); }
    friend bool operator==(const Component&, const Component&) = default;
};

/// What a buffer is an array of: a number, or a vector or struct that is flattened into its numbers.
struct ElementType {
    static constexpr std::size_t kMaxComponents = 4096;

    std::string name = "uint8";
    /// With its padding. Never 0.
    std::uint32_t size = 1;
    /// At least one, by offset, and each within `size`.
    std::vector<Component> components{Component{}};

    static ElementType of(Scalar scalar);
    /// As a vector with no padding, whose parts are x, y, z and w if there are no more.
    static ElementType of(Scalar scalar, std::uint32_t count);

    /// Takes "float", "half2", "int16[3]" and "{float3 position; pad[4]; int id}". Throws Error.
    static ElementType parse(std::string_view text);

    /// The kind of all its components, if they are alike and fill it.
    std::optional<Scalar> uniformScalar() const;
    bool hasFloats() const;
    /// The component that holds this byte of an element. Null in padding.
    const Component* componentAt(std::uint64_t offset) const;

    auto members() { return std::tie(name, size, components); }
    friend bool operator==(const ElementType&, const ElementType&) = default;
};

}  // namespace lanescope
