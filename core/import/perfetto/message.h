#pragma once

// Reads Protocol Buffers messages without a schema. All of it throws protozero::exception at damage.

#include <protozero/pbf_reader.hpp>

#include <bit>
#include <cstring>
#include <string_view>

#include "core/exchange/perfetto_fields.h"

namespace lanescope::perfetto {

/// The part that its type lacks is empty, or 0.
struct WireField {
    Tag tag = 0;
    std::uint64_t number = 0;
    std::string_view data;
    bool isData = false;

    std::int64_t signedNumber() const { return static_cast<std::int64_t>(number); }
    double real() const { return std::bit_cast<double>(number); }
};

template <typename Visit>
void forEachField(std::string_view message, Visit visit) {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
        WireField field{reader.tag()};
        switch (reader.wire_type()) {
        case protozero::pbf_wire_type::varint: field.number = reader.get_uint64(); break;
        case protozero::pbf_wire_type::fixed64: field.number = reader.get_fixed64(); break;
        case protozero::pbf_wire_type::fixed32: field.number = reader.get_fixed32(); break;
        default:
            const protozero::data_view view = reader.get_view();
            field.data = {view.data(), view.size()};
            field.isData = true;
        }
        visit(field);
    }
}

/// The last with this tag. Its own tag is 0 if there is none.
inline WireField fieldOf(std::string_view message, Tag tag) {
    WireField found;
    forEachField(message, [&](const WireField& field) {
        if (field.tag == tag) found = field;
    });
    return found;
}

/// Of a repeated field, packed or not.
template <typename Visit>
void forEachNumber(const WireField& field, bool isFixed, Visit visit) {
    if (!field.isData) return visit(field.number);
    const char* const end = field.data.data() + field.data.size();
    for (const char* at = field.data.data(); end - at >= (isFixed ? 8 : 1);) {
        std::uint64_t number = 0;
        if (isFixed) {
            std::memcpy(&number, at, sizeof number);
            at += sizeof number;
        } else {
            number = protozero::decode_varint(&at, end);
        }
        visit(number);
    }
}

}  // namespace lanescope::perfetto
