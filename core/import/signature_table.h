#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/exchange/fields.h"

namespace lanescope {
class TraceBuilder;
}

namespace lanescope::import {

/// Gives one signature to all records whose fields have the same names and kinds.
class SignatureTable {
public:
    explicit SignatureTable(TraceBuilder& builder) : m_builder(builder) {}

    /// Nothing once there are too many different ones, unless `always`.
    std::optional<SignatureId> find(FieldSpan fields, std::int32_t result, std::string_view resultName,
                                    bool always = false);

private:
    struct Shape {
        struct Part {
            std::string name;
            ValueKind kind;
            FieldValue::Role role;
        };

        bool fits(FieldSpan fields, std::int32_t otherResult, std::string_view otherName) const;

        std::vector<Part> parts;
        std::int32_t result;
        std::string resultName;
        SignatureId id;
    };

    TraceBuilder& m_builder;
    std::unordered_multimap<std::uint64_t, Shape> m_shapes;
    /// Records of a few shapes take turns, so this spares most of them a hash.
    std::array<const Shape*, 251> m_recent{};
    std::size_t m_footprint = 0;
};

}  // namespace lanescope::import
