// Writes the calls to NCCL or RCCL as RCCL's replay logs, one for each process.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/decimal.h"
#include "core/base/progress.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/collectives/call_reader.h"
#include "core/collectives/log_text.h"
#include "core/exchange/record.h"
#include "core/export/export.h"
#include "core/export/output_file.h"
#include "core/export/writers.h"
#include "core/trace/job_properties.h"

namespace lanescope {
namespace {

using namespace collectives;

/// Text from a trace must not end a line, a bracket or a name.
std::string withoutAny(std::string_view text, std::string_view letters) {
    std::string safe = printable(text);
    std::ranges::replace_if(
        safe, [&](char letter) { return letters.find(letter) != std::string_view::npos; }, '_');
    return safe;
}

class LogFile {
public:
    LogFile(const Trace& trace, TrackId process, const std::filesystem::path& path, ExportFormat format)
        : m_output(path),
          m_isText(format == ExportFormat::RcclText),
          m_isClosed(propertyOf(trace, process, property::kLogIsClosed) != "no" &&
                     trace.info().ending.kind != Ending::Kind::Signal) {
        const bool wasOlder = propertyOf(trace, process, property::kLogLayout) == "A";
        const bool keepsLayout =
            m_isText || (format == ExportFormat::RcclBinary &&
                         contains(propertyOf(trace, process, property::kFormat), "binary"));
        m_layout = format == ExportFormat::RcclBinaryA || (keepsLayout && wasOlder) ? Layout::A : Layout::B;
        if (!m_isText) return;
        m_output.buffer() +=
            propertyOf(trace, process, property::kLogVersion) == "0"
                ? fmt::format("{{\n  hostname : {}, version : 0,", withoutAny(hostOf(trace, process), ","))
                : "{\n  version : 1,";
    }

    void add(const LogEntry& entry) {
        std::string& text = m_output.buffer();
        if (m_isText) {
            appendLine(entry, text);
        } else if (entry.name.empty()) {
            appendBinaryEntry(entry, m_layout, text);
        }
        m_output.drain();
    }

    void commit() {
        if (m_isText && m_isClosed && m_depth == 0) m_output.buffer() += "\n}\n";
        m_output.commit();
    }

private:
    void appendLine(const LogEntry& entry, std::string& text) {
        constexpr std::size_t kDeepestIndent = 64;
        const bool ends =
            entry.function == Function::GroupEnd || entry.function == Function::GroupSimulatedEnd;
        // A stray one would end the file.
        if (ends && m_depth == 0) return;
        m_depth -= ends ? 1 : 0;
        text += ends || m_hasJustOpened ? "\n" : ",\n";
        text.append(2 + 2 * std::min(m_depth, kDeepestIndent), ' ');
        m_hasJustOpened = entry.function == Function::GroupStart;
        if (m_hasJustOpened) {
            text += '{';
            ++m_depth;
        } else if (entry.function == Function::GroupSimulatedEnd) {
            text += fmt::format("}}[{}]", entry.remark);
        } else if (ends) {
            text += '}';
        } else {
            appendTextEntry(entry, m_layout, text);
        }
    }

    exporting::OutputFile m_output;
    bool m_isText;
    bool m_isClosed;
    Layout m_layout = Layout::B;
    std::size_t m_depth = 0;
    bool m_hasJustOpened = true;
};

/// RCCL logs some things at a communicator's creation that a recording shows only at its first operation.
class FirstUses {
public:
    void add(const ApiCall& call) {
        if (!isOperation(call.function) || !call.has(Key::CommId) || hasFlag(call.flags, EventFlags::Failed))
            return;
        if (m_seen.emplace(call.get(Key::CommId), call.get(Key::Comm)).second)
            m_unnamed.emplace(call.get(Key::CommId), call);
        if (!device) device = call.number(Key::Device);
    }

    /// The first operation of a communicator with this id that has not been taken yet.
    std::optional<ApiCall> take(std::uint64_t id, const std::function<bool(const ApiCall&)>& accept) {
        for (auto [entry, end] = m_unnamed.equal_range(id); entry != end; ++entry) {
            if (accept(entry->second)) return m_unnamed.extract(entry).mapped();
        }
        return std::nullopt;
    }

    std::optional<std::int32_t> device;

private:
    std::set<std::pair<std::uint64_t, std::uint64_t>> m_seen;
    std::multimap<std::uint64_t, ApiCall> m_unnamed;
};

class Translator {
public:
    Translator(const Trace& trace, TrackId process, FirstUses uses, LogFile& file)
        : m_trace(trace),
          m_process(process),
          m_uses(std::move(uses)),
          m_file(file),
          m_origin(parseInteger(propertyOf(trace, process, property::kClockOrigin)).value_or(0)) {}

    void add(ApiCall call) {
        if (call.has(Key::Entry)) return call.function <= Function::Other ? write(call) : void();
        const bool endsGroup =
            call.function == Function::GroupEnd || call.function == Function::GroupSimulatedEnd;
        if (call.function >= Function::Other || (hasFlag(call.flags, EventFlags::Failed) && !endsGroup))
            return;
        if (!call.has(Key::Device)) call.setNumber(Key::Device, m_uses.device.value_or(0));
        const auto any = [](const ApiCall&) { return true; };
        std::int64_t& depth = m_depths[call.thread];
        if (call.function == Function::GroupStart) call.setNumber(Key::GroupDepth, ++depth);
        if (endsGroup) call.setNumber(Key::GroupDepth, depth > 0 ? depth-- : 0);
        if (call.function == Function::CommSplit) {
            if (const auto use = m_uses.take(call.get(Key::NewCommId), any))
                call.set(Key::NewComm, use->get(Key::Comm));
        }
        if (isOperation(call.function)) {
            // It was made while recording was off, or in a way that the log has no word for.
            if (const auto use = m_uses.take(call.get(Key::CommId), [&](const ApiCall& it) {
                    return it.get(Key::Comm) == call.get(Key::Comm);
                }))
                introduce(call, *use);
        }
        write(call);
        if (call.function == Function::CommInitRank || call.function == Function::CommInitRankConfig) {
            introduce(call, m_uses
                                .take(call.get(Key::CommId),
                                      [&](const ApiCall& it) {
                                          return it.number(Key::Rank) == call.number(Key::Rank);
                                      })
                                .value_or(call));
        } else if (call.function == Function::CommInitAll) {
            ApiCall id = call;
            id.function = Function::GetUniqueId;
            write(id);
            while (const auto use = m_uses.take(call.get(Key::CommId), any)) introduce(call, *use);
        }
    }

private:
    void introduce(ApiCall at, const ApiCall& use) {
        at.function = Function::CommInitDev;
        for (const Key key : {Key::Comm, Key::CommId, Key::Rank, Key::RankCount}) at.set(key, use.get(key));
        at.set(Key::CommDevice, use.get(Key::Device));
        at.clear(Key::GraphId);
        at.clear(Key::Captured);
        write(at);
    }

    void write(const ApiCall& call) {
        Extras extras = call.hasExtras ? extrasOf(m_trace, call.event) : Extras();
        LogEntry entry = entryOf(call, extras.texts[extra::kUnused]);
        entry[Slot::Process] = static_cast<std::uint64_t>(m_trace.track(m_process).number);
        entry[Slot::Thread] = static_cast<std::uint64_t>(m_trace.track(call.thread).number);
        const Time time = addTimes(call.start, m_origin);
        const bool isPlaced =
            !hasFlag(call.flags, EventFlags::Untimed) ||
            (call.has(Key::GroupDepth) && propertyOf(m_trace, m_process, property::kOrderOnly).empty());
        if (isPlaced && time >= 0 && entry[Slot::Timestamp] == LogEntry()[Slot::Timestamp])
            entry.setTime(time);

        if (call.function == Function::Other) {
            const std::string_view name =
                m_trace.text(m_trace.event(call.event).value_or(PlacedEvent()).name);
            if (name != callNameOf(call.function)) entry.name = withoutAny(name, ":[]{},");
        }
        const bool takesRemark = call.function == Function::CommInitRankConfig ||
                                 call.function == Function::CommSplit ||
                                 call.function == Function::GroupSimulatedEnd;
        if (takesRemark)
            entry.remark =
                printable(extras.texts[call.function == Function::GroupSimulatedEnd ? extra::kSimulation
                                                                                    : extra::kConfig]);
        addLists(call, extras, entry);
        m_file.add(entry);
    }

    void addLists(const ApiCall& call, Extras& extras, LogEntry& entry) const {
        if (call.function == Function::CommInitAll && extras.lists.contains(extra::kDeviceList)) {
            entry.lists = {extras.lists[extra::kDeviceList]};
            // Its address says that a list follows.
            entry[Slot::SendBuffer] = std::max<std::uint64_t>(entry[Slot::SendBuffer], 1);
        }
        if (call.function != Function::AllToAllv) return;
        if (std::ranges::all_of(extra::kArrays,
                                [&](std::string_view it) { return extras.lists.contains(it); })) {
            for (const std::string_view name : extra::kArrays) entry.lists.push_back(extras.lists[name]);
            return;
        }
        // PyTorch's profiler has only the counts, and the parts lie back to back.
        const ExchangeCounts counts =
            exchangeCountsOf(m_trace, call.event, call.has(Key::Entry) ? 0 : call.get(Key::RankCount));
        for (const std::vector<std::uint64_t>& list : {counts.sent, counts.received}) {
            if (list.empty()) continue;
            entry.lists.push_back(list);
            std::exclusive_scan(list.begin(), list.end(), entry.lists.emplace_back(list.size()).begin(),
                                std::uint64_t{0});
        }
    }

    const Trace& m_trace;
    TrackId m_process;
    FirstUses m_uses;
    LogFile& m_file;
    Time m_origin;
    std::map<TrackId, std::int64_t> m_depths;
};

/// As RCCL names them: BASE.PID.HOST.EXTENSION.
std::filesystem::path pathFor(const Trace& trace, TrackId process, const std::filesystem::path& path,
                              std::set<std::filesystem::path>& taken) {
    const bool isPacked = path.extension() == ".gz";
    const std::filesystem::path plain = isPacked ? path.stem() : path.filename();
    const std::string_view host = hostOf(trace, process);
    for (int repeat = 1;; ++repeat) {
        std::filesystem::path own =
            path.parent_path() / fmt::format("{}.{}.{}{}{}{}", plain.stem().string(),
                                             trace.track(process).number,
                                             host.empty() ? "unknown" : withoutAny(host.substr(0, 64), "/\\"),
                                             repeat > 1 ? fmt::format("-{}", repeat) : "",
                                             plain.extension().string(), isPacked ? ".gz" : "");
        if (taken.insert(own).second) return own;
    }
}

}  // namespace

std::vector<std::filesystem::path> exporting::writeReplayLogs(const Trace& trace,
                                                              const std::filesystem::path& path,
                                                              const ExportOptions& options) {
    if (options.range.begin > trace.span().begin || options.range.end < trace.span().end)
        throw Error("A replay log needs the whole run, or its ranks would not match; leave out the range.");
    const Progress progress(options.stop, options.progress);
    const CallReader reader(trace);
    std::vector<std::pair<ProcessTracks, FirstUses>> processes;
    for (ProcessTracks& process : tracksByProcess(trace)) {
        FirstUses uses;
        bool hasCalls = !propertyOf(trace, process.process, property::kLogVersion).empty();
        const auto survey = [&](const ApiCall& call) {
            uses.add(call);
            hasCalls = hasCalls || call.has(Key::Comm) || call.has(Key::Entry);
        };
        reader.forEachCall(process, {}, survey, options.stop);
        if (hasCalls) processes.emplace_back(std::move(process), std::move(uses));
    }
    if (processes.empty())
        throw Error(
            "The trace holds no call to NCCL or RCCL with its arguments, so there is nothing for a replay "
            "log.");

    std::vector<std::filesystem::path> written;
    std::set<std::filesystem::path> taken;
    for (auto& [process, uses] : processes) {
        progress.reach(written.size(), processes.size());
        written.push_back(processes.size() == 1 ? path : pathFor(trace, process.process, path, taken));
        LogFile file(trace, process.process, written.back(), options.format);
        Translator translator(trace, process.process, std::move(uses), file);
        reader.forEachCall(process, {}, [&](const ApiCall& call) { translator.add(call); }, options.stop);
        file.commit();
    }
    return written;
}

}  // namespace lanescope
