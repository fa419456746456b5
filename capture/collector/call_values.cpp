#include "capture/collector/call_values.h"

#include <algorithm>

#include "capture/spool/codec.h"

namespace lanescope::collector {
namespace {

template <class T>
T load(ByteView bytes) {
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

template <class Signed>
Value integerAt(ByteView bytes, ValueKind kind) {
    const auto value = load<Signed>(bytes);
    const bool isSigned = kind == ValueKind::Signed || kind == ValueKind::Enum;
    return Value::number(isSigned ? static_cast<std::uint64_t>(std::int64_t{value})
                                  : static_cast<std::make_unsigned_t<Signed>>(value));
}

bool isNumber(ValueKind kind) {
    return kind < ValueKind::Text || kind == ValueKind::Timestamp;
}

Value valueOf(ByteView bytes, ValueKind kind) {
    if (!isNumber(kind)) return Value::data(bytes);
    switch (bytes.size()) {
    case 1: return integerAt<std::int8_t>(bytes, kind);
    case 2: return integerAt<std::int16_t>(bytes, kind);
    case 4:
        return kind == ValueKind::Real ? Value::real(load<float>(bytes))
                                       : integerAt<std::int32_t>(bytes, kind);
    case 8: return integerAt<std::int64_t>(bytes, kind);
    default: return Value::data(bytes);
    }
}

Value valueAt(ByteView bytes, std::size_t offset, const spool::ValueLayout& layout) {
    if (offset + layout.size > bytes.size()) return {};
    return valueOf(bytes.subspan(offset, layout.size), layout.kind);
}

void skip(ByteView& bytes, std::size_t size) {
    bytes = bytes.subspan(std::min(size, bytes.size()));
}

Value takeText(ByteView& texts, ValueKind kind) {
    std::uint64_t length = 0;
    if (!spool::decode(texts, length) || length > texts.size()) return {};
    const Value text = valueOf(texts.first(length), kind);
    skip(texts, spool::padded(length));
    return text;
}

}  // namespace

void readValues(const std::vector<spool::ValueLayout>& layouts, CallBytes call, std::vector<Value>& values) {
    ByteView texts = call.entry;
    skip(texts, call.argumentBytes);
    values.clear();
    for (const spool::ValueLayout& layout : layouts) {
        Value& value = values.emplace_back();
        switch (layout.place) {
        case spool::ValueLayout::Place::Arguments: value = valueAt(call.entry, layout.offset, layout); break;
        case spool::ValueLayout::Place::Text: value = takeText(texts, layout.kind); break;
        case spool::ValueLayout::Place::OutValues:
            if ((call.presentOutValues & 1) != 0) {
                value = valueAt(call.exit, 0, layout);
                skip(call.exit, spool::padded(layout.size));
            }
            call.presentOutValues >>= 1;
            break;
        }
    }
}

}  // namespace lanescope::collector
