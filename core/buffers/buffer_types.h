#pragma once

// Where the element type of a buffer comes from.

#include <map>

#include "core/debuginfo/type.h"
#include "core/numbers/element_type.h"
#include "core/trace/launch.h"

namespace lanescope {

/// Nothing for a type whose layout is not known, or that holds no number.
std::optional<ElementType> elementTypeOf(const Type& type);
std::optional<ElementType> elementTypeOf(const ImageLayout& image);

/// The kind of number that a kernel's template arguments suggest it works on.
std::optional<Scalar> scalarInKernelName(std::string_view name);

/// What the user has said with --dtype.
class NamedTypes {
public:
    NamedTypes() = default;
    /// Each is "TYPE", for buffers that have none, or "ARGUMENT=TYPE". Later ones win. Throws Error.
    explicit NamedTypes(const std::vector<std::string>& texts);
    /// Those that the capture was recorded with, and then `texts`.
    NamedTypes(const CaptureInfo& capture, const std::vector<std::string>& texts);

    const ElementType* ofUntyped() const { return ofArgument({}); }
    /// By its name, its path or its number.
    const ElementType* ofArgument(const std::string& argument) const;

private:
    void add(std::string_view text);

    std::map<std::string, ElementType> m_types;
};

}  // namespace lanescope
