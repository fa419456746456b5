#include "core/import/perfetto/gpu_packets.h"

#include <fmt/core.h>

#include "core/import/gpu_words.h"

namespace lanescope::perfetto {
namespace {

// Of the small messages that only this file reads.
constexpr Tag kLabelCategory = 4, kContextPid = 2, kContextApi = 3, kDemangledName = 3, kCountersGpu = 3;
constexpr std::uint64_t kCompute = 2, kOpenCl = 3, kCuda = 4, kHip = 5;

Dim3 toDim3(std::string_view message) {
    const auto size = [&](Tag tag) {
        return std::max(static_cast<std::uint32_t>(fieldOf(message, tag).number), 1U);
    };
    return {size(1), size(2), size(3)};
}

EventKind kindOfStage(std::string_view label, bool isCompute) {
    std::string word(label.substr(0, 64));
    std::ranges::transform(word, word.begin(), toLower);
    if (containsAny(word, {"memcpy", "copy", "memorytransfer"})) return EventKind::Copy;
    if (containsAny(word, {"memset", "fill"})) return EventKind::Fill;
    return isCompute || word == "kernel"  ? EventKind::Kernel
           : contains(word, "annotation") ? EventKind::Marker
                                          : EventKind::Command;
}

}  // namespace

void GpuPackets::readOldLabels(std::string_view labels) {
    m_oldLabels.clear();
    forEachField(labels, [&](const WireField& field) {
        if (field.tag == 2 || field.tag == 3)
            m_oldLabels[field.tag == 2 ? gpu_stage::kOldQueue : gpu_stage::kOldStage].emplace_back(
                fieldOf(field.data, 1).data);
    });
}

void GpuPackets::readLaunch(std::string_view launch, const Sequence& sequence, Record& record) {
    forEachField(launch, [&](const WireField& part) {
        if (part.tag == 1) record.geometry.grid = toDim3(part.data);
        if (part.tag == 2) record.geometry.block = toDim3(part.data);
        if (part.tag != 3) return;
        FieldValue argument;
        forEachField(part.data, [&](const WireField& field) {
            constexpr std::array kKinds{ValueKind::Signed, ValueKind::Unsigned, ValueKind::Real};
            if (field.tag == 1) argument.name = sequence.text(interned::kKernelArgumentNames, field.number);
            if (field.tag == 2) argument.name = field.data;
            if (field.tag >= 3 && field.tag <= 5)
                argument = {argument.name, {}, field.number, kKinds[field.tag - 3]};
            if (field.tag == 6) argument.text = field.data;
            if (field.tag == 7) argument.text = sequence.text(interned::kAnnotationTexts, field.number);
        });
        m_fields.add(argument);
    });
}

void GpuPackets::addStage(std::string_view stage, Time time, const Sequence& sequence) {
    using namespace gpu_stage;
    if (const WireField labels = fieldOf(stage, kOldLabels); labels.isData) readOldLabels(labels.data);
    if (fieldOf(stage, kEventId).tag == 0 && fieldOf(stage, kDuration).tag == 0) return;
    const auto labelOf = [&](Tag tag, Tag oldTag) -> std::string_view {
        if (const WireField id = fieldOf(stage, tag); id.tag != 0)
            return sequence.text(interned::kGpuLabels, id.number);
        const std::vector<std::string>& labels = m_oldLabels[oldTag];
        const std::uint64_t index = fieldOf(stage, oldTag).number;
        return index < labels.size() ? labels[index] : std::string_view();
    };

    const std::string_view label = labelOf(kStage, kOldStage);
    const std::string_view kernel = sequence.entry(interned::kKernels, fieldOf(stage, kKernel).number);
    const std::string_view about = sequence.entry(interned::kGpuLabels, fieldOf(stage, kStage).number);
    Record record{
        .kind = kindOfStage(label, !kernel.empty() || fieldOf(about, kLabelCategory).number == kCompute),
        .start = time,
        .end = addTimes(time, fieldOf(stage, kDuration).signedNumber())};
    for (const std::string_view name :
         {fieldOf(kernel, kDemangledName).data, fieldOf(kernel, interned::kText).data,
          fieldOf(stage, kName).data, sequence.text(interned::kNames, fieldOf(stage, kNameId).number),
          label}) {
        if (record.name.empty()) record.name = name;
    }
    m_fields.clear();
    forEachField(stage, [&](const WireField& field) {
        if (field.tag == kExtra)
            m_fields.add(textField(fieldOf(field.data, 1).data, fieldOf(field.data, 2).data));
        if (field.tag == kLaunch) readLaunch(field.data, sequence, record);
    });
    if (record.kind == EventKind::Copy) record.direction = import::directionIn(record.name);
    record.bytes = integerOf(m_fields, "bytes").value_or(integerOf(m_fields, "size_bytes").value_or(0));

    import::TrackTree& tracks = m_assembler.tracks();
    const std::string_view context = sequence.entry(interned::kGpuContexts, fieldOf(stage, kContext).number);
    const WireField pid = fieldOf(context, kContextPid);
    const TrackId process = pid.tag != 0 ? m_descriptors.process(pid.signedNumber()) : tracks.soleProcess();
    const std::uint64_t api = fieldOf(context, kContextApi).number;
    record.api = api == kHip ? Api::Hip : api == kOpenCl ? Api::OpenCl : Api::Cuda;
    const TrackId device = tracks.device(process, fieldOf(stage, kGpu).signedNumber());
    if (api == kHip || api == kOpenCl || api == kCuda)
        tracks[device].properties.try_emplace(property::kApi, toText(record.api));
    const std::string_view queue = labelOf(kQueue, kOldQueue);
    record.track = tracks.namedStream(device, queue.empty() ? "Queue" : queue);
    if (record.kind == EventKind::Marker) {
        record.track = tracks.markers(record.track);
    } else {
        const std::int64_t id =
            integerOf(m_fields, "correlation").value_or(fieldOf(stage, kEventId).signedNumber());
        record.correlation = m_assembler.correlation(toNumber(process), id);
    }
    m_assembler.add(record, m_fields);
}

void GpuPackets::addCounters(std::string_view counters, Time time, const Sequence& sequence) {
    const std::string_view shared =
        sequence.entry(interned::kGpuCounters, fieldOf(counters, gpu_counters::kDescriptorId).number);
    const WireField gpu =
        shared.empty() ? fieldOf(counters, gpu_counters::kGpu) : fieldOf(shared, kCountersGpu);
    forEachField((shared.empty() ? fieldOf(counters, gpu_counters::kDescriptor) : fieldOf(shared, 2)).data,
                 [&](const WireField& field) {
                     if (field.tag == 1)
                         m_counterNames[fieldOf(field.data, 1).number] = fieldOf(field.data, 2).data;
                 });
    import::TrackTree& tracks = m_assembler.tracks();
    forEachField(counters, [&](const WireField& field) {
        if (field.tag != gpu_counters::kValues) return;
        const std::uint64_t id = fieldOf(field.data, 1).number;
        const std::string& name = m_counterNames.try_emplace(id, fmt::format("Counter {}", id)).first->second;
        const WireField real = fieldOf(field.data, 3);
        m_assembler.addSample(
            tracks.counter(tracks.device(tracks.soleProcess(), gpu.signedNumber()), name), time,
            real.tag != 0 ? real.real() : static_cast<double>(fieldOf(field.data, 2).signedNumber()));
    });
}

}  // namespace lanescope::perfetto
