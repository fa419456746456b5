#include "core/import/collectives/log_calls.h"

#include <algorithm>
#include "core/base/strings.h"

namespace lanescope::import {

void addFields(const collectives::ApiCall& call, Fields& into) {
    for (std::size_t index = 0; index < collectives::kKeyCount; ++index) {
        const auto key = static_cast<collectives::Key>(index);
        if (!call.has(key)) continue;
        const std::string_view enumerator = enumeratorOf(key, call.get(key));
        into.add(enumerator.empty() ? FieldValue{nameOf(key), {}, call.get(key), kindOf(key)}
                                    : textField(nameOf(key), enumerator));
    }
}

std::string_view takeLine(std::string_view& text) {
    // A terminal's progress bar, and an old Mac, end lines in a carriage return alone.
    const std::string_view whole = text.substr(0, text.find('\n'));
    const std::string_view line = whole.substr(0, whole.find('\r'));
    text.remove_prefix(std::min(line.size() + (line.size() + 1 == whole.size() ? 2 : 1), text.size()));
    return trimmed(line);
}

}  // namespace lanescope::import
