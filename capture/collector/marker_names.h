#pragma once

// Names the markers of all processes. Programs put step numbers into them, and a capture keeps its names in
// memory, so only the first many texts become names. A later one is named by its pattern, such as "step #",
// and keeps its text as a value.

#include <string>
#include <tuple>
#include <unordered_map>

#include "core/lsc/trace_builder.h"

namespace lanescope::collector {

class MarkerNames {
public:
    struct Name {
        StringId id = StringId::Empty;
        /// Whether it is the text itself.
        bool isWhole = false;
    };

    explicit MarkerNames(TraceBuilder& builder) : m_builder(&builder) {}

    Name nameOf(std::string_view text);

    auto members() { return std::tie(m_ids); }

private:
    struct Hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };

    /// Nothing if it is new, and there are `limit` names.
    std::optional<StringId> intern(std::string_view text, std::size_t limit);

    TraceBuilder* m_builder;
    std::unordered_map<std::string, StringId, Hash, std::equal_to<>> m_ids;
};

}  // namespace lanescope::collector
