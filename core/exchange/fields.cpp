#include "core/exchange/fields.h"

#include <cmath>
#include <cstring>

#include "core/base/decimal.h"
#include "core/base/parse_number.h"
#include "core/base/strings.h"

namespace lanescope {
namespace {

struct PackedHead {
    std::uint64_t bits;
    std::uint32_t nameSize;
    std::uint32_t textSize;
    ValueKind kind;
    FieldValue::Role role;
};

}  // namespace

std::optional<std::int64_t> FieldValue::otherAsInteger() const {
    if (kind == ValueKind::Real) {
        const auto real = std::bit_cast<double>(bits);
        return std::abs(real) < 0x1p63 ? std::optional<std::int64_t>(std::llround(real)) : std::nullopt;
    }
    if (!isText()) return static_cast<std::int64_t>(bits);
    const std::string_view digits = trimmed(text);
    const auto whole = digits.starts_with("0x") ? parseNumber(digits.substr(2), 16) : parseNumber(digits);
    return whole ? static_cast<std::int64_t>(*whole) : parseScaled(digits, 0);
}

std::optional<double> FieldValue::asReal() const {
    if (isText()) return parseReal(trimmed(text));
    if (kind == ValueKind::Real) return std::bit_cast<double>(bits);
    return kind == ValueKind::Signed ? static_cast<double>(static_cast<std::int64_t>(bits))
                                     : static_cast<double>(bits);
}

std::string FieldValue::asText() const {
    return formatValue(value(), kind == ValueKind::Timestamp ? ValueKind::Signed : kind, {});
}

void Fields::clear() {
    m_values.clear();
    m_texts.clear();
}

std::optional<FieldValue> Fields::take(std::string_view name) {
    const auto found = std::ranges::find(m_values, name, &FieldValue::name);
    if (found == m_values.end()) return std::nullopt;
    const FieldValue value = *found;
    m_values.erase(found);
    return value;
}

std::optional<std::int64_t> Fields::takeInteger(std::string_view name) {
    const std::optional<FieldValue> value = take(name);
    return value ? value->asInteger() : std::nullopt;
}

std::string_view Fields::takeText(std::string_view name) {
    const std::optional<FieldValue> value = take(name);
    if (!value) return {};
    return value->isText() ? value->text : keep(value->asText());
}

void Fields::drop(std::initializer_list<std::string_view> names) {
    dropIf([&](const FieldValue& value) { return isOneOf(value.name, names); });
}

void packFields(FieldSpan fields, std::string& into) {
    for (const FieldValue& field : fields) {
        const PackedHead head{field.bits, static_cast<std::uint32_t>(field.name.size()),
                              static_cast<std::uint32_t>(field.text.size()), field.kind, field.role};
        into.append(reinterpret_cast<const char*>(&head), sizeof head).append(field.name).append(field.text);
    }
}

void unpackFields(std::string_view packed, Fields& into) {
    while (!packed.empty()) {
        PackedHead head{};
        std::memcpy(&head, packed.data(), sizeof head);
        packed.remove_prefix(sizeof head);
        into.add({packed.substr(0, head.nameSize), packed.substr(head.nameSize, head.textSize), head.bits,
                  head.kind, head.role});
        packed.remove_prefix(std::size_t{head.nameSize} + head.textSize);
    }
}

}  // namespace lanescope
