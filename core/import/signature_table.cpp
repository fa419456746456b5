#include "core/import/signature_table.h"

#include <algorithm>

#include "core/lsc/trace_builder.h"

namespace lanescope::import {
namespace {

constexpr std::size_t kMaxFootprint = std::size_t{32} << 20;
constexpr std::size_t kMaxSignatureBytes = std::size_t{1} << 20;

std::string_view typeOf(FieldValue::Role role) {
    if (role == FieldValue::Role::Plain) return {};
    return role == FieldValue::Role::Json ? field_type::kJson : field_type::kCounter;
}

/// Tells most shapes apart without reading their names.
std::size_t sketchOf(FieldSpan fields) {
    std::size_t sketch = 0;
    for (const FieldValue& field : fields) sketch = sketch * 31 + field.name.size();
    return sketch;
}

}  // namespace

bool SignatureTable::Shape::fits(FieldSpan fields, std::int32_t otherResult,
                                 std::string_view otherName) const {
    return result == otherResult && resultName == otherName &&
           std::ranges::equal(parts, fields, [](const Part& part, const FieldValue& field) {
               return part.kind == field.kind && part.role == field.role && part.name == field.name;
           });
}

std::optional<SignatureId> SignatureTable::find(FieldSpan fields, std::int32_t result,
                                                std::string_view resultName, bool always) {
    if (resultName.empty()) result = 0;
    if (fields.empty() && resultName.empty()) return SignatureId::None;
    const Shape*& last = m_recent[sketchOf(fields) % m_recent.size()];
    if (last && last->fits(fields, result, resultName)) return last->id;

    const std::hash<std::string_view> hashOf;
    std::uint64_t hash = hashOf(resultName) + result;
    std::size_t size = sizeof(Shape) + resultName.size();
    for (const FieldValue& field : fields) {
        hash = hash * 0x100000001b3 + hashOf(field.name) + toNumber(field.kind);
        size += sizeof(Field) + field.name.size();
    }
    for (auto [shape, end] = m_shapes.equal_range(hash); shape != end; ++shape) {
        if (shape->second.fits(fields, result, resultName)) return (last = &shape->second)->id;
    }
    if (!always && (size > kMaxSignatureBytes || m_footprint + size > kMaxFootprint)) return std::nullopt;
    m_footprint += size;

    Shape shape{{}, result, std::string(resultName)};
    Signature signature;
    for (const FieldValue& field : fields) {
        shape.parts.push_back({std::string(field.name), field.kind, field.role});
        signature.fields.push_back({std::string(field.name), std::string(typeOf(field.role)), field.kind});
    }
    if (!resultName.empty()) signature.result = m_builder.addEnumeration({{}, {{result, shape.resultName}}});
    shape.id = m_builder.addSignature(signature);
    return (last = &m_shapes.emplace(hash, std::move(shape))->second)->id;
}

}  // namespace lanescope::import
