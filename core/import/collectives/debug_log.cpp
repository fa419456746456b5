// The log that NCCL_DEBUG=INFO makes NCCL and RCCL write. Any number of processes may have written one file,
// and overwritten each other. A first pass learns who they are, so that the second can give torn lines back
// to them.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/base/communicator_ids.h"
#include "core/base/text.h"
#include "core/import/collectives/debug_survey.h"
#include "core/import/collectives/log_calls.h"
#include "core/import/importers.h"
#include "core/trace/job_properties.h"

namespace lanescope::import {
namespace {

using namespace collectives;

constexpr std::size_t kMostWarningsShown = 5;

using Writer = DebugSurvey::Writer;

class Reader {
public:
    Reader(Assembler& assembler, const DebugSurvey& survey) : m_assembler(assembler), m_survey(survey) {}

    void add(std::string_view text, std::uint64_t number) {
        m_number = number;
        const std::optional<DebugLine> line = parseDebugLine(text);
        const std::optional<DebugCall> call = line ? parseDebugCall(line->message) : std::nullopt;
        if (line && call && addCall(*line, *call)) return;
        if (holdsPartOfCall(text))
            return m_assembler.skip("on lines of the log that are torn",
                                    [&] { return fmt::format("line {}", number); });
        if (!line || !line->prefix) return;
        if (line->isWarning) return addWarning(*line);
        if (const std::optional<KernelMark> mark = parseKernelMark(line->message))
            return addMark(*line, *mark);
        if (line->message.ends_with(" COMPLETE") || line->message.ends_with("Init START"))
            return addChange(*line);
        if (line->message.starts_with("NCCL version ") || line->message.starts_with("RCCL version "))
            addVersion(line->message);
    }

    void addVersion(std::string_view text) {
        std::string_view rest = trimmed(textAfter(text, " version "), " :");
        m_assembler.info().properties.try_emplace(
            std::string(property::kVersionPrefix) + std::string(text.substr(0, 4)),
            takeUpTo(rest, ' ').substr(0, 64));
    }

    void finish() {
        m_assembler.setFormat("NCCL or RCCL debug log");
        for (auto& [writer, process] : m_processes) {
            for (const auto& [key, kernel] : process.kernels) storeKernel(process, kernel);
        }
        if (m_survey.hasTimes()) m_assembler.setClockOrigin(0);
        if (!m_survey.hasTimes() && !m_survey.hasKernelMarks())
            m_assembler.info().properties[property::kOrderOnly] = "yes";
        if (m_hosts.size() == 1) m_assembler.info().host = *m_hosts.begin();
        if (m_callCount == 0)
            m_assembler.warn("The log lists no collective; run with NCCL_DEBUG_SUBSYS=INIT,COLL.");
    }

private:
    struct Kernel {
        std::string name;
        Time start = Record::kNoTime;
        Time end = Record::kNoTime;
        std::uint32_t rank = 0;
        std::uint32_t block = 0;
        std::uint64_t opCount = 0;
        std::string bus;
    };
    struct Made {
        std::uint64_t id = 0;
        std::uint64_t splits = 0;
        /// Its START has been seen, and its COMPLETE not yet.
        bool isStarting = false;
    };
    struct Process {
        TrackId track{};
        /// By handle.
        std::map<std::uint64_t, Made> communicators;
        /// Those of which one end has been seen, by rank, block and operation count.
        std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>, Kernel> kernels;
        std::map<std::string, std::int64_t> devicesByBus;
    };

    Process& processOf(const Writer& writer) {
        const auto [entry, isNew] = m_processes.try_emplace(writer);
        if (!isNew) return entry->second;
        const TrackId id = entry->second.track =
            m_assembler.tracks().find(std::nullopt, TrackKind::Process, writer.first, writer.second);
        Track& track = m_assembler.tracks()[id];
        track.properties[property::kHost] = writer.second;
        if (m_survey.hasKernelMarks()) track.properties[property::kDeviceClocks] = "yes";
        m_hosts.insert(writer.second);
        return entry->second;
    }

    /// Joins an operation to its kernel. Communicators that share a count cannot be told apart.
    static std::uint64_t correlationOf(const Process& process, std::uint64_t rank, std::uint64_t opCount) {
        return childCommunicatorId(toNumber(process.track), rank, 0) / 2 + opCount + 1;
    }

    void store(const Process& process, const DebugLine& line, Record record) {
        // A line whose prefix is torn has lost its thread. Most calls are the main thread's.
        const std::int64_t pid = m_assembler.tracks()[process.track].number;
        record.track = m_assembler.tracks().thread(
            process.track, line.prefix && line.prefix->process == pid ? line.prefix->thread : pid);
        if (m_survey.hasTimes()) {
            record.start = record.end =
                line.prefix ? line.prefix->time.value_or(Record::kNoTime) : Record::kNoTime;
        } else if (!m_survey.hasKernelMarks()) {
            record.start = record.end = static_cast<Time>(m_number);
            record.flags = EventFlags::Untimed;
        }
        m_assembler.add(record, m_fields);
    }

    void storeCall(const Process& process, const DebugLine& line, std::string_view name, ApiCall call,
                   std::uint64_t correlation = 0) {
        call.set(Key::Entry, m_number);
        if (line.prefix && line.prefix->device >= 0) call.setNumber(Key::Device, line.prefix->device);
        m_fields.clear();
        addFields(call, m_fields);
        store(process, line, {.kind = EventKind::Call, .name = name, .correlation = correlation});
    }

    bool addCall(const DebugLine& line, const DebugCall& parsed) {
        const std::optional<Writer> writer = m_survey.writerOf(line.prefix, parsed.call.get(Key::Comm));
        if (!writer) return false;
        const Process& process = processOf(*writer);
        ApiCall call = parsed.call;
        m_survey.complete(*writer, call);
        const bool isLinked = m_survey.hasKernelMarks() && call.has(Key::Rank);
        storeCall(process, line, (functionCalled(parsed.name) ? "" : "nccl") + std::string(parsed.name), call,
                  isLinked ? correlationOf(process, call.get(Key::Rank), call.get(Key::OpCount)) : 0);
        ++m_callCount;
        return true;
    }

    /// The id of one that is split off follows from its parent's.
    static std::uint64_t idOf(Process& process, std::string_view message) {
        const std::uint64_t given = numberAfter(message, "commId").value_or(0);
        const std::optional<std::uint64_t> parent = numberAfter(message, "parent");
        if (!parent) return given;
        Made& origin = process.communicators[*parent];
        const auto color = static_cast<std::int64_t>(numberAfter(message, "color").value_or(0));
        if (given != 0) return childCommunicatorId(given, 0, color);
        const std::uint64_t ordinal =
            numberAfter(message, "splitCount")
                .value_or(numberAfter(message, "childCount").value_or(++origin.splits));
        return origin.id != 0 ? childCommunicatorId(origin.id, ordinal, color) : 0;
    }

    /// A communicator is made or destroyed.
    void addChange(const DebugLine& line) {
        ApiCall call;
        for (const auto& [word, key] : {std::pair("comm", Key::Comm),
                                        {"rank", Key::Rank},
                                        {"nranks", Key::RankCount},
                                        {"cudaDev", Key::CommDevice}}) {
            const std::optional<std::uint64_t> value = numberAfter(line.message, word);
            if (!value) return;
            call.set(key, *value);
        }
        const std::optional<Writer> writer = m_survey.writerOf(line.prefix, call.get(Key::Comm));
        if (!writer) return;
        Process& process = processOf(*writer);
        if (const bool aborts = contains(line.message, "Abort ");
            aborts || contains(line.message, "Destroy ")) {
            process.communicators.erase(call.get(Key::Comm));
            return storeCall(process, line, callNameOf(aborts ? Function::CommAbort : Function::CommDestroy),
                             call);
        }
        if (!contains(line.message, "Init ")) return;
        const bool starts = line.message.ends_with("START");
        if (std::exchange(process.communicators[call.get(Key::Comm)].isStarting, false) && !starts) return;
        const std::uint64_t id = idOf(process, line.message);
        process.communicators[call.get(Key::Comm)] = {.id = id, .isStarting = starts};
        if (id != 0) call.set(Key::CommId, id);
        storeCall(process, line, callNameOf(Function::CommInitDev), call);
    }

    void addWarning(const DebugLine& line) {
        const std::optional<Writer> writer = m_survey.writerOf(line.prefix, 0);
        if (!writer) return;
        if (m_warningCount++ < kMostWarningsShown)
            m_assembler.warn(fmt::format("Process {} on {} logged a warning: {}", writer->first,
                                         writer->second, elided(line.message, 300)));
        m_fields.clear();
        m_fields.add(textField(field_name::kMessage, line.message));
        store(processOf(*writer), line, {.name = "NCCL WARN"});
    }

    void addMark(const DebugLine& line, const KernelMark& mark) {
        const std::optional<Writer> writer = m_survey.writerOf(line.prefix, 0);
        if (!writer) return;
        Process& process = processOf(*writer);
        const auto entry = process.kernels.try_emplace({mark.rank, mark.block, mark.opCount}).first;
        Kernel& kernel = entry->second;
        Time& time = mark.kernel.empty() ? kernel.end : kernel.start;
        if (time != Record::kNoTime) storeKernel(process, std::exchange(kernel, {}));
        kernel = {mark.kernel.empty() ? kernel.name : std::string(mark.kernel),
                  kernel.start,
                  kernel.end,
                  mark.rank,
                  mark.block,
                  mark.opCount,
                  std::string(mark.bus)};
        time = mark.time;
        if (kernel.start == Record::kNoTime || kernel.end == Record::kNoTime) return;
        storeKernel(process, kernel);
        process.kernels.erase(entry);
    }

    /// Each block of a kernel logs its own times. The first stands for the kernel.
    void storeKernel(Process& process, const Kernel& kernel) {
        if (kernel.name.empty()) return m_assembler.skip("ending a kernel whose start is not in the log");
        TrackTree& tracks = m_assembler.tracks();
        const std::int64_t ordinal = process.devicesByBus.try_emplace(kernel.bus, kernel.rank).first->second;
        const TrackId device = tracks.device(process.track, ordinal);
        tracks[device].properties[property::kTitle] = fmt::format("GPU at bus {}", elided(kernel.bus, 16));
        const bool isFirst = kernel.block == 0;
        m_assembler.add({.track = tracks.namedStream(device, isFirst ? "Collectives" : "Further blocks"),
                         .kind = isFirst ? EventKind::Kernel : EventKind::Other,
                         .name = kernel.name,
                         .start = kernel.start,
                         .end = kernel.end,
                         .correlation = isFirst ? correlationOf(process, kernel.rank, kernel.opCount) : 0},
                        std::array{numberField("rank", kernel.rank), numberField("block", kernel.block),
                                   numberField("opCount", static_cast<std::int64_t>(kernel.opCount),
                                               ValueKind::Unsigned)});
    }

    Assembler& m_assembler;
    const DebugSurvey& m_survey;
    std::map<Writer, Process> m_processes;
    std::set<std::string> m_hosts;
    /// Of the line.
    std::uint64_t m_number = 0;
    std::uint64_t m_callCount = 0;
    std::size_t m_warningCount = 0;
    Fields m_fields;
};

}  // namespace

bool isDebugLog(std::string_view text) {
    // The mark is rare in a long text that is no log, so that is searched for first.
    for (std::size_t mark = text.find(" NCCL "); mark != std::string_view::npos;
         mark = text.find(" NCCL ", mark + 1)) {
        constexpr std::size_t kLongestPrefix = 512;
        const std::size_t start = mark - std::min(mark, kLongestPrefix);
        const std::optional<DebugLine> line =
            parseDebugLine(text.substr(start, mark - start + std::string_view(" NCCL INFO ").size()));
        if (line && line->prefix) return true;
    }
    return false;
}

void importDebugLog(const Input& input, Assembler& assembler) {
    DebugSurvey survey;
    forEachLine(input, input.progress().part(0, 0.3),
                [&](std::string_view text, std::uint64_t) { survey.add(text); });
    Reader reader(assembler, survey);
    forEachLine(input, input.progress().part(0.3, 1), [&](std::string_view text, std::uint64_t number) {
        // At the level VERSION, this line has no prefix.
        if (text.starts_with("NCCL version ") || text.starts_with("RCCL version ")) reader.addVersion(text);
        reader.add(text, number);
    });
    reader.finish();
}

}  // namespace lanescope::import
