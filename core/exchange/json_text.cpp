#include "core/exchange/json_text.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace lanescope {

void appendJsonString(std::string& out, std::string_view text) {
    const auto isPlain = [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::ranges::all_of(text, isPlain)) {
        out.append(1, '"').append(text).append(1, '"');
    } else {
        out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
}

void appendJsonValue(std::string& out, const FieldValue& field) {
    // What was read leniently, or came in a capture, need not be JSON at all.
    if (field.role == FieldValue::Role::Json && nlohmann::json::accept(field.text) &&
        field.text.find_first_of(std::string_view("\0\xef", 2)) == std::string_view::npos) {
        out += field.text;
    } else if (field.isText()) {
        appendJsonString(out, field.text);
    } else if (field.kind == ValueKind::Real) {
        const std::string digits = field.asText();
        if (!std::isfinite(*field.asReal())) return appendJsonString(out, digits);
        out += digits;
    } else if (field.kind == ValueKind::Pointer) {
        appendJsonString(out, field.asText());
    } else {
        out += field.asText();
    }
}

void appendJsonMembers(std::string& out, FieldSpan fields, std::string_view namePrefix) {
    for (const FieldValue& field : fields) {
        if (!out.ends_with('{')) out += ',';
        const std::size_t nameStart = out.size() + 1;
        appendJsonString(out, field.name);
        out.insert(nameStart, namePrefix);
        out += ':';
        appendJsonValue(out, field);
    }
}

std::string toJsonObject(FieldSpan fields) {
    std::string text = "{";
    appendJsonMembers(text, fields);
    return text + '}';
}

}  // namespace lanescope
