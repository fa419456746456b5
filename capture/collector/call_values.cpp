#include "capture/collector/call_values.h"

#include <algorithm>

#include "capture/spool/codec.h"
#include "capture/spool/record_coding.h"

namespace lanescope::collector {
namespace {

template <class Signed>
std::uint64_t integerAt(ByteView bytes, ValueKind kind) {
    const auto value = spool::loadWord<Signed>(bytes.data());
    const bool isSigned = kind == ValueKind::Signed || kind == ValueKind::Enum;
    return isSigned ? static_cast<std::uint64_t>(std::int64_t{value})
                    : static_cast<std::make_unsigned_t<Signed>>(value);
}

/// It is filled in place: copying a value right after its fields were stored stalls the processor.
inline void readValue(ByteView bytes, ValueKind kind, Value& value) {
    const bool isNumber = kind < ValueKind::Text || kind == ValueKind::Timestamp;
    value.form = Value::Form::Number;
    if (isNumber && bytes.size() == 8) {
        value.bits = spool::loadWord<std::uint64_t>(bytes.data());
    } else if (isNumber && bytes.size() == 4) {
        value.bits = kind == ValueKind::Real ? Value::real(spool::loadWord<float>(bytes.data())).bits
                                             : integerAt<std::int32_t>(bytes, kind);
    } else if (isNumber && bytes.size() == 2) {
        value.bits = integerAt<std::int16_t>(bytes, kind);
    } else if (isNumber && bytes.size() == 1) {
        value.bits = integerAt<std::int8_t>(bytes, kind);
    } else {
        value.form = Value::Form::Data;
        value.bytes = bytes;
    }
}

void skip(ByteView& bytes, std::size_t size) {
    bytes = bytes.subspan(std::min(size, bytes.size()));
}

}  // namespace

void readValues(const std::vector<spool::ValueLayout>& layouts, const CallBytes& call,
                std::vector<Value>& values) {
    ByteView texts = call.entry;
    skip(texts, call.argumentBytes);
    ByteView outValues = call.exit;
    unsigned present = call.presentOutValues;
    values.resize(layouts.size());
    auto value = values.begin();
    for (const auto [place, kind, offset, size] : layouts) {
        value->form = Value::Form::Absent;
        switch (place) {
        case spool::ValueLayout::Place::Arguments:
            if (std::size_t{offset} + size <= call.entry.size())
                readValue(call.entry.subspan(offset, size), kind, *value);
            break;
        case spool::ValueLayout::Place::Text:
            if (std::uint64_t length = 0; spool::decode(texts, length) && length <= texts.size()) {
                readValue(texts.first(length), kind, *value);
                skip(texts, spool::padded(length));
            }
            break;
        case spool::ValueLayout::Place::OutValues:
            if ((present & 1) != 0) {
                if (size <= outValues.size()) readValue(outValues.first(size), kind, *value);
                skip(outValues, spool::padded(size));
            }
            present >>= 1;
            break;
        }
        ++value;
    }
}

}  // namespace lanescope::collector
