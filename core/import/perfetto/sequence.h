#pragma once

// What the packets of one writer share: interned texts, defaults and clocks.

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/exchange/record.h"
#include "core/import/perfetto/message.h"

namespace lanescope::perfetto {

/// How a clock's readings become the trace's time.
struct Clock {
    Time offset = 0;
    std::int64_t multiplier = 1;
    /// Each reading is then what has passed since the last, which `offset` holds.
    bool isIncremental = false;
};

/// The clocks that all writers share.
struct SharedClocks {
    std::map<std::uint64_t, Clock> byId;
    /// The one whose time is the trace's.
    std::optional<std::uint64_t> primary;
};

class Sequence {
public:
    void clear() { *this = {}; }
    void beginPacket() { m_textSize = 0; }

    void intern(std::string_view internedData);
    /// The whole entry; empty if there is none. It lasts until the next intern() or clear().
    std::string_view entry(Tag table, std::uint64_t id) const;
    /// Throws OverLimit once a packet has asked for too much: it can name a long text with each of its bytes.
    std::string_view text(Tag table, std::uint64_t id) const;

    void setDefaults(std::string_view defaults);
    void addSnapshot(std::string_view snapshot, SharedClocks& shared);
    /// Of a packet. It must be asked once for each, since some clocks count from the last.
    Time timeOf(std::uint64_t reading, std::optional<std::uint64_t> clock, const SharedClocks& shared);

    /// Members of a dictionary are named "outer.inner", and an array is JSON. Throws OverLimit.
    void readAnnotation(std::string_view message, Fields& into, std::string_view prefix = {},
                        int depth = 0) const;

    std::uint64_t defaultTrack = 0;
    /// What the times of the oldest events count from.
    std::int64_t microseconds = 0;

private:
    /// Nothing for a dictionary, or an annotation with no value.
    std::optional<FieldValue> valueOf(std::string_view message, TextStore& texts, int depth) const;
    std::string_view nameOf(std::string_view message) const;

    std::map<Tag, std::unordered_map<std::uint64_t, std::string>> m_tables;
    std::map<std::uint64_t, Clock> m_clocks;
    std::optional<std::uint64_t> m_defaultClock;
    /// Of all that text() has given since beginPacket().
    mutable std::size_t m_textSize = 0;
};

/// Record::kNoTime if the product is no time.
Time scaled(std::int64_t reading, std::int64_t multiplier);

}  // namespace lanescope::perfetto
