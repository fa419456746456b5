#pragma once

// Reads the array of events in Chrome's trace format, on all cores.
//
// The text is cut into windows. A thread guesses where its window's first event starts, and parses from
// there. Windows are handed on in order, and one whose guess was not where the last one ended is parsed
// again, so the result is always that of reading from the start.

#include <functional>
#include <string_view>

#include "core/base/progress.h"
#include "core/exchange/record.h"

namespace lanescope::import {

/// Its texts last for one visit. Ids are text, so that 2 and "2" are the same.
struct ChromeEvent {
    char phase = 0;
    bool bindsToEnclosing = false;
    /// The id holds only within its process.
    bool hasLocalId = false;
    /// Of a slice that was begun and never ended.
    bool isUnfinished = false;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view id;
    Time start = Record::kNoTime;
    Time end = Record::kNoTime;
    /// Its "args", and any keys of its own that are not among the above.
    FieldSpan fields;
};

struct ReadOutcome {
    /// Past the closing bracket; null if there was none.
    const char* end = nullptr;
    std::uint64_t badRecords = 0;
    const char* firstBad = nullptr;
    /// The text stops within an event, which is not among the bad ones.
    bool isCut = false;
};

class ChromeEventReader {
public:
    using Visitor = std::function<void(const ChromeEvent&)>;

    /// `text` is an Input's, and the first event may start at `begin`.
    ChromeEventReader(std::string_view text, const char* begin) : m_text(text), m_begin(begin) {}

    /// Visits the first window's events.
    void peek(const Visitor& visit) const;
    /// Visits all in order, on any thread but one at a time. Throws OverLimit or Cancelled.
    ReadOutcome read(const Progress& progress, const Visitor& visit) const;

private:
    std::string_view m_text;
    const char* m_begin;
};

}  // namespace lanescope::import
