#include "core/import/atp/calls.h"

#include <fmt/core.h>

#include <deque>

#include "core/base/decimal.h"
#include "core/exchange/atp_layout.h"
#include "core/import/atp/lines.h"

namespace lanescope::atp {
namespace {

/// The lines of several blocks, with a view of the next few.
class Entries {
public:
    static constexpr std::size_t kLookAhead = 64;

    Entries(std::span<const std::string_view> blocks, const Progress& progress)
        : m_blocks(blocks), m_progress(progress), m_lines({}, progress) {}

    /// Empty past the end.
    std::string_view peek(std::size_t index = 0) {
        while (m_ahead.size() <= index) {
            if (const std::string_view line = m_lines.next(); !line.empty()) {
                m_ahead.push_back(line);
            } else if (m_blocks.empty()) {
                return {};
            } else {
                m_lines = Lines(m_blocks.front(), m_progress);
                m_blocks = m_blocks.subspan(1);
            }
        }
        return m_ahead[index];
    }
    std::string_view take() {
        const std::string_view line = peek();
        if (!line.empty()) m_ahead.pop_front();
        return line;
    }

private:
    std::span<const std::string_view> m_blocks;
    Progress m_progress;
    Lines m_lines;
    std::deque<std::string_view> m_ahead;
};

bool isIdentifier(std::string_view text) {
    return !text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, [](char letter) {
        return letter == '_' || isDigit(letter) || (toLower(letter) >= 'a' && toLower(letter) <= 'z');
    });
}

/// "CL_SUCCESS = clFinish ( 0x1f00 )". It has no name if the line is anything else.
struct CallLine {
    explicit CallLine(std::string_view line) {
        const std::size_t open = line.find('(');
        const std::string_view head = line.substr(0, open);
        const std::size_t equals = head.rfind('=');
        if (open == std::string_view::npos || !isIdentifier(trimmed(head.substr(equals + 1)))) return;
        name = trimmed(head.substr(equals + 1));
        if (equals != std::string_view::npos) returned = trimmed(head.substr(0, equals));
        arguments = line.substr(open + 1);
        if (const std::size_t start = arguments.rfind("/*"); start != std::string_view::npos) {
            const std::size_t end = arguments.find("*/", start + 2);
            if (end != std::string_view::npos && trimmed(arguments.substr(end + 2), " \t)").empty()) {
                comment = trimmed(arguments.substr(start + 2, end - start - 2));
                const bool isWithin = arguments.ends_with(')');
                arguments = trimmed(arguments.substr(0, start));
                if (isWithin) return;
            }
        }
        arguments = trimmed(arguments.substr(0, arguments.rfind(')')));
    }

    std::string_view returned;
    std::string_view name;
    std::string_view arguments;
    std::string_view comment;
};

/// The four columns that every line of times starts with. It has no name if the line is anything else.
struct TimeLine {
    explicit TimeLine(std::string_view line) : rest(trimmed(line, "0123456789")) {
        constexpr std::size_t kNameWidth = 45;
        rest = line.substr(rest.empty() ? line.size() : rest.data() - line.data());
        std::string_view word = takeWord(rest);
        // A name that fills its column runs into the start.
        const std::size_t letters = word.find_last_not_of("0123456789") + 1;
        const bool runsOn = word.size() > kNameWidth && letters < word.size();
        const std::size_t length = runsOn ? std::max(letters, kNameWidth) : word.size();
        const auto first = parseTime(runsOn ? word.substr(length) : takeWord(rest));
        const auto second = parseTime(takeWord(rest));
        if (!first || !second) return;
        name = word.substr(0, length);
        start = *first;
        end = *second;
    }

    std::string_view name;
    Time start = Record::kNoTime;
    Time end = Record::kNoTime;
    std::string_view rest;
};

/// Up to a semicolon that is within no brackets or quotes.
std::string_view takeArgument(std::string_view& arguments) {
    int depth = 0;
    bool isQuoted = false;
    std::size_t length = 0;
    for (; length < arguments.size(); ++length) {
        const char letter = arguments[length];
        if (letter == '"') isQuoted = !isQuoted;
        if (isQuoted) continue;
        if (letter == ';' && depth == 0) break;
        if (letter == '[' || letter == '{') ++depth;
        if ((letter == ']' || letter == '}') && depth > 0) --depth;
    }
    const std::string_view argument = arguments.substr(0, length);
    arguments.remove_prefix(std::min(length + 1, arguments.size()));
    return trimmed(argument);
}

bool isStatus(std::string_view word) {
    return isIdentifier(word) && word != "NULL" &&
           (word.starts_with("CL_") || word.starts_with("HSA_STATUS_") ||
            word.starts_with("HSA_EXT_STATUS_") || word.starts_with("hip") || word.starts_with("cuda") ||
            word.starts_with("CUDA_"));
}

void readCall(const CallLine& call, Record& record, Fields& fields) {
    std::string_view last;
    std::size_t position = 0;
    for (std::string_view rest = call.arguments; !rest.empty(); ++position) {
        last = takeArgument(rest);
        std::string_view value = last;
        const std::string_view name = takeUpTo(value, '=');
        if (name.size() < last.size() && isIdentifier(name)) {
            fields.add(textField(name, value));
        } else {
            fields.add(textField(fields.keep(fmt::format("{}{}", field::kArgumentPrefix, position)), last));
        }
    }
    if (isStatus(call.returned)) {
        record.resultName = call.returned;
    } else if (!call.returned.empty()) {
        fields.add(textField(field::kReturned, call.returned));
        // Those that return a handle give their status through their last argument.
        const bool givesHandle = containsAny(call.name, {"clCreate", "clEnqueueMap", "clLink", "clClone"});
        if (givesHandle && isStatus(trimmed(last, "[]"))) record.resultName = trimmed(last, "[]");
        if (givesHandle && call.returned == "NULL") record.flags |= EventFlags::Failed;
    }
    if (!record.resultName.empty() &&
        !containsAny(record.resultName, {"SUCCESS", "Success", "INFO_BREAK", "NotReady", "NOT_READY"}))
        record.flags |= EventFlags::Failed;
    if (!call.comment.empty()) fields.add(textField(field::kComment, call.comment));
}

void readSite(std::string_view site, Fields& fields) {
    takeWord(site);
    const std::string_view function = trimmed(takeUpTo(site, '\t'));
    if (function.empty()) return;
    site = trimmed(site);
    if (site.empty()) return fields.add(textField(field::kSiteAddress, function));
    fields.addText(field::kSiteFunction, unescaped(function));
    if (const auto line = parseInteger(takeWord(site))) fields.add(numberField(field::kSiteLine, *line));
    if (!site.empty()) fields.addText(field::kSiteFile, unescaped(site));
}

/// How many entries come before the next with this name. kLookAhead if none is near.
template <typename Line>
std::size_t distanceTo(Entries& entries, std::string_view name) {
    std::size_t distance = 0;
    while (distance < Entries::kLookAhead && Line(entries.peek(distance)).name != name) ++distance;
    return distance;
}

template <typename Line>
void skipBadLines(Entries& entries, import::Assembler& assembler) {
    while (!entries.peek().empty() && Line(entries.peek()).name.empty()) {
        const std::string_view line = entries.take();
        assembler.skip("of calls or their times that could not be read",
                       [&] { return fmt::format("'{:.60}'", line); });
    }
}

}  // namespace

void addCalls(const ThreadEntries& entries, TrackId thread, DeviceWork& work, import::Assembler& assembler,
              const Progress& progress) {
    const Progress silent = progress.withoutReports();
    Entries calls(entries.calls, silent);
    Entries times(entries.times, progress);
    Entries sites(entries.sites, silent);
    Fields fields;
    for (;;) {
        skipBadLines<CallLine>(calls, assembler);
        skipBadLines<TimeLine>(times, assembler);
        const CallLine call(calls.peek());
        const TimeLine time(times.peek());
        bool hasCall = !call.name.empty();
        bool hasTime = !time.name.empty();
        if (!hasCall && !hasTime) return;
        // One list has lost entries. The other gives up its own until they agree again.
        if (hasCall && hasTime && call.name != time.name) {
            hasCall = distanceTo<CallLine>(calls, time.name) <= distanceTo<TimeLine>(times, call.name);
            hasTime = !hasCall;
        }

        Record record{.track = thread, .kind = EventKind::Call, .name = hasCall ? call.name : time.name};
        fields.clear();
        if (hasCall) {
            calls.take();
            readCall(call, record, fields);
        }
        if (std::string_view site = sites.peek(); takeWord(site) == record.name)
            readSite(sites.take(), fields);
        if (hasTime) {
            times.take();
            record.start = time.start;
            record.end = time.end;
            if (!time.rest.empty()) record.correlation = work.addOfCall(record, time.rest);
        }
        assembler.add(record, fields);
    }
}

}  // namespace lanescope::atp
