#pragma once

#include <set>

#include "core/base/strings.h"
#include "core/import/chrome/event_reader.h"

namespace lanescope::import {

/// What a file says of its processes and threads, and the signs of which tool wrote it. Any of this may stand
/// after the events that it concerns.
class ChromeSurvey {
public:
    struct Row {
        std::string name;
        std::string labels;
        std::optional<std::int64_t> sortIndex;
    };

    void add(const ChromeEvent& event);

    // Each is empty if the file does not describe it.
    const Row& process(std::string_view pid) const;
    const Row& thread(std::string_view pid, std::string_view tid) const;

    template <typename Predicate>
    bool hasProcessNamed(Predicate matches) const {
        return std::ranges::any_of(m_processes,
                                   [&](const auto& entry) { return matches(entry.second.name); });
    }
    /// Of a slice or a flow, or the name of a record of metadata.
    bool hasCategory(std::string_view category) const { return m_categories.contains(category); }
    /// Whether a slice has this field and no other.
    bool hasSoleField(std::string_view name) const { return m_soleFields.contains(name); }

    /// The top-level keys beside the events.
    Fields header;

private:
    TextMap<Row> m_processes;
    TextMap<Row> m_threads;
    std::set<std::string, std::less<>> m_categories;
    std::set<std::string, std::less<>> m_soleFields;
};

/// One text for a pair of ids.
std::string rowKey(std::string_view pid, std::string_view tid);

}  // namespace lanescope::import
