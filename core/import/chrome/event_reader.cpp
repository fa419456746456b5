#include "core/import/chrome/event_reader.h"

#include <algorithm>
#include <cstring>

#include "core/base/decimal.h"
#include "core/base/ordered_work.h"
#include "core/base/strings.h"
#include "core/exchange/json_cursor.h"
#include "core/import/input.h"

namespace lanescope::import {
namespace {

constexpr int kNanosecondDigits = 3;
constexpr std::size_t kWindowSize = std::size_t{256} << 10;

/// The events that start in one stretch of the text.
class Window {
public:
    explicit Window(std::string_view text) : m_textEnd(text.data() + text.size()) {}

    /// Parses the events from `at` on that start before `limit`.
    void parse(const char* at, const char* limit) {
        m_events.clear();
        m_fieldEnds.clear();
        m_fields.clear();
        outcome = {};
        begin = at = skipSeparators(at);
        while (at < limit && !outcome.end) at = skipSeparators(parseRecord(at));
        next = at;
    }

    /// The first place from `at` on, and before `limit`, where a whole event stands; or else `limit`.
    const char* findEvent(const char* at, const char* limit) {
        for (; (at = static_cast<const char*>(std::memchr(at, '{', limit - at))) != nullptr; ++at) {
            // This passes over an event's own "args" cheaply.
            if (at[-1] == ':' || (at[-1] == ' ' && at[-2] == ':') || !startsWithKey(at)) continue;
            const std::size_t fieldCount = m_fields.size();
            ChromeEvent event;
            try {
                parseEvent(at, event);
            } catch (const BadJson&) {
                event.phase = 0;
            }
            m_fields.cutTo(fieldCount);
            if (event.phase != 0) return at;
        }
        return limit;
    }

    void visitEvents(const ChromeEventReader::Visitor& visit) {
        const FieldSpan all = m_fields;
        for (std::size_t i = 0, first = 0; i < m_events.size(); first = m_fieldEnds[i++]) {
            m_events[i].fields = all.subspan(first, m_fieldEnds[i] - first);
            visit(m_events[i]);
        }
    }

    /// Where its first record starts, and the one after its last.
    const char* begin = nullptr;
    const char* next = nullptr;
    ReadOutcome outcome;

private:
    bool startsWithKey(const char* at) {
        m_cursor.moveTo(at + 1);
        return m_cursor.peek() == '"';
    }

    const char* skipSeparators(const char* at) const {
        while (at < m_textEnd && (static_cast<unsigned char>(*at) <= ' ' || *at == ',')) ++at;
        return at;
    }

    /// Whether a bracket is the array's end, and not left over from a broken event or between two arrays.
    bool endsArray(const char* at) const {
        at = skipSeparators(at + 1);
        return at == m_textEnd || (*at != '{' && *at != '[');
    }

    void countBad(const char* at) {
        if (outcome.badRecords++ == 0) outcome.firstBad = at;
    }

    /// Returns where the next may start.
    const char* parseRecord(const char* at) {
        if (*at == ']' && endsArray(at)) return outcome.end = at + 1;
        if (*at == ']' || *at == '[') return at + 1;
        const std::size_t fieldCount = m_fields.size();
        ChromeEvent& event = m_events.emplace_back();
        const char* after = nullptr;
        try {
            after = parseEvent(at, event);
            if (event.phase != 0) {
                m_fieldEnds.push_back(m_fields.size());
                return after;
            }
            // Several tools begin or end the array with an empty object.
            if (startsWithKey(at)) countBad(at);
        } catch (const BadJson& error) {
            after = findEvent(at + 1, m_textEnd);
            const bool isLast = after == m_textEnd;
            outcome.isCut = isLast && skipSeparators(error.at) == m_textEnd;
            if (!outcome.isCut) countBad(at);
            if (isLast && !outcome.isCut) outcome.end = findArrayEnd(error.at);
        }
        m_events.pop_back();
        m_fields.cutTo(fieldCount);
        return after;
    }

    /// After a last event that is broken.
    const char* findArrayEnd(const char* at) {
        for (; (at = static_cast<const char*>(std::memchr(at, '}', m_textEnd - at))) != nullptr; ++at) {
            if (const char* after = skipSeparators(at + 1); *after == ']') return after + 1;
        }
        return nullptr;
    }

    Time time() {
        const std::optional<Time> nanoseconds = parseScaled(m_cursor.scalar(), kNanosecondDigits);
        return nanoseconds ? addTimes(*nanoseconds, 0) : Record::kNoTime;
    }

    void readArguments() {
        if (m_cursor.peek() != '{') return m_cursor.readField("args", m_fields);
        m_cursor.object([&](std::string_view key) { m_cursor.readField(key, m_fields); });
    }

    void readOtherKey(std::string_view key, ChromeEvent& event) {
        if (key == "id2" && m_cursor.peek() == '{') {
            m_cursor.object([&](std::string_view scope) {
                event.hasLocalId = scope == "local";
                event.id = m_cursor.scalar();
            });
        } else if (key == "s") {
            // It says only how tall to draw an instant.
            m_cursor.skipValue();
        } else {
            m_cursor.readField(key, m_fields);
        }
    }

    /// Returns its end.
    const char* parseEvent(const char* at, ChromeEvent& event) {
        Time duration = Record::kNoTime;
        m_cursor.moveTo(at);
        m_cursor.object([&](std::string_view key) {
            if (key == "ph") {
                const std::string_view phase = m_cursor.scalar();
                event.phase = phase.size() == 1 ? phase[0] : '\0';
            } else if (key == "cat") {
                event.category = m_cursor.scalar();
            } else if (key == "name") {
                event.name = m_cursor.scalar();
            } else if (key == "pid") {
                event.pid = m_cursor.scalar();
            } else if (key == "tid") {
                event.tid = m_cursor.scalar();
            } else if (key == "ts") {
                event.start = time();
            } else if (key == "dur") {
                duration = time();
            } else if (key == "args") {
                readArguments();
            } else if (key == "id") {
                event.id = m_cursor.scalar();
            } else if (key == "bp") {
                event.bindsToEnclosing = m_cursor.scalar() == "e";
            } else {
                readOtherKey(key, event);
            }
        });
        event.end = event.phase == 'X' ? addTimes(event.start, duration) : event.start;
        return m_cursor.position();
    }

    const char* m_textEnd;
    std::vector<ChromeEvent> m_events;
    std::vector<std::size_t> m_fieldEnds;
    Fields m_fields;
    JsonCursor m_cursor{m_textEnd, m_fields.texts()};
};

}  // namespace

void ChromeEventReader::peek(const Visitor& visit) const {
    Window window(m_text);
    window.parse(m_begin,
                 m_begin + std::min<std::size_t>(kWindowSize, m_text.data() + m_text.size() - m_begin));
    window.visitEvents(visit);
}

ReadOutcome ChromeEventReader::read(const Progress& progress, const Visitor& visit) const {
    const auto size = static_cast<std::size_t>(m_text.data() + m_text.size() - m_begin);
    const auto boundary = [&](std::size_t index) { return m_begin + std::min(index * kWindowSize, size); };
    Input::Pass pass(m_text, progress);
    ReadOutcome total;
    const char* expected = m_begin;

    const auto guess = [&](std::size_t index, Window& window) {
        const char* const limit = boundary(index + 1);
        try {
            const char* const first = index == 0 ? m_begin : window.findEvent(boundary(index), limit);
            // In a long run of zeros, as a crash leaves, every window would else search to its end.
            window.begin = nullptr;
            if (first != limit) window.parse(first, limit);
        } catch (const OverLimit&) {
            // It counts only if reading from the right place meets it too.
            window.begin = nullptr;
        }
    };
    const auto deliver = [&](std::size_t index, Window& window) {
        if (window.begin != expected && (index > 0 || !window.begin))
            window.parse(expected, boundary(index + 1));
        window.visitEvents(visit);
        expected = window.next;
        if (total.badRecords == 0) total.firstBad = window.outcome.firstBad;
        total.badRecords += window.outcome.badRecords;
        total.isCut |= window.outcome.isCut;
        total.end = window.outcome.end;
        pass.reach(boundary(index + 1));
        return !total.end;
    };
    runInOrder<Window>(
        size / kWindowSize + 1, [&] { return std::make_unique<Window>(m_text); }, guess, deliver);
    return total;
}

}  // namespace lanescope::import
