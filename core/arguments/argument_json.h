#pragma once

#include <nlohmann/json.hpp>

#include "core/arguments/arguments.h"

namespace lanescope {

/// Numbers as numbers, pointers as "0x...", and structs as objects.
inline nlohmann::ordered_json valueAsJson(const ArgumentValue& value) {
    using Json = nlohmann::ordered_json;
    if (value.kind == ArgumentValue::Kind::Struct) {
        Json fields = Json::object();
        for (const ArgumentValue& child : value.children) fields[child.name] = valueAsJson(child);
        return fields;
    }
    if (value.kind == ArgumentValue::Kind::Array) {
        Json elements = Json::array();
        for (const ArgumentValue& child : value.children) elements.push_back(valueAsJson(child));
        return elements;
    }
    return std::visit(
        []<typename Held>(const Held& scalar) -> Json {
            if constexpr (std::is_same_v<Held, std::monostate>) {
                return nullptr;
            } else {
                return scalar;
            }
        },
        value.scalar);
}

/// Null for a size that the launch does not have, or left to the driver.
inline nlohmann::ordered_json sizeAsJson(Dim3 size) {
    return size == Dim3{} ? nlohmann::ordered_json() : nlohmann::ordered_json{size.x, size.y, size.z};
}

}  // namespace lanescope
