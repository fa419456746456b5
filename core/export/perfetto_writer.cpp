#include <protozero/pbf_writer.hpp>

#include "core/base/strings.h"
#include "core/exchange/perfetto_fields.h"
#include "core/export/nesting.h"
#include "core/export/writers.h"

namespace lanescope::exporting {
namespace {

using namespace perfetto;
using Message = protozero::pbf_writer;

void addText(Message& message, Tag tag, std::string_view text) {
    message.add_string(tag, text.data(), text.size());
}

class PerfettoWriter {
public:
    PerfettoWriter(Rows& rows, OutputFile& output)
        : m_rows(rows), m_output(output), m_timeBase(std::min<Time>(0, rows.earliest())) {}

    void write() {
        writePacket(packet::kDescriptor, {}, [&](Message& track) {
            track.add_uint64(descriptor::kUuid, UINT64_MAX);
            addText(track, descriptor::kName, kManifestTrack);
            addText(track, descriptor::kDescription, m_rows.manifest(m_timeBase));
        });
        for (std::uint32_t id = 0; id < m_rows.trackCount(); ++id) describe(TrackId{id}, 0);
        for (std::uint32_t id = 0; id < m_rows.trackCount(); ++id) writeTrack(TrackId{id});
        m_rows.forEachOther([&](const Row& row) { writeRow(row, 0); });
    }

private:
    std::uint64_t uuidOf(TrackId track, std::uint32_t lane) const {
        return rowNumber(track, lane, m_rows.trackCount());
    }

    template <typename Fill>
    void writePacket(Tag content, std::optional<Time> time, Fill fill) {
        m_content.clear();
        m_newTexts.clear();
        Message message(m_content);
        fill(message);
        m_output.drain();
        Message file(m_output.buffer());
        Message whole(file, kPacket);
        if (time) whole.add_uint64(packet::kTimestamp, static_cast<std::uint64_t>(*time - m_timeBase));
        whole.add_uint32(packet::kSequence, 1);
        const bool isFirst = std::exchange(m_isFirst, false);
        whole.add_uint64(packet::kFlags, isFirst ? packet::kClearsState : packet::kNeedsState);
        if (isFirst) whole.add_bool(packet::kFirstOnSequence, true);
        if (!m_newTexts.empty()) whole.add_message(packet::kInterned, m_newTexts);
        whole.add_message(content, m_content);
    }

    std::uint64_t intern(Tag table, std::string_view text) {
        TextMap<std::uint64_t>& ids = m_ids[table];
        return findOrMake(ids, text, [&] {
            Message tables(m_newTexts);
            Message entry(tables, table);
            entry.add_uint64(interned::kId, ids.size() + 1);
            addText(entry, interned::kText, text);
            return ids.size() + 1;
        });
    }

    /// Perfetto shows siblings of one name, which a track's lanes are, as one track.
    void describe(TrackId id, std::uint32_t lane) {
        const Track& track = m_rows.trace().track(id);
        writePacket(packet::kDescriptor, {}, [&](Message& message) {
            message.add_uint64(descriptor::kUuid, uuidOf(id, lane));
            addText(message, descriptor::kName, trackTitle(track));
            if (track.parent) message.add_uint64(descriptor::kParent, uuidOf(*track.parent, 0));
            message.add_uint64(descriptor::kChildOrder, descriptor::kExplicitOrder);
            message.add_uint32(descriptor::kRank, toNumber(id));
            if (track.kind != TrackKind::Counter) return;
            std::string units;
            if (const auto unit = track.properties.find(property::kUnit); unit != track.properties.end()) {
                Message description(units);
                unit->second == property::kBytesUnit ? description.add_uint64(counter::kUnit, counter::kBytes)
                                                     : addText(description, counter::kUnitName, unit->second);
            }
            message.add_message(descriptor::kCounter, units);
        });
    }

    void writeTrack(TrackId id) {
        const auto close = [&](std::uint32_t lane, Time end) {
            writePacket(packet::kTrackEvent, end, [&](Message& message) {
                message.add_uint64(event::kType, event::kEnd);
                message.add_uint64(event::kTrack, uuidOf(id, lane));
            });
        };
        Nesting nesting;
        std::uint32_t describedLanes = 1;
        m_rows.forEachEvent(id, [&](const Row& row) {
            const std::uint32_t lane = nesting.place(row.record.start, row.record.end, close);
            if (lane == describedLanes) describe(id, describedLanes++);
            writeRow(row, lane);
        });
        nesting.finish(close);
    }

    void addAnnotations(Message& parent, FieldSpan fields, std::string_view prefix) {
        for (const FieldValue& field : fields) {
            const std::uint64_t name =
                intern(interned::kAnnotationNames, m_name.assign(prefix).append(field.name));
            Message message(parent, event::kAnnotations);
            message.add_uint64(annotation::kNameId, name);
            switch (field.kind) {
            case ValueKind::Text:
                addText(message, field.role == FieldValue::Role::Json ? annotation::kJson : annotation::kText,
                        field.text);
                break;
            case ValueKind::Real: message.add_fixed64(annotation::kReal, field.bits); break;
            case ValueKind::Bool: message.add_uint64(annotation::kBool, field.bits); break;
            case ValueKind::Pointer: message.add_uint64(annotation::kPointer, field.bits); break;
            case ValueKind::Unsigned: message.add_uint64(annotation::kUnsigned, field.bits); break;
            default: message.add_uint64(annotation::kSigned, field.bits);
            }
        }
    }

    void writeRow(const Row& row, std::uint32_t lane) {
        const Record& record = row.record;
        writePacket(packet::kTrackEvent, record.start, [&](Message& message) {
            message.add_uint64(event::kTrack, uuidOf(record.track, lane));
            if (record.kind == EventKind::Sample) {
                message.add_uint64(event::kType, event::kCounter);
                return message.add_double(event::kRealCounterValue, record.value);
            }
            message.add_uint64(event::kType, record.start == record.end ? event::kInstant : event::kBegin);
            message.add_uint64(event::kNameId, intern(interned::kNames, record.name));
            message.add_uint64(event::kCategoryIds,
                               intern(interned::kCategories, textOf(row.attributes, "kind")));
            if (record.correlation != 0) message.add_fixed64(event::kFlows, record.correlation);
            // Inverted, to stay apart from the correlations.
            if (row.flow)
                message.add_fixed64(
                    row.flow->step == FlowPoint::Step::End ? event::kEndingFlows : event::kFlows,
                    ~row.flow->id);
            addAnnotations(message, row.attributes, kAttributePrefix);
            addAnnotations(message, row.fields, {});
        });
    }

    Rows& m_rows;
    OutputFile& m_output;
    Time m_timeBase;
    std::map<Tag, TextMap<std::uint64_t>> m_ids;
    bool m_isFirst = true;
    // Of the packet that is being made.
    std::string m_content;
    std::string m_newTexts;
    std::string m_name;
};

}  // namespace

void writePerfetto(Rows& rows, OutputFile& output) {
    PerfettoWriter(rows, output).write();
}

}  // namespace lanescope::exporting
