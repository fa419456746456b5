#include "core/import/perfetto/slice_meaning.h"

#include "core/import/gpu_words.h"

namespace lanescope::perfetto {
namespace {

using import::firstNumberIn;

EventKind kindOf(std::string_view category, std::string_view name) {
    if (isOneOf(category, {"hip_api", "hsa_api", "rocm_hip_api", "rocm_hsa_api", "rocm_hip", "rocm_hsa",
                           "HIP_API", "HSA_API", "cuda_runtime", "cuda_driver"}))
        return EventKind::Call;
    if (isOneOf(category, {"kernel_dispatch", "rocm_kernel_dispatch", "KERNELS", "kernel"}))
        return EventKind::Kernel;
    if (isOneOf(category, {"memory_copy", "rocm_memory_copy", "MEM_COPIES", "gpu_memcpy"}))
        return EventKind::Copy;
    // Each of these holds all kinds of device work.
    if (isOneOf(category, {"device_hip", "device_hsa", "rocm_hip_stream", "HIP_OPS", "HSA_OPS"}))
        return name.starts_with("MEMORY_COPY") || name == "COPY" ? EventKind::Copy
                                                                 : import::kindOfAmdOperation(name);
    if (category == "gpu_memset") return EventKind::Fill;
    if (category == "cpu_op") return EventKind::Operator;
    return isOneOf(category,
                   {"marker_api", "rocm_marker_api", "rocm_roctx", "ROCTX_API", "user", "user_annotation"})
               ? EventKind::Marker
               : EventKind::Other;
}

bool namesDevice(std::string_view track) {
    return containsAny(track, {"COMPUTE AGENT", "COMPUTE [", "Kernel Dispatch [", "Activity Device"});
}

Dim3 sizeIn(FieldSpan fields, std::string_view name) {
    const FieldValue* field = findField(fields, name);
    return field ? parseDim3(field->asText()) : Dim3{};
}

}  // namespace

SliceMeaning::SliceMeaning(import::Assembler& assembler, Descriptors& descriptors)
    : m_assembler(assembler), m_descriptors(descriptors) {
    for (const Descriptor& descriptor : descriptors.all()) {
        if (const auto number = firstNumberIn(descriptor.name); number && namesDevice(descriptor.name))
            m_devices.insert(*number);
    }
}

TrackId SliceMeaning::streamOf(const Slice& slice, TrackId process, EventKind kind, FieldSpan fields) {
    const std::string& title = m_descriptors[slice.lane].name;
    std::optional<std::int64_t> number = namesDevice(title) ? firstNumberIn(title) : std::nullopt;
    // rocprofiler-systems numbers the agents of copies in another way than its devices.
    if (!number && m_devices.size() == 1) number = *m_devices.begin();
    const bool leaves =
        kind == EventKind::Copy && import::directionIn(slice.name) == CopyDirection::DeviceToHost;
    for (const std::string_view name : {"agent", "device", "node_id", leaves ? "src_agent" : "dst_agent"}) {
        if (!number) number = import::agentIn(fields, name);
    }
    import::TrackTree& tracks = m_assembler.tracks();
    const TrackId device = tracks.device(process, number.value_or(0));
    if (kind == EventKind::Copy && containsAny(title, {"COPY to", "Copy to"}))
        return tracks.namedStream(device, "Copies");
    const auto queue = firstNumberIn(textAfter(title, contains(title, "QUEUE") ? "QUEUE" : "Queue"));
    if (queue) return tracks.queue(device, *queue);
    const auto stream =
        containsAny(title, {"STREAM", "Stream", "stream"}) ? firstNumberIn(title) : std::nullopt;
    return stream ? tracks.stream(device, *stream)
                  : tracks.namedStream(device, title.empty() ? "Queue" : title);
}

std::uint64_t SliceMeaning::correlationOf(const Slice& slice, TrackId process, FieldSpan fields) {
    std::int64_t id = integerOf(fields, "correlation").value_or(slice.gpuWork);
    // The calls of rocprofiler-systems have only the flow.
    if (id == 0 && !slice.flows.empty()) return slice.flows[0].first;
    if (id == 0) id = integerOf(fields, "corr_id").value_or(0);
    return m_assembler.correlation(toNumber(process), id);
}

void SliceMeaning::add(const Slice& slice, Fields& fields) {
    import::TrackTree& tracks = m_assembler.tracks();
    Record record{.kind = kindOf(slice.category, slice.name),
                  .name = slice.name,
                  .start = slice.start,
                  .end = slice.end,
                  .flags = slice.isUnfinished ? EventFlags::NeverReturned : EventFlags::None};
    const bool isLinked = isDeviceWork(record.kind) || record.kind == EventKind::Call;
    if (isLinked) {
        const TrackId process = m_descriptors.processOf(slice.lane);
        record.correlation = correlationOf(slice, process, fields);
        if (record.kind != EventKind::Call) record.track = streamOf(slice, process, record.kind, fields);
        // rocprofv3 moves kernels that overlap, so that they nest, and keeps their true times beside them.
        const auto start = fields.takeInteger("begin_ns");
        const auto end = fields.takeInteger("end_ns");
        if (record.kind != EventKind::Call && start && end && *start <= slice.end && slice.start <= *end) {
            record.start = *start;
            record.end = *end;
        }
        fields.drop({"delta_ns"});
    }
    if (!isDeviceWork(record.kind)) {
        record.track = m_descriptors.trackOf(slice.lane);
        const TrackKind row = tracks[record.track].kind;
        if (record.kind == EventKind::Marker && row != TrackKind::Other)
            record.track = tracks.markers(record.track);
        if (record.kind != EventKind::Marker && row == TrackKind::Process)
            record.track = tracks.other(record.track, "Events");
    }
    if (record.kind == EventKind::Copy) record.direction = import::directionIn(slice.name);
    if (isDeviceWork(record.kind))
        record.bytes = integerOf(fields, "copy_bytes").value_or(integerOf(fields, "bytes").value_or(0));
    if (record.kind == EventKind::Kernel && slice.category == "kernel") {
        record.api = Api::Cuda;
        record.geometry = {sizeIn(fields, "grid"), sizeIn(fields, "block")};
    } else if (record.kind == EventKind::Kernel) {
        record.geometry =
            Geometry::ofWorkItems(sizeIn(fields, "grid_size"), sizeIn(fields, "workgroup_size"));
    }
    if (!slice.category.empty()) fields.add(textField(field_name::kCategory, slice.category));
    m_assembler.add(record, fields);
    if (isLinked) return;
    for (const auto& [id, step] : slice.flows)
        m_assembler.addFlowPoint({.time = slice.start, .track = record.track, .id = id, .step = step},
                                 "flow");
}

}  // namespace lanescope::perfetto
