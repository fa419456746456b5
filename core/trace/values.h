#pragma once

// The named values of an event: a call's arguments, or any extra fields. A trace stores each signature
// once, so readers need no knowledge of an API. Enumerators' numbers are stored in files.

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"
#include "core/trace/ids.h"

namespace lanescope {

/// What a Value means. Text, Binary, Dim3 and the lists take Value::data(), and the rest Value::number().
enum class ValueKind : std::uint8_t {
    Unsigned,
    /// Sign-extended to 64 bits.
    Signed,
    /// The bits of a double: see Value::real().
    Real,
    Bool,
    /// An address or a handle.
    Pointer,
    /// Sign-extended, and named by Field::enumeration.
    Enum,
    /// Bits, named by Field::enumeration if there is one.
    Flags,
    Text,
    Binary,
    /// Value::data() of three little-endian 32-bit numbers, which are the bytes of a Dim3.
    Dim3,
    /// Value::data() of little-endian 64-bit numbers.
    UnsignedList,
    /// The same, of addresses, handles or bits.
    PointerList,
    /// A Time on the capture's clock.
    Timestamp,
};

inline constexpr ValueKind kLastValueKind = ValueKind::Timestamp;

/// The names of fields that have a meaning to Lanescope.
namespace field_name {

// Of device work.
inline constexpr const char* kQueued = "queued";
inline constexpr const char* kSubmitted = "submitted";

// Of a marker.
/// Its whole text, where its name is only the pattern of that, because the capture has very many.
inline constexpr const char* kMessage = "message";
inline constexpr const char* kCategory = "category";
inline constexpr const char* kPayload = "payload";
/// As 0xAARRGGBB.
inline constexpr const char* kColor = "color";

}  // namespace field_name

/// The values of Field::type that have a meaning to Lanescope.
namespace field_type {

/// A hardware counter of a kernel, which tables show as a column.
inline constexpr std::string_view kCounter = "counter";
/// Text that is a JSON list or object.
inline constexpr std::string_view kJson = "json";

}  // namespace field_type

struct Enumerator {
    std::int64_t value = 0;
    std::string name;

    friend bool operator==(const Enumerator&, const Enumerator&) = default;
};

struct Enumeration {
    std::string name;
    std::vector<Enumerator> enumerators;

    friend bool operator==(const Enumeration&, const Enumeration&) = default;
};

struct Field {
    std::string name;
    /// As the API declares it, such as "hipStream_t". May be empty.
    std::string type;
    ValueKind kind = ValueKind::Unsigned;
    EnumId enumeration = EnumId::None;
    /// The value is what the call stored through this parameter.
    bool out = false;

    friend bool operator==(const Field&, const Field&) = default;
};

struct Signature {
    std::vector<Field> fields;
    /// Names Event::result. None for a call that returns no code.
    EnumId result = EnumId::None;

    friend bool operator==(const Signature&, const Signature&) = default;
};

/// One value on its way into or out of storage. It does not own its data. The default is an absent value,
/// such as the out-value of a call that failed.
struct Value {
    enum class Form : std::uint8_t { Absent, Number, Data };

    Form form = Form::Absent;
    std::uint64_t bits = 0;
    ByteView bytes;

    static constexpr Value number(std::uint64_t bits) { return {Form::Number, bits, {}}; }
    static constexpr Value real(double value) { return number(std::bit_cast<std::uint64_t>(value)); }
    static constexpr Value data(ByteView bytes) { return {Form::Data, 0, bytes}; }
    static Value text(std::string_view text) { return data(std::as_bytes(std::span(text))); }
};

/// A value as read from a trace.
struct NamedValue {
    Field field;
    Value::Form form = Value::Form::Absent;
    std::uint64_t bits = 0;
    Bytes bytes;
    /// For people: "42", "0x7f00", "hipMemcpyHostToDevice", "16 × 16 × 1". Empty if absent. Text is as it
    /// was stored, so pass it through printable() for a terminal.
    std::string text;
};

/// Writes `value` as NamedValue::text. `names` is the field's enumeration, which may be empty.
std::string formatValue(const Value& value, ValueKind kind, const Enumeration& names);

}  // namespace lanescope
