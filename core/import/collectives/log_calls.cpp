#include "core/import/collectives/log_calls.h"

#include <memory>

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

void forEachLine(const Input& input, const Progress& progress,
                 const std::function<void(std::string_view, std::uint64_t)>& visit) {
    Input::Pass pass(input.text(), progress);
    std::uint64_t number = 0;
    for (std::string_view rest = input.text(); !rest.empty();) {
        std::string_view lines = takeUpTo(rest, '\n');
        // A terminal's progress bar, and an old Mac, end lines in a carriage return alone.
        do {
            pass.reach(std::to_address(lines.begin()));
            visit(trimmed(takeUpTo(lines, '\r')), ++number);
        } while (!lines.empty());
    }
}

}  // namespace lanescope::import
