#pragma once

// Named values on their way between a trace and another tool's format.

#include <bit>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/values.h"

namespace lanescope {

/// It owns neither of its texts.
struct FieldValue {
    /// See field_type.
    enum class Role : std::uint8_t { Plain, Json, Counter };

    std::string_view name;
    std::string_view text;
    std::uint64_t bits = 0;
    /// Text, or a kind of number.
    ValueKind kind = ValueKind::Text;
    Role role = Role::Plain;

    bool isText() const { return kind == ValueKind::Text; }
    Value value() const { return isText() ? Value::text(text) : Value::number(bits); }

    // Tools write numbers as text too, so these read both. A number beyond 63 bits keeps its bits.
    std::optional<std::int64_t> asInteger() const {
        return kind == ValueKind::Signed ? std::optional(static_cast<std::int64_t>(bits)) : otherAsInteger();
    }
    std::optional<double> asReal() const;
    std::string asText() const;

private:
    std::optional<std::int64_t> otherAsInteger() const;
};

inline FieldValue textField(std::string_view name, std::string_view text) {
    return {name, text};
}
inline FieldValue numberField(std::string_view name, std::int64_t number,
                              ValueKind kind = ValueKind::Signed) {
    return {name, {}, static_cast<std::uint64_t>(number), kind};
}
inline FieldValue realField(std::string_view name, double number) {
    return {name, {}, std::bit_cast<std::uint64_t>(number), ValueKind::Real};
}
inline FieldValue counterField(std::string_view name, double number) {
    return {name, {}, std::bit_cast<std::uint64_t>(number), ValueKind::Real, FieldValue::Role::Counter};
}

using FieldSpan = std::span<const FieldValue>;

/// Null if there is none.
inline const FieldValue* findField(FieldSpan fields, std::string_view name) {
    for (const FieldValue& field : fields) {
        if (field.name == name) return &field;
    }
    return nullptr;
}
inline std::optional<std::int64_t> integerOf(FieldSpan fields, std::string_view name) {
    const FieldValue* field = findField(fields, name);
    return field ? field->asInteger() : std::nullopt;
}
/// Empty unless it is there, and is text.
inline std::string_view textOf(FieldSpan fields, std::string_view name) {
    const FieldValue* field = findField(fields, name);
    return field ? field->text : std::string_view();
}

/// Keeps texts in place until it is cleared.
class TextStore {
public:
    std::string_view keep(std::string text) { return m_texts.emplace_back(std::move(text)); }
    void clear() { m_texts.clear(); }

private:
    std::deque<std::string> m_texts;
};

/// One record's values. An importer takes out those that it understands, and stores the rest as they are.
class Fields {
public:
    Fields() = default;
    /// It borrows the texts.
    explicit Fields(FieldSpan values) : m_values(values.begin(), values.end()) {}
    // A copy's texts would be the original's.
    Fields(const Fields&) = delete;
    Fields& operator=(const Fields&) = delete;

    operator FieldSpan() const { return m_values; }
    auto begin() { return m_values.begin(); }
    auto end() { return m_values.end(); }
    auto begin() const { return m_values.begin(); }
    auto end() const { return m_values.end(); }
    std::size_t size() const { return m_values.size(); }
    bool empty() const { return m_values.empty(); }

    // Inlined, a value is made in place. Else it is stored in parts and read back whole, which stalls.
    [[gnu::always_inline]] void add(const FieldValue& value) { m_values.emplace_back() = value; }
    void add(FieldSpan values) { m_values.insert(m_values.end(), values.begin(), values.end()); }
    void addText(std::string_view name, std::string text) { add(textField(name, keep(std::move(text)))); }
    TextStore& texts() { return m_texts; }
    std::string_view keep(std::string text) { return m_texts.keep(std::move(text)); }
    void clear();
    void cutTo(std::size_t count) { m_values.resize(count); }

    std::optional<FieldValue> take(std::string_view name);
    std::optional<std::int64_t> takeInteger(std::string_view name);
    /// A number becomes its digits. Empty if it is not there.
    std::string_view takeText(std::string_view name);
    void drop(std::initializer_list<std::string_view> names);
    template <typename Predicate>
    void dropIf(Predicate isUnwanted) {
        std::erase_if(m_values, isUnwanted);
    }

private:
    std::vector<FieldValue> m_values;
    TextStore m_texts;
};

/// Appends the values as bytes that only unpackFields() reads, in this process.
void packFields(FieldSpan fields, std::string& into);
/// The values' texts lie in `packed`.
void unpackFields(std::string_view packed, Fields& into);

}  // namespace lanescope
