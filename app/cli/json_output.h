#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "app/cli/output.h"

namespace lanescope::cli {

using Json = nlohmann::ordered_json;

/// What is unknown is null.
template <typename Value>
Json orNull(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

inline Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

/// Names come from files, so bytes that are not UTF-8 are replaced rather than refused.
inline std::string jsonText(const Json& object) {
    return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline void printJson(const Json& object) {
    print(jsonText(object));
}

}  // namespace lanescope::cli
