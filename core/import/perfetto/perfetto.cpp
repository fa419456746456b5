// Perfetto's own format. Packets come in any order, so events wait in a SlicePairer until all are read.

#include "core/import/importers.h"
#include "core/import/own_records.h"
#include "core/import/perfetto/gpu_packets.h"
#include "core/import/perfetto/packets.h"
#include "core/import/perfetto/slice_meaning.h"
#include "core/import/slice_pairer.h"
#include "core/import/spread.h"

namespace lanescope::perfetto {
namespace {

using namespace std::string_view_literals;
using import::SlicePairer;

// While an event waits, its own parts are fields with names that no annotation has.
constexpr auto kName = "\0n"sv, kCategory = "\0c"sv, kFlow = "\0f"sv, kEndingFlow = "\0e"sv,
               kGpuWork = "\0g"sv, kValue = "\0v"sv;

constexpr std::int64_t kMicrosecond = 1000;

/// The parts of a packet that are read.
struct Packet {
    explicit Packet(std::string_view bytes) {
        forEachField(bytes, [&](const WireField& field) {
            switch (field.tag) {
            case packet::kTimestamp: reading = field.number; break;
            case packet::kClock: clock = field.number; break;
            case packet::kSequence: sequence = field.number; break;
            case packet::kFlags: clears |= (field.number & packet::kClearsState) != 0; break;
            case packet::kStateCleared: clears |= field.number != 0; break;
            case packet::kPreviousDropped: followsLoss = field.number != 0; break;
            case packet::kFirstOnSequence: isFirst = field.number != 0; break;
            case packet::kInterned: interned.push_back(field.data); break;
            case packet::kDefaults: defaults = field; break;
            case packet::kTrackEvent:
            case packet::kDescriptor:
            case packet::kClockSnapshot:
            case packet::kThread:
            case packet::kGpuStage:
            case packet::kGpuCounters:
            case packet::kFtrace:
            case packet::kPerfSample: content = field; break;
            default: break;
            }
        });
    }

    std::optional<std::uint64_t> reading;
    std::optional<std::uint64_t> clock;
    std::uint64_t sequence = 0;
    bool clears = false;
    bool followsLoss = false;
    bool isFirst = false;
    std::vector<std::string_view> interned;
    WireField defaults;
    WireField content;
};

class PerfettoImport {
public:
    explicit PerfettoImport(import::Assembler& assembler) : m_assembler(assembler) {}

    void run(const import::Input& input) {
        forEachPacket(input, input.progress().part(0, 0.5), m_assembler,
                      [&](std::string_view bytes) { addPacket(Packet(bytes)); });
        SliceMeaning meaning(m_assembler, m_descriptors);
        m_pairer.finish(m_assembler, input.progress().part(0.5, 1),
                        [&](const SlicePairer::Slice& paired) { addPaired(paired, meaning); });
        m_assembler.setFormat(m_own ? "Lanescope's Perfetto trace" : "Perfetto trace");
        if (const auto wall = m_clocks.byId.find(clock::kRealTime); !m_own && wall != m_clocks.byId.end())
            m_assembler.setClockOrigin(-wall->second.offset);
    }

private:
    void addPacket(const Packet& parts) {
        const auto [entry, isNew] = m_sequences.try_emplace(parts.sequence);
        Sequence& sequence = entry->second;
        if (parts.followsLoss && !isNew && !parts.isFirst)
            m_assembler.warn("The tracer dropped packets while it recorded, so events are missing.");
        if (parts.clears) sequence.clear();
        sequence.beginPacket();
        for (const std::string_view table : parts.interned) sequence.intern(table);
        if (parts.defaults.isData) sequence.setDefaults(parts.defaults.data);
        const std::string_view content = parts.content.data;
        if (parts.content.tag == packet::kClockSnapshot) return sequence.addSnapshot(content, m_clocks);
        const Time time =
            parts.reading ? sequence.timeOf(*parts.reading, parts.clock, m_clocks) : Record::kNoTime;
        switch (parts.content.tag) {
        case packet::kTrackEvent: return addEvent(content, time, sequence);
        case packet::kDescriptor: return addDescriptor(content);
        case packet::kGpuStage: return m_gpu.addStage(content, time, sequence);
        case packet::kGpuCounters: return m_gpu.addCounters(content, time, sequence);
        case packet::kThread:
            sequence.defaultTrack = m_descriptors.addThread(content);
            sequence.microseconds = fieldOf(content, task::kReferenceMicroseconds).signedNumber();
            return;
        case packet::kFtrace:
            return m_assembler.warn("The file's events of the Linux kernel (ftrace) are not shown.");
        case packet::kPerfSample: return m_assembler.warn("The file's samples of CPU stacks are not shown.");
        default: return;
        }
    }

    void addDescriptor(std::string_view content) {
        if (m_own || m_assembler.tracks().size() > 0 ||
            fieldOf(content, descriptor::kName).data != kManifestTrack)
            return m_descriptors.add(content);
        m_own.emplace(m_assembler, fieldOf(content, descriptor::kDescription).data);
    }

    void addEvent(std::string_view content, Time time, Sequence& sequence) {
        std::uint64_t type = 0;
        std::uint64_t track = sequence.defaultTrack;
        std::string_view legacy;
        m_fields.clear();
        const auto addNumbers = [&](const WireField& field, std::string_view name, bool isFixed) {
            forEachNumber(field, isFixed,
                          [&](std::uint64_t id) { m_fields.add({name, {}, id, ValueKind::Unsigned}); });
        };
        forEachField(content, [&](const WireField& field) {
            switch (field.tag) {
            case event::kType: type = field.number; return;
            case event::kTrack: track = field.number; return;
            case event::kLegacy: legacy = field.data; return;
            case event::kName: return m_fields.add(textField(kName, field.data));
            case event::kNameId:
                return m_fields.add(textField(kName, sequence.text(interned::kNames, field.number)));
            case event::kCategories: return m_fields.add(textField(kCategory, field.data));
            case event::kCategoryIds:
                return forEachNumber(field, false, [&](std::uint64_t id) {
                    m_fields.add(textField(kCategory, sequence.text(interned::kCategories, id)));
                });
            case event::kAnnotations: return sequence.readAnnotation(field.data, m_fields);
            case event::kCounterValue: return m_fields.add(numberField(kValue, field.signedNumber()));
            case event::kRealCounterValue: return m_fields.add(realField(kValue, field.real()));
            case event::kFlows:
            case event::kOldFlows: return addNumbers(field, kFlow, field.tag == event::kFlows);
            case event::kEndingFlows:
            case event::kOldEndingFlows:
                return addNumbers(field, kEndingFlow, field.tag == event::kEndingFlows);
            case event::kGpuWork: return addNumbers(fieldOf(field.data, 1), kGpuWork, false);
            case event::kMicroseconds: time = scaled(field.signedNumber(), kMicrosecond); return;
            case event::kDeltaMicroseconds:
                sequence.microseconds = addTimes(sequence.microseconds, field.signedNumber());
                time = scaled(sequence.microseconds, kMicrosecond);
                return;
            default: return;
            }
        });
        if (time == Record::kNoTime) return m_assembler.skip("with no usable time");
        if (type == 0) return addLegacyEvent(legacy, track, time, sequence);
        addMark(type, m_descriptors.laneOf(track), time);
    }

    void addMark(std::uint64_t type, std::uint32_t lane, Time time) {
        if (type == event::kCounter) m_descriptors[lane].isCounter = true;
        if (type == event::kBegin) return m_pairer.begin(lane, time, m_fields);
        type == event::kEnd ? m_pairer.end(lane, time, m_fields) : m_pairer.instant(lane, time, m_fields);
    }

    /// It has one of the phases of Chrome's JSON in place of a type.
    void addLegacyEvent(std::string_view legacy, std::uint64_t track, Time time, const Sequence& sequence) {
        using namespace legacy_event;
        if (const WireField name = fieldOf(legacy, kNameId); name.tag != 0)
            m_fields.add(textField(kName, sequence.text(interned::kNames, name.number)));
        const auto phase = static_cast<char>(fieldOf(legacy, kPhase).number);
        const auto isIn = [&](std::string_view phases) {
            return phases.find(phase) != std::string_view::npos;
        };
        std::uint32_t lane = m_descriptors.laneOf(track);
        if (isIn("benSF")) {
            const std::uint64_t id = fieldOf(legacy, kId).number + fieldOf(legacy, kLocalId).number +
                                     fieldOf(legacy, kGlobalId).number;
            const std::string_view category = textOf(m_fields, kCategory);
            const std::uint64_t parent = m_descriptors[lane].parent;
            lane = m_descriptors.laneOf(import::spread(id + 1, std::hash<std::string_view>()(category)));
            m_descriptors[lane].name = category;
            m_descriptors[lane].parent = parent;
        }
        addMark(isIn("BbSX") ? event::kBegin : isIn("EeF") ? event::kEnd : event::kInstant, lane, time);
        const Time end = addTimes(time, scaled(fieldOf(legacy, kMicroseconds).signedNumber(), kMicrosecond));
        if (phase == 'X') m_pairer.end(lane, std::max(time, end), {});
    }

    void addPaired(const SlicePairer::Slice& paired, SliceMeaning& meaning) {
        Slice slice{.lane = static_cast<std::uint32_t>(paired.lane),
                    .start = paired.start,
                    .end = paired.end,
                    .isUnfinished = paired.isUnfinished};
        std::optional<double> value;
        for (const FieldValue& field : paired.fields) {
            if (field.name == kName && slice.name.empty()) slice.name = field.text;
            if (field.name == kCategory && slice.category.empty()) slice.category = field.text;
            if (field.name == kFlow) slice.flows.emplace_back(field.bits, FlowPoint::Step::Middle);
            if (field.name == kEndingFlow) slice.flows.emplace_back(field.bits, FlowPoint::Step::End);
            if (field.name == kGpuWork && slice.gpuWork == 0)
                slice.gpuWork = static_cast<std::int64_t>(field.bits);
            if (field.name == kValue) value = field.asReal();
        }
        paired.fields.dropIf([](const FieldValue& field) { return field.name.starts_with('\0'); });
        if (m_own) return addOwn(slice, value, paired.fields);
        const Descriptor& descriptor = m_descriptors[slice.lane];
        if (!descriptor.isCounter) return meaning.add(slice, paired.fields);
        // A lane's events come together, and by time.
        if (std::exchange(m_counterLane, slice.lane) != slice.lane || !descriptor.isIncremental)
            m_counterSum = 0;
        m_counterSum += value.value_or(0) * static_cast<double>(descriptor.multiplier);
        m_assembler.addSample(m_descriptors.trackOf(slice.lane), slice.start, m_counterSum);
    }

    void addOwn(const Slice& slice, std::optional<double> value, FieldSpan fields) {
        const Descriptor& descriptor = m_descriptors[slice.lane];
        const TrackId track = m_own->trackOfRow(static_cast<std::int64_t>(descriptor.uuid), descriptor.name);
        if (value) return m_assembler.addSample(track, addTimes(slice.start, m_own->timeBase()), *value);
        m_own->add(track, slice.name, slice.start, slice.end, fields);
    }

    import::Assembler& m_assembler;
    Descriptors m_descriptors{m_assembler.tracks()};
    GpuPackets m_gpu{m_assembler, m_descriptors};
    std::unordered_map<std::uint64_t, Sequence> m_sequences;
    SharedClocks m_clocks;
    SlicePairer m_pairer;
    std::optional<import::OwnRecords> m_own;
    Fields m_fields;
    std::optional<std::uint32_t> m_counterLane;
    double m_counterSum = 0;
};

}  // namespace
}  // namespace lanescope::perfetto

void lanescope::import::importPerfetto(const Input& input, Assembler& assembler) {
    perfetto::PerfettoImport(assembler).run(input);
}
