// Writes the format's own sections for other tools, and then all records again for what those cannot hold.

#include <fmt/format.h>

#include "core/base/decimal.h"
#include "core/base/strings.h"
#include "core/exchange/atp_layout.h"
#include "core/exchange/csv_layout.h"
#include "core/exchange/json_text.h"
#include "core/export/nesting.h"
#include "core/export/opencl_numbers.h"
#include "core/export/writers.h"
#include "core/trace/catalog.h"

namespace lanescope::exporting {
namespace {

using namespace atp;

bool isOpenCl(std::string_view function) {
    return function.size() > 2 && function.starts_with("cl") && toLower(function[2]) != function[2];
}

std::string oneLine(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](char letter) { return static_cast<unsigned char>(letter) < ' '; }, ' ');
    return line;
}

/// One that can start a line, and is never empty.
std::string wordOf(std::string_view name, std::string_view whenEmpty) {
    return name.empty() ? std::string(whenEmpty)
                        : escaped(name.starts_with('=') ? " " + std::string(name) : name);
}

std::string identifierOf(std::string_view name) {
    std::string identifier(name.empty() || isDigit(name[0]) ? "_" : "");
    for (const char letter : name)
        identifier += isDigit(letter) || (toLower(letter) >= 'a' && toLower(letter) <= 'z') ? letter : '_';
    return identifier;
}

std::string wordAmong(FieldSpan fields, std::string_view name, std::string_view otherwise) {
    const FieldValue* field = findField(fields, name);
    return wordOf(field ? field->asText() : "", otherwise);
}

Dim3 workItemsOf(const Geometry& size) {
    // As in Launch::workItems.
    const auto items = [](std::uint64_t groups, std::uint64_t each) {
        return static_cast<std::uint32_t>(std::min<std::uint64_t>(groups * each, UINT32_MAX));
    };
    return size.workItems.value_or(Dim3{items(size.grid.x, size.block.x), items(size.grid.y, size.block.y),
                                        items(size.grid.z, size.block.z)});
}

std::string braced(Dim3 size) {
    return size == Dim3{} ? "{NULL}" : fmt::format("{{{},{},{}}}", size.x, size.y, size.z);
}

class AtpWriter {
public:
    AtpWriter(Rows& rows, OutputFile& output) : m_rows(rows), m_trace(rows.trace()), m_output(output) {
        // 0 stands for a time that never arrived, and a command may be queued before the first event.
        constexpr Time kRoom = 1'000'000'000;
        if (const Time earliest = rows.earliest(); earliest <= 0) m_timeBase = earliest - kRoom;
        for (const NameTotals& totals : m_trace.totals().byName) {
            m_hasCopies |= totals.kind == EventKind::Copy;
            m_hasOpenCl |= totals.kind == EventKind::Call && isOpenCl(m_trace.text(totals.name));
        }
    }

    void write() {
        m_rows.excerpt().expectPasses(4);
        writeHeader();
        for (const bool openCl : {true, false}) {
            writeCalls(openCl, kCallsTitle, &AtpWriter::writeCall);
            writeCalls(openCl, kTimesTitle, &AtpWriter::writeTimes);
            if (!openCl) writePackets();
            if (hasCallSites()) writeCalls(openCl, kSitesTitle, &AtpWriter::writeSite);
        }
        writeMarkers();
        writeOwnRecords();
    }

private:
    template <typename... Values>
    void print(fmt::format_string<Values...> pattern, Values&&... values) {
        m_output.drain();
        fmt::format_to(std::back_inserter(m_output.buffer()), pattern, std::forward<Values>(values)...);
    }

    /// Padded, and always with a blank after it.
    template <typename Item>
    void column(int width, const Item& item) {
        print("{:<{}} ", item, width - 1);
    }
    void timeColumn(std::optional<Time> time) {
        column(21, time ? std::max<Time>(addTimes(*time, -m_timeBase), 0) : 0);
    }

    template <typename Predicate>
    std::uint64_t count(TrackId track, Predicate counts) {
        std::uint64_t found = 0;
        m_trace.forEachEvent(
            track, m_rows.excerpt().range(), [&](const PlacedEvent& event) { found += counts(event); },
            m_rows.excerpt().stop());
        return found;
    }

    std::vector<TrackId> tracksWith(EventKind kind) const {
        std::vector<TrackId> tracks;
        for (std::uint32_t id = 0; id < m_rows.trackCount(); ++id) {
            if (m_trace.holds(TrackId{id}, kind)) tracks.push_back(TrackId{id});
        }
        return tracks;
    }

    std::int64_t threadIdOf(TrackId track) const {
        const auto thread = m_trace.ancestor(track, TrackKind::Thread);
        return std::max<std::int64_t>(thread ? m_trace.track(*thread).number : 0, 0);
    }
    const Track& deviceOf(TrackId stream) const {
        return m_trace.track(m_trace.ancestor(stream, TrackKind::Device).value_or(stream));
    }

    void writeHeader() {
        const CaptureInfo& info = m_trace.info();
        const auto line = [&](const char* key, std::string_view otherwise) {
            const auto found = info.properties.find(key);
            print("{}={}\n", key, oneLine(found != info.properties.end() ? found->second : otherwise));
        };
        const std::span<const std::string> command = info.command;
        print("{}=3.2\n", kVersionKey);
        line("ProfilerVersion", "Lanescope");
        print("Application={}\n", command.empty() ? "" : oneLine(command[0]));
        print("ApplicationArgs={}\n",
              oneLine(fmt::to_string(fmt::join(command.subspan(command.empty() ? 0 : 1), " "))));
        line("WorkingDirectory", "");
        std::string variables;
        for (const auto& [key, value] : m_trace.track(TrackId{0}).properties) {
            if (key.starts_with(property::kVariablePrefix))
                variables += oneLine(fmt::format("EnvVar={}={}", key.substr(property::kVariablePrefix.size()),
                                                 value)) +
                             '\n';
        }
        if (!variables.empty() || info.properties.contains("FullEnvironment")) line("FullEnvironment", "0");
        print("{}", variables);
        line("UserTimer", "False");
        line("OS Version", "");
        line("DisplayName", "");
        for (const bool openCl : {true, false}) {
            std::vector<std::string> names;
            for (const auto& [name, calls] : info.excluded) {
                if (isOpenCl(name) == openCl) names.push_back(identifierOf(name));
            }
            print("{}ExcludedAPIs={}\n", openCl ? "CL" : "HSA", fmt::join(names, ","));
        }
        for (const auto& [key, value] : info.properties) {
            if (key.starts_with("Device ")) print("{} = {}\n", oneLine(key), oneLine(value));
        }
    }

    void writeCalls(bool openCl, std::string_view title, void (AtpWriter::*writeLine)(const Row&)) {
        const auto belongs = [&](const Event& event) {
            return event.kind == EventKind::Call && isOpenCl(m_trace.text(event.name)) == openCl;
        };
        bool hasTitle = false;
        for (const TrackId track : tracksWith(EventKind::Call)) {
            const std::uint64_t calls = count(track, belongs);
            if (calls == 0) continue;
            if (!std::exchange(hasTitle, true))
                print("{0}{1} {2}{0}\n", kRule, openCl ? "ocl" : "hsa", title);
            print("{}\n{}\n", threadIdOf(track), calls);
            m_rows.forEachEvent(track, [&](const Row& row) {
                if (!row.event || !belongs(*row.event)) return;
                (this->*writeLine)(row);
                print("\n");
            });
        }
    }

    void writeCall(const Row& call) {
        const std::string returned =
            wordAmong(call.fields, field::kReturned,
                      call.record.resultName.empty() ? "" : identifierOf(call.record.resultName));
        print("{}{}{} ( ", returned, returned.empty() ? "" : " = ", identifierOf(call.record.name));
        bool isFirst = true;
        for (const FieldValue& argument : call.fields) {
            if (isOneOf(argument.name, {field::kReturned, field::kComment}) ||
                argument.name.starts_with("call site "))
                continue;
            const bool isNamed =
                !isOpenCl(call.record.name) && !argument.name.starts_with(field::kArgumentPrefix);
            const bool isNull = argument.kind == ValueKind::Pointer && argument.bits == 0;
            print("{}{}{}", std::exchange(isFirst, false) ? "" : ";",
                  isNamed ? identifierOf(argument.name) + '=' : "",
                  isNull ? "NULL" : oneLine(argument.asText()));
        }
        print(" )");
        if (const std::string_view comment = textOf(call.fields, field::kComment); !comment.empty())
            print(" /* {} */", oneLine(comment));
    }

    bool hasCallSites() const {
        return std::ranges::any_of(m_trace.catalog().signatures, [](const Signature& signature) {
            return std::ranges::any_of(signature.fields, [](const Field& one) {
                return one.name == field::kSiteFunction || one.name == field::kSiteAddress;
            });
        });
    }

    void writeSite(const Row& call) {
        print("{}", identifierOf(call.record.name));
        for (const std::string_view name :
             {field::kSiteAddress, field::kSiteFunction, field::kSiteLine, field::kSiteFile}) {
            if (findField(call.fields, name)) print("\t{}", wordAmong(call.fields, name, "?"));
        }
    }

    /// What the call's line of times has room for: an OpenCL command, or else a copy.
    std::optional<PlacedEvent> workInLineOf(const PlacedEvent& call) const {
        const std::string_view name = m_trace.text(call.name);
        if (!name.starts_with("clEnqueue") && (!m_hasCopies || isOpenCl(name))) return std::nullopt;
        for (const PlacedEvent& work : m_trace.workOf(call)) {
            const bool fits = name.starts_with("clEnqueue")
                                  ? (work.kind == EventKind::Kernel) == containsAny(name, {"Kernel", "Task"})
                                  : work.kind == EventKind::Copy;
            if (!fits || !m_rows.excerpt().range().overlaps(work.start, work.end)) continue;
            const std::optional<PlacedEvent> cause = m_trace.callOf(work);
            return cause && cause->id == call.id ? std::optional(work) : std::nullopt;
        }
        return std::nullopt;
    }

    void writeStartAndEnd(const Row& row) {
        const bool isTimed = !hasFlag(row.record.flags, EventFlags::Untimed);
        timeColumn(isTimed ? row.record.start : integerOf(row.fields, field::kStarted));
        timeColumn(isTimed ? row.record.end : integerOf(row.fields, field::kEnded));
    }

    void writeTimes(const Row& call) {
        constexpr int kUnknownId = 9999;
        column(5, atpIdOf(call.record.name).value_or(isOpenCl(call.record.name) ? kUnknownId : 0));
        column(45, identifierOf(call.record.name));
        writeStartAndEnd(call);
        const std::optional<PlacedEvent> event = call.event ? workInLineOf(*call.event) : std::nullopt;
        if (!event) return;
        m_rows.read(*event, m_work);
        isOpenCl(call.record.name) ? writeCommand(call, m_work) : writeStartAndEnd(m_work);
    }

    void writeCommand(const Row& call, const Row& work) {
        const Record& record = work.record;
        const CommandType type = commandTypeOf(call.record.name);
        column(8, integerOf(work.fields, field::kCommandType).value_or(type.number));
        column(40, wordAmong(work.fields, field::kCommand, type.name));
        timeColumn(record.queued);
        timeColumn(record.submitted);
        writeStartAndEnd(work);
        column(10, std::max<std::int64_t>(m_trace.track(record.track).number, 0));
        column(25, wordAmong(work.fields, field::kQueue, wordAmong(call.fields, "command_queue", "NULL")));
        column(10, wordAmong(work.fields, field::kContextId, "0"));
        column(25, wordAmong(work.fields, field::kContext, "NULL"));
        std::string device = oneLine(deviceOf(record.track).name);
        std::ranges::replace(device, ' ', '_');
        column(30, device.empty() ? "Device" : device);
        if (record.kind == EventKind::Kernel) {
            column(25, wordAmong(work.fields, field::kKernel, wordAmong(call.fields, "kernel", "NULL")));
            print("{} {} {}", wordOf(record.name, "<UnknownKernelName>"),
                  braced(workItemsOf(record.geometry)), braced(record.geometry.block));
        } else if (record.kind != EventKind::Command || record.bytes != 0) {
            print("{}", record.bytes);
        }
    }

    void writePackets() {
        const auto belongs = [&](const PlacedEvent& event) {
            if (event.kind != EventKind::Kernel) return false;
            const std::optional<PlacedEvent> call = m_hasOpenCl ? m_trace.callOf(event) : std::nullopt;
            if (!call || !isOpenCl(m_trace.text(call->name)) ||
                !m_rows.excerpt().range().overlaps(call->start, call->end))
                return true;
            const std::optional<PlacedEvent> inLine = workInLineOf(*call);
            return !inLine || inLine->id != event.id;
        };
        std::uint64_t packets = 0;
        for (const TrackId track : tracksWith(EventKind::Kernel)) packets += count(track, belongs);
        if (packets == 0) return;
        print("{0}hsa {1}{0}\n{2}\n", kRule, kPacketsTitle, packets);
        std::uint64_t id = 0;
        for (const TrackId track : tracksWith(EventKind::Kernel)) {
            m_rows.forEachEvent(track, [&](const Row& row) {
                if (row.event && belongs(*row.event)) writePacket(row, id++);
            });
        }
    }

    void writePacket(const Row& row, std::uint64_t id) {
        const Record& record = row.record;
        const Track& device = deviceOf(record.track);
        std::string name;
        for (const char& letter : wordOf(record.name, "<UnknownKernelName>"))
            name += letter == ',' ? "&comma;" : std::string_view(&letter, 1);
        column(45, name);
        column(21, wordAmong(row.fields, field::kKernel, "0x0"));
        writeStartAndEnd(row);
        column(30, wordOf(device.name, "<UnknownDeviceName>"));
        print("{{{}}} {} {} {} {} ", wordAmong(row.fields, field::kAgent, std::to_string(device.number)),
              m_trace.track(record.track).number, device.number, kDispatchPacket,
              wordAmong(row.fields, field::kPacketId, std::to_string(id)));
        const Dim3 block = record.geometry.block;
        const Dim3 items = workItemsOf(record.geometry);
        const std::string_view packet = textOf(row.fields, field::kPacket);
        if (!packet.empty()) return print("{}\n", oneLine(packet));
        print("{{0,3,{},{},{},0,{},{},{},0,{},0,0,0,{{0}}}}\n", block.x, block.y, block.z, items.x, items.y,
              items.z, record.geometry.dynamicLds);
    }

    /// Only those that nest within their track.
    void writeMarkers() {
        const auto ignore = [](std::uint32_t, Time) {};
        const auto close = [&](std::uint32_t lane, Time end) {
            if (lane == 0) print("{} {}\n", kEndMarker, end - m_timeBase);
        };
        bool hasTitle = false;
        for (const TrackId track : tracksWith(EventKind::Marker)) {
            Nesting nesting;
            const std::uint64_t markers = count(track, [&](const Event& event) {
                return event.kind == EventKind::Marker && nesting.place(event.start, event.end, ignore) == 0;
            });
            if (markers == 0) continue;
            if (!std::exchange(hasTitle, true)) print("{0}{1}{0}\n", kRule, kMarkersTitle);
            print("{}\n{}\n", threadIdOf(track), 2 * markers);
            const Track& domain = m_trace.track(track);
            const bool isNamed = domain.kind == TrackKind::Markers && domain.name != kDefaultMarkerDomain;
            const std::string group = wordOf(isNamed ? domain.name : "", kDefaultGroup);
            nesting = {};
            m_rows.excerpt().forEachEvent(track, [&](const PlacedEvent& event, std::span<const Value>) {
                if (event.kind != EventKind::Marker || nesting.place(event.start, event.end, close) != 0)
                    return;
                print("{} {} {} {}\n", kBeginMarker, wordOf(m_trace.text(event.name), "&nbsp;"),
                      event.start - m_timeBase, group);
                if (event.start == event.end) close(0, event.end);
            });
            nesting.finish(close);
        }
    }

    void writeOwnRecords() {
        print("{0}{1}{0}\n{2}\n", kRule, kOwnTitle, m_rows.manifest(m_timeBase));
        m_rows.forEach([&](const Row& row) {
            const Record& record = row.record;
            std::string line = "{";
            appendJsonMembers(line, std::array{textField(csv::kName, record.name),
                                               numberField(csv::kTrackId, toNumber(record.track)),
                                               numberField(csv::kStart, record.start - m_timeBase),
                                               numberField(csv::kDuration, record.end - record.start)});
            appendJsonMembers(line, row.attributes);
            // JSON that came in a field may have line breaks between its parts.
            print("{}}}{}\n", line, row.fields.empty() ? "" : '\t' + oneLine(toJsonObject(row.fields)));
        });
        print("{}\n", kOwnEnd);
    }

    Rows& m_rows;
    const Trace& m_trace;
    OutputFile& m_output;
    Time m_timeBase = 0;
    // These spare searches for links.
    bool m_hasCopies = false;
    bool m_hasOpenCl = false;
    Row m_work;
};

}  // namespace

void writeAtp(Rows& rows, OutputFile& output) {
    AtpWriter(rows, output).write();
}

}  // namespace lanescope::exporting
