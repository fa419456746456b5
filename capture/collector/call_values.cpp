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

Value valueAt(ByteView bytes, std::size_t offset, const spool::ValueLayout& layout) {
    if (offset + layout.size > bytes.size()) return {};
    bytes = bytes.subspan(offset, layout.size);
    const ValueKind kind = layout.kind;
    if (kind == ValueKind::Binary || kind == ValueKind::Dim3) return Value::data(bytes);
    switch (layout.size) {
    case 1: return integerAt<std::int8_t>(bytes, kind);
    case 2: return integerAt<std::int16_t>(bytes, kind);
    case 4:
        return kind == ValueKind::Real ? Value::real(load<float>(bytes))
                                       : integerAt<std::int32_t>(bytes, kind);
    case 8: return integerAt<std::int64_t>(bytes, kind);
    default: return {};
    }
}

void skip(ByteView& bytes, std::size_t size) {
    bytes = bytes.subspan(std::min(size, bytes.size()));
}

Value takeText(ByteView& texts) {
    std::uint64_t length = 0;
    if (!spool::decode(texts, length) || length > texts.size()) return {};
    const Value text = Value::data(texts.first(length));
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
        case spool::ValueLayout::Place::Text: value = takeText(texts); break;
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
