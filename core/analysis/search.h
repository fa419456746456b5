#pragma once

#include <optional>
#include <stop_token>
#include <string_view>
#include <unordered_set>

#include "core/trace/trace.h"

namespace lanescope {

/// The events whose name holds a text, in either case of ASCII letters. Samples of counters are not among
/// them.
class NameSearch {
public:
    enum class Direction : std::uint8_t { Forward, Backward };

    /// A place in the order of all events, which is by start and then by id.
    struct Place {
        Time start = 0;
        EventId id;

        friend auto operator<=>(const Place&, const Place&) = default;
    };

    /// It reads no event. An empty text matches nothing.
    NameSearch(const Trace& trace, std::string_view text);

    std::uint64_t count() const { return m_count; }
    bool matches(StringId name) const { return m_names.contains(name); }

    /// The nearest past `from`, going round at the end. Its cost follows the distance. Throws Cancelled.
    std::optional<PlacedEvent> next(const Trace& trace, Place from, Direction direction,
                                    const std::stop_token& stop = {}) const;

private:
    std::optional<PlacedEvent> nextWithoutTurning(const Trace& trace, Place from, Direction direction,
                                                  const std::stop_token& stop) const;

    std::unordered_set<StringId> m_names;
    std::vector<EventKind> m_kinds;
    std::uint64_t m_count = 0;
};

}  // namespace lanescope
