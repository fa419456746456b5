#pragma once

// Writes JSON that strict readers take, straight into a buffer: an export has millions of small objects.

#include <string>
#include <string_view>

#include "core/exchange/fields.h"

namespace lanescope {

/// Bytes that are not UTF-8 become U+FFFD.
void appendJsonString(std::string& out, std::string_view text);

/// NaN and the infinities become strings.
void appendJsonValue(std::string& out, const FieldValue& field);

/// "a":1,"b":2 without braces, after a comma unless `out` ends in one that opens.
void appendJsonMembers(std::string& out, FieldSpan fields, std::string_view namePrefix = {});

std::string toJsonObject(FieldSpan fields);

}  // namespace lanescope
