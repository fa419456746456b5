#pragma once

// Types whose layout is known by their name alone.

#include <cstdint>
#include <string>
#include <string_view>

#include "core/debuginfo/type.h"

namespace lanescope::debuginfo {

TypePtr makeType(Type::Kind kind, std::string name, std::uint64_t size);
TypePtr makeArray(std::string name, TypePtr element, std::uint64_t count);
TypePtr makePointer(std::string name, TypePtr pointee, std::uint64_t size = 8);
TypePtr renamed(const Type& type, std::string name);

/// A fundamental type, a 16-bit float, a vector such as float4, or dim3. Null for any other name.
TypePtr findKnownType(std::string_view name);

/// HIP_vector_type<element, count> as users know it: "float4", with x, y, z and w. Its definition hides them
/// in unions and accessors that vary by release. Null if HIP has no such type.
TypePtr makeHipVector(const TypePtr& element, std::uint64_t count);

}  // namespace lanescope::debuginfo
