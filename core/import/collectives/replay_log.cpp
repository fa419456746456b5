// RCCL's replay logs, as text and in both binary layouts. Each is of one process.

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "core/base/parse_number.h"
#include "core/collectives/log_text.h"
#include "core/import/collectives/log_calls.h"
#include "core/import/importers.h"
#include "core/trace/job_properties.h"

namespace lanescope::import {
namespace {

using namespace collectives;

/// Any real log has this many whole records within its head, unless it ends before.
constexpr std::size_t kRecordsToTrust = 4;
constexpr std::int32_t kMostDevices = 4096;

/// RCCL names its logs BASE.PID.HOST.EXTENSION.
std::pair<std::optional<std::uint32_t>, std::string> processInName(const std::filesystem::path& path) {
    std::filesystem::path name = path.filename();
    if (name.extension() == ".gz") name = name.stem();
    if (isOneOf(name.extension().native(), {".json", ".bin", ".log", ".txt", ".dat"})) name = name.stem();
    std::string_view rest = name.native();
    for (takeUpTo(rest, '.'); !rest.empty();) {
        if (const auto pid = parseNumber<std::uint32_t>(takeUpTo(rest, '.'))) return {pid, std::string(rest)};
    }
    return {};
}

class EntryStore {
public:
    EntryStore(const Input& input, Assembler& assembler) : m_assembler(assembler) {
        std::tie(m_pid, host) = processInName(input.path());
        assembler.setClockOrigin(0);
    }

    void add(const LogEntry& entry) {
        if (entry.number(Slot::Process) >= 0) m_pid = entry.number(Slot::Process);
        ApiCall call;
        const std::string unused = readEntry(entry, call);
        call.set(Key::Entry, m_count++);
        m_fields.clear();
        addFields(call, m_fields);
        for (std::size_t i = 0; i < entry.lists.size(); ++i)
            m_fields.addText(
                entry.function == Function::AllToAllv ? extra::kArrays.at(i) : extra::kDeviceList,
                fmt::format("[{}]", fmt::join(entry.lists[i], ", ")));
        if (!entry.remark.empty())
            m_fields.add(
                textField(entry.function == Function::GroupSimulatedEnd ? extra::kSimulation : extra::kConfig,
                          entry.remark));
        if (!unused.empty()) m_fields.add(textField(extra::kUnused, unused));

        const std::optional<Time> time = entry.time();
        m_hasTimes = m_hasTimes || time;
        m_lastTime = time.value_or(m_hasTimes ? m_lastTime : m_lastTime + 1);
        if (entry.number(Slot::Thread) >= 0) m_thread = entry.number(Slot::Thread);
        const std::string name = entry.name.empty() ? callNameOf(entry.function) : entry.name;
        m_assembler.add({.track = m_assembler.tracks().thread(process(), m_thread),
                         .kind = EventKind::Call,
                         .name = name,
                         .start = m_lastTime,
                         .end = m_lastTime,
                         .flags = time ? EventFlags::None : EventFlags::Untimed},
                        m_fields);
    }

    /// Entries without a time or a thread take those of this one, until the next that has them.
    void standBy(const LogEntry& entry) {
        if (entry.number(Slot::Process) >= 0) m_pid = entry.number(Slot::Process);
        if (entry.number(Slot::Thread) >= 0) m_thread = entry.number(Slot::Thread);
        m_hasTimes = m_hasTimes || entry.time();
        m_lastTime = entry.time().value_or(m_lastTime);
    }

    Properties& finish(std::string_view format, std::optional<Layout> layout) {
        m_assembler.setFormat(format);
        m_assembler.info().host = host;
        if (!m_hasTimes && m_count > 0) m_assembler.info().properties[property::kOrderOnly] = "yes";
        Properties& properties = m_assembler.tracks()[process()].properties;
        if (layout) properties[property::kLogLayout] = layout == Layout::A ? "A" : "B";
        return properties;
    }

    std::string host;

private:
    TrackId process() {
        if (!m_process)
            m_process = m_pid ? m_assembler.tracks().process(*m_pid) : m_assembler.tracks().soleProcess();
        return *m_process;
    }

    Assembler& m_assembler;
    std::optional<std::uint32_t> m_pid;
    std::optional<TrackId> m_process;
    std::int32_t m_thread = 0;
    std::uint64_t m_count = 0;
    Time m_lastTime = 0;
    bool m_hasTimes = false;
    Fields m_fields;
};

class TextReader {
public:
    TextReader(const Input& input, Assembler& assembler)
        : m_assembler(assembler), m_store(input, assembler) {}

    void add(std::string_view line, std::uint64_t number) {
        line = trimmed(line, " \t,");
        if (line.empty()) return;
        if (line == "{") {
            // The first brace, and the last, are the file's own.
            if (m_depth++ > 0) m_waiting.emplace_back(Function::GroupStart)[Slot::GroupDepth] = m_depth - 1;
        } else if (line.starts_with('}') && m_depth > 0) {
            m_isClosed = --m_depth == 0;
            if (!m_isClosed) endGroup(line.substr(1));
        } else if (line.starts_with("version") || line.starts_with("hostname")) {
            m_version = trimmed(textAfter(textAfter(line, "version"), ":"));
            if (line.starts_with("hostname"))
                m_store.host = trimmed(textAfter(line.substr(0, line.find(',')), ":"));
        } else if (std::optional<TextEntry> text = parseTextEntry(line)) {
            if (text->layout) m_layout = text->layout;
            m_store.standBy(text->entry);
            flush();
            m_store.add(text->entry);
            m_hasEntries = true;
        } else {
            m_assembler.skip("of a replay log, unreadable", [&] { return fmt::format("line {}", number); });
        }
    }

    void finish() {
        flush();
        Properties& properties = m_store.finish("RCCL replay log (text)", m_layout);
        properties[property::kLogVersion] = m_version.substr(0, 16);
        properties[property::kLogIsClosed] = m_isClosed ? "yes" : "no";
    }

private:
    void endGroup(std::string_view rest) {
        LogEntry& end =
            m_waiting.emplace_back(rest.empty() ? Function::GroupEnd : Function::GroupSimulatedEnd);
        end[Slot::GroupDepth] = m_depth;
        end.remark = trimmed(rest, "[]");
        if (m_hasEntries) flush();
    }

    void flush() {
        for (const LogEntry& entry : std::exchange(m_waiting, {})) m_store.add(entry);
    }

    Assembler& m_assembler;
    EntryStore m_store;
    std::uint64_t m_depth = 0;
    /// The start of a group goes with the entry that follows it.
    std::vector<LogEntry> m_waiting;
    std::optional<Layout> m_layout;
    std::string m_version;
    bool m_isClosed = false;
    bool m_hasEntries = false;
};

bool isPlausible(const LogEntry& entry, const LogEntry& first) {
    const auto time = std::bit_cast<double>(entry[Slot::Timestamp]);
    return entry[Slot::Process] == first[Slot::Process] && entry.number(Slot::Process) >= 0 &&
           entry.number(Slot::Thread) >= -1 && entry.number(Slot::Device) >= -1 &&
           entry.number(Slot::Device) < kMostDevices && entry.number(Slot::GroupDepth) >= -1 &&
           entry.number(Slot::GroupDepth) < kMostDevices &&
           (time == -1 || time == 0 || (time >= 1e-3 && entry.time())) &&
           (!isOperation(entry.function) || (entry[Slot::Comm] != 0 && entry.number(Slot::RankCount) >= -1));
}

/// How far the layout makes sense of the bytes.
struct Walk {
    std::size_t records = 0;
    std::size_t rest = 0;
};

Walk walk(std::string_view bytes, Layout layout) {
    Walk done{0, bytes.size()};
    std::optional<LogEntry> first;
    while (const std::optional<LogEntry> entry = takeBinaryEntry(bytes, layout)) {
        if (!first) first = entry;
        if (!isPlausible(*entry, *first)) break;
        done = {done.records + 1, bytes.size()};
    }
    return done;
}

/// A file has no header, so it is walked both ways.
std::optional<Layout> layoutOf(std::string_view head) {
    const Walk a = walk(head, Layout::A);
    const Walk b = walk(head, Layout::B);
    const bool isA = a.rest == 0 || b.rest == 0 ? b.rest != 0 : a.records > b.records;
    const Walk& best = isA ? a : b;
    const Layout layout = isA ? Layout::A : Layout::B;
    const bool fits = best.records >= kRecordsToTrust || best.rest == 0 ||
                      (best.records > 1 && best.rest < recordSizeOf(layout));
    return best.records > 0 && fits ? std::optional(layout) : std::nullopt;
}

}  // namespace

bool isReplayLogText(std::string_view head) {
    head = trimmed(head);
    if (!head.starts_with('{')) return false;
    head = trimmed(head.substr(1));
    return head.starts_with("version") || head.starts_with("hostname");
}

void importReplayLogText(const Input& input, Assembler& assembler) {
    TextReader reader(input, assembler);
    forEachLine(input, input.progress(),
                [&](std::string_view line, std::uint64_t number) { reader.add(line, number); });
    reader.finish();
}

bool isReplayLogBinary(std::string_view head) {
    return layoutOf(head).has_value();
}

bool hasRecordsOfAnotherLayout(std::string_view head) {
    return walk(head, Layout::A).records > 0 || walk(head, Layout::B).records > 0;
}

void importReplayLogBinary(const Input& input, Assembler& assembler) {
    const std::string_view bytes = input.text();
    const Layout layout = layoutOf(bytes.substr(0, kHeadSize)).value_or(Layout::B);
    EntryStore store(input, assembler);
    Input::Pass pass(bytes, input.progress());
    const std::string_view process = bytes.substr(0, 4);
    std::optional<LogEntry> first;
    for (std::string_view rest = bytes; !rest.empty();) {
        pass.reach(&rest.front());
        std::string_view after = rest;
        const std::optional<LogEntry> entry = takeBinaryEntry(after, layout);
        if (!first) first = entry;
        if (entry && first && (*entry)[Slot::Process] == (*first)[Slot::Process]) {
            store.add(*entry);
            rest = after;
            continue;
        }
        // Each record starts with the process's id, so the next whole one can be found.
        assembler.skip("of a replay log, cut short or damaged",
                       [&] { return fmt::format("byte {}", bytes.size() - rest.size()); });
        do {
            rest.remove_prefix(std::min(rest.find(process, 1), rest.size()));
        } while (!rest.empty() && walk(rest.substr(0, kHeadSize / 16), layout).records == 0 && first);
    }
    store.finish("RCCL replay log (binary)", layout);
}

}  // namespace lanescope::import
