// Finds the events in a JSON file, tells which tool wrote them, and hands each to that tool's dialect.

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/exchange/json_cursor.h"
#include "core/import/chrome/dialect.h"
#include "core/import/importers.h"
#include "core/import/slice_pairer.h"

namespace lanescope::import {
namespace {

constexpr std::string_view kEventsKey = "traceEvents";
constexpr std::string_view kRocprofKey = "rocprofiler-sdk-tool";

class ChromeImport {
public:
    ChromeImport(const Input& input, Assembler& assembler) : m_input(input), m_assembler(assembler) {}

    void run() {
        const char* const events = findEvents();
        if (m_isRocprof) return importRocprofJson(m_input, events, m_assembler);
        const ChromeEventReader reader(m_input.text(), events);
        Progress progress = m_input.progress();

        // These two, which write the largest files, need only one pass.
        reader.peek([&](const ChromeEvent& event) { m_survey.add(event); });
        if (!choose({ownDialect, kinetoDialect})) {
            readTrailer(
                reader.read(progress.part(0, 0.25), [&](const ChromeEvent& event) { m_survey.add(event); }));
            if (!choose({kinetoDialect, rocprof2Dialect, rocprofDialect, rpdDialect, timelineDialect,
                         xprofDialect, interceptDialect, tauDialect}))
                m_dialect = std::make_unique<ChromeDialect>(m_assembler, m_survey);
            m_dialect->prepare(reader, progress.part(0.25, 0.5));
            progress = progress.part(0.5, 1);
        }
        const ReadOutcome outcome =
            reader.read(progress.part(0, 0.95), [&](const ChromeEvent& event) { add(event); });
        m_pairer.finish(m_assembler, progress.part(0.95, 1),
                        [&](const SlicePairer::Slice& slice) { addPaired(slice); });
        readTrailer(outcome);
        m_dialect->finish();
        m_assembler.setFormat(m_dialect->format());
        describeHeader();
        reportDamage(outcome);
    }

private:
    using MakeDialect = std::unique_ptr<ChromeDialect> (*)(Assembler&, const ChromeSurvey&);

    bool choose(std::initializer_list<MakeDialect> dialects) {
        return std::ranges::any_of(
            dialects, [&](MakeDialect make) { return !!(m_dialect = make(m_assembler, m_survey)); });
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw NotATrace(refusalOf(m_input.path(), cause));
    }

    void readHeaderValue(JsonCursor& cursor, std::string_view key) {
        constexpr std::size_t kMostKeys = 1024;
        const bool isText = cursor.peek() != '{' && cursor.peek() != '[';
        const FieldValue value{.name = key,
                               .text = cursor.scalar(),
                               .role = isText ? FieldValue::Role::Plain : FieldValue::Role::Json};
        if (m_survey.header.size() < kMostKeys) m_survey.header.add(value);
    }

    /// Returns where the first may start.
    const char* findEvents() {
        const std::string_view text = m_input.text();
        JsonCursor cursor(std::to_address(text.begin()), m_survey.header.texts());
        if (!cursor.take('{')) {
            // Brackets are passed over between events, so the depth is checked here.
            const std::string_view start = text.substr(0, text.find_first_not_of("[ \t\r\n"));
            if (std::ranges::count(start, '[') > kMaxNesting) refuseNesting();
            return cursor.position();
        }
        try {
            while (cursor.peek() != '}') {
                const std::string_view key = cursor.string();
                cursor.expect(':');
                // Events alone, one after another.
                if (key == "ph") return bareEvents();
                m_isRocprof = key == kRocprofKey;
                if (m_isRocprof) return cursor.position();
                if (key == kEventsKey) return enterArray(cursor);
                readHeaderValue(cursor, key);
                cursor.take(',');
            }
        } catch (const BadJson& error) {
            const std::size_t key = text.find(fmt::format("\"{}\"", kEventsKey));
            if (key == std::string_view::npos)
                refuse(fmt::format("it is broken JSON at {}, and has no \"traceEvents\"", placeOf(error.at)));
            m_assembler.warn(fmt::format("The JSON before the events is broken at {}; the events are shown.",
                                         placeOf(error.at)));
            cursor.moveTo(text.data() + key + kEventsKey.size() + 2);
            cursor.take(':');
            return enterArray(cursor);
        }
        if (cursor.take('}') && (cursor.take(',') || cursor.take('{'))) return bareEvents();
        refuse("it is JSON with no \"traceEvents\", and so not a trace");
    }

    const char* bareEvents() {
        m_survey.header.clear();
        return m_input.text().data();
    }

    const char* enterArray(JsonCursor& cursor) {
        if (!cursor.take('[') && cursor.peek() != 0) refuse("its \"traceEvents\" is not a list");
        m_isInObject = true;
        return cursor.position();
    }

    void readTrailer(const ReadOutcome& outcome) {
        if (!m_isInObject || !outcome.end || std::exchange(m_hasReadTrailer, true)) return;
        JsonCursor cursor(outcome.end, m_survey.header.texts());
        try {
            while (cursor.take(',') && cursor.peek() != '}') {
                const std::string_view key = cursor.string();
                cursor.expect(':');
                readHeaderValue(cursor, key);
            }
            cursor.expect('}');
            if (cursor.peek() != 0) cursor.fail();
        } catch (const BadJson& error) {
            m_assembler.warn(fmt::format("What follows the events is cut or broken, at {}, and is left out.",
                                         placeOf(error.at)));
        }
    }

    std::string placeOf(const char* at) const {
        return fmt::format("byte {}", formatCount(static_cast<std::uint64_t>(at - m_input.text().data())));
    }

    void add(const ChromeEvent& event) {
        if (event.phase == 'M') return m_survey.add(event);
        // A slice with no time is kept as untimed.
        if (event.start == Record::kNoTime && event.phase != 'X')
            return m_assembler.skip("with no usable time");
        switch (event.phase) {
        case 'C': return m_dialect->addCounter(event);
        case 's':
        case 't':
        case 'f': return m_dialect->addFlowPoint(event);
        case 'B':
        case 'b':
        case 'S': return m_pairer.begin(laneOf(event), event.start, withIdentity(event));
        case 'E':
        case 'e':
        case 'F': return m_pairer.end(laneOf(event), event.start, event.fields);
        case 'n':
        case 'T':
        case 'p': return m_dialect->addAsyncSlice(event);
        default: return m_dialect->addSlice(event);
        }
    }

    static std::uint64_t laneOf(const ChromeEvent& event) {
        const bool isAsync = event.phase != 'B' && event.phase != 'E';
        const std::string key =
            !isAsync ? rowKey(event.pid, event.tid)
                     : rowKey(rowKey(event.hasLocalId ? event.pid : "", event.category), event.id);
        return std::hash<std::string>()(key);
    }

    /// What addPaired() needs to make the event again, and then its fields.
    FieldSpan withIdentity(const ChromeEvent& event) {
        m_fields.clear();
        for (const std::string_view text :
             {std::string_view(&event.phase, 1), event.name, event.category, event.pid, event.tid})
            m_fields.add(textField({}, text));
        m_fields.add(event.fields);
        return m_fields;
    }

    void addPaired(const SlicePairer::Slice& slice) {
        const FieldSpan all = slice.fields;
        const ChromeEvent event{.phase = 'X',
                                .isUnfinished = slice.isUnfinished,
                                .name = all[1].text,
                                .category = all[2].text,
                                .pid = all[3].text,
                                .tid = all[4].text,
                                .start = slice.start,
                                .end = slice.end,
                                .fields = all.subspan(5)};
        all[0].text == "B" ? m_dialect->addSlice(event) : m_dialect->addAsyncSlice(event);
    }

    void describeHeader() {
        for (const std::string_view key : {"samples", "systemTraceEvents"}) {
            if (trimmed(textOf(m_survey.header, key), "[] \t\r\n").empty()) continue;
            m_assembler.warn(fmt::format("The file's \"{}\" are not shown.", key));
        }
        m_survey.header.drop({"samples", "systemTraceEvents", "stackFrames", "deviceProperties",
                              "displayTimeUnit", "lanescope"});
        m_assembler.describe(m_survey.header);
    }

    void reportDamage(const ReadOutcome& outcome) {
        if (m_assembler.eventCount() == 0 && !m_isInObject && outcome.badRecords > 0)
            refuse("it is JSON, but none of what it lists is a trace event");
        m_assembler.skip(
            "of JSON that could not be read", [&] { return placeOf(outcome.firstBad); }, outcome.badRecords);
        if (outcome.isCut) {
            m_assembler.skip("cut off where the file ends early");
        } else if (m_isInObject && !outcome.end) {
            m_assembler.warn("The file ends early, between two events; all that it holds is shown.");
        }
    }

    const Input& m_input;
    Assembler& m_assembler;
    ChromeSurvey m_survey;
    std::unique_ptr<ChromeDialect> m_dialect;
    SlicePairer m_pairer;
    Fields m_fields;
    bool m_isRocprof = false;
    bool m_isInObject = false;
    bool m_hasReadTrailer = false;
};

}  // namespace

void importJson(const Input& input, Assembler& assembler) {
    ChromeImport(input, assembler).run();
}

}  // namespace lanescope::import
