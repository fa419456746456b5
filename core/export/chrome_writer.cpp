#include <fmt/format.h>

#include <set>

#include "core/exchange/json_text.h"
#include "core/export/nesting.h"
#include "core/export/writers.h"

namespace lanescope::exporting {
namespace {

class ChromeWriter {
public:
    ChromeWriter(Rows& rows, OutputFile& output)
        : m_rows(rows),
          m_trace(rows.trace()),
          m_output(output),
          m_out(output.buffer()),
          m_timeBase(rows.earliest()) {
        for (const Track& track : m_trace.tracks())
            m_pids.push_back(track.parent ? m_pids[toNumber(*track.parent)] : m_pids.size() + 1);
    }

    void write() {
        m_out += "{\"lanescope\":" + m_rows.manifest(m_timeBase) +
                 ",\n\"displayTimeUnit\":\"ns\",\n\"traceEvents\":[";
        for (std::uint32_t id = 0; id < m_rows.trackCount(); ++id) writeTrack(TrackId{id});
        m_rows.forEachOther(
            [&](const Row& row) { row.flow ? writeFlowPoint(row, *row.flow) : writeSlice(row, 0); });
        m_out += "\n]}\n";
    }

private:
    void appendMicroseconds(std::string_view key, Time time) {
        const Time size = std::abs(time);
        fmt::format_to(std::back_inserter(m_out), ",\"{}\":{}{}.{:03}", key, time < 0 ? "-" : "", size / 1000,
                       size % 1000);
    }

    void begin(char phase, std::string_view name, TrackId track, std::uint32_t lane) {
        m_output.drain();
        const std::uint64_t pid = toNumber(track) < m_pids.size() ? m_pids[toNumber(track)] : 0;
        fmt::format_to(std::back_inserter(m_out), "{}\n{{\"ph\":\"{}\",\"pid\":{},\"tid\":{},\"name\":",
                       std::exchange(m_isFirst, false) ? "" : ",", phase, pid,
                       rowNumber(track, lane, m_rows.trackCount()));
        appendJsonString(m_out, name);
    }

    void writeMetadata(std::string_view name, TrackId track, std::uint32_t lane, const FieldValue& value) {
        begin('M', name, track, lane);
        m_out += ",\"args\":" + toJsonObject({&value, 1}) + '}';
    }

    void nameRow(TrackId track, std::uint32_t lane) {
        writeMetadata("thread_name", track, lane, textField("name", m_rows.pathOf(track)));
        writeMetadata("thread_sort_index", track, lane, numberField("sort_index", toNumber(track)));
    }

    void writeTrack(TrackId id) {
        const Track& track = m_trace.track(id);
        if (!track.parent) writeMetadata("process_name", id, 0, textField("name", trackTitle(track)));
        // Viewers tell a process's counters apart by name and id.
        const bool needsId =
            track.kind == TrackKind::Counter && !m_counters.emplace(m_pids[toNumber(id)], track.name).second;
        Nesting nesting;
        std::uint32_t namedLanes = 0;
        m_rows.forEachEvent(id, [&](const Row& row) {
            const Record& record = row.record;
            if (record.kind == EventKind::Sample) return writeSample(record, needsId);
            const std::uint32_t lane = nesting.place(record.start, record.end, [](std::uint32_t, Time) {});
            if (lane == namedLanes) nameRow(id, namedLanes++);
            writeSlice(row, lane);
            if (const auto call = row.event ? m_trace.callOf(*row.event) : std::nullopt)
                writeLink(*call, record, lane);
        });
    }

    void endWithArguments(const Row& row) {
        m_out += ",\"args\":{";
        appendJsonMembers(m_out, row.attributes, kAttributePrefix);
        appendJsonMembers(m_out, row.fields);
        m_out += "}}";
    }

    void writeSlice(const Row& row, std::uint32_t lane) {
        const Record& record = row.record;
        const bool isInstant = record.start == record.end;
        begin(isInstant ? 'i' : 'X', record.name, record.track, lane);
        m_out.append(",\"cat\":\"")
            .append(textOf(row.attributes, "kind"))
            .append(isInstant ? "\",\"s\":\"t\"" : "\"");
        appendMicroseconds("ts", record.start - m_timeBase);
        if (!isInstant) appendMicroseconds("dur", record.end - record.start);
        endWithArguments(row);
    }

    void writeSample(const Record& record, bool needsId) {
        begin('C', record.name, record.track, 0);
        appendMicroseconds("ts", record.start - m_timeBase);
        if (needsId) m_out += fmt::format(",\"id\":{}", toNumber(record.track));
        m_out += ",\"args\":" + toJsonObject(std::array{realField("value", record.value)}) + '}';
    }

    void writeLink(const PlacedEvent& call, const Record& work, std::uint32_t lane) {
        if (!m_rows.excerpt().range().overlaps(call.start, call.end)) return;
        ++m_linkCount;
        begin('s', "launch", call.id.track, 0);
        appendMicroseconds("ts", call.start - m_timeBase);
        fmt::format_to(std::back_inserter(m_out), R"(,"cat":"launch","id":{}}})", m_linkCount);
        begin('f', "launch", work.track, lane);
        appendMicroseconds("ts", work.start - m_timeBase);
        fmt::format_to(std::back_inserter(m_out), R"(,"cat":"launch","id":{},"bp":"e"}})", m_linkCount);
    }

    void writeFlowPoint(const Row& row, const FlowPoint& point) {
        constexpr std::string_view kPhases = "stf";
        begin(kPhases[toNumber(point.step)], row.record.name, point.track, 0);
        appendMicroseconds("ts", point.time - m_timeBase);
        m_out +=
            fmt::format(R"(,"cat":"flow","id":"{:#x}"{})", point.id, point.bindsToNext ? "" : R"(,"bp":"e")");
        endWithArguments(row);
    }

    Rows& m_rows;
    const Trace& m_trace;
    OutputFile& m_output;
    std::string& m_out;
    Time m_timeBase;
    /// By track. Real ones can repeat between the files of one timeline.
    std::vector<std::uint64_t> m_pids;
    std::set<std::pair<std::uint64_t, std::string_view>> m_counters;
    std::uint64_t m_linkCount = 0;
    bool m_isFirst = true;
};

}  // namespace

void writeChrome(Rows& rows, OutputFile& output) {
    ChromeWriter(rows, output).write();
}

}  // namespace lanescope::exporting
