// PyTorch's profiler, on any vendor's GPU. A slice's category says what it is.

#include <fmt/core.h>

#include "core/base/decimal.h"
#include "core/exchange/json_cursor.h"
#include "core/import/chrome/dialect.h"
#include "core/import/gpu_words.h"
#include "core/trace/job_properties.h"

namespace lanescope::import {
namespace {

constexpr std::uint64_t kLargestGroup = 1024;
constexpr std::size_t kMostCopySizesKept = 1 << 16;

enum class Role : std::uint8_t {
    Unknown,
    Kernel,
    Copy,
    Fill,
    Call,
    Operator,
    Annotation,
    DeviceAnnotation,
    DeviceWait,
    Python,
    Profiler
};

Role roleOf(std::string_view category) {
    if (isOneOf(category, {"cpu_op", "Operator"})) return Role::Operator;
    if (isOneOf(category, {"kernel", "Kernel"})) return Role::Kernel;
    if (isOneOf(category, {"cuda_runtime", "cuda_driver", "Runtime"})) return Role::Call;
    if (category == "python_function") return Role::Python;
    if (isOneOf(category, {"gpu_memcpy", "Memcpy"})) return Role::Copy;
    if (isOneOf(category, {"gpu_memset", "Memset"})) return Role::Fill;
    if (category == "user_annotation") return Role::Annotation;
    if (category == "gpu_user_annotation") return Role::DeviceAnnotation;
    if (isOneOf(category, {"cuda_sync", "cuda_event"})) return Role::DeviceWait;
    if (isOneOf(category, {"Trace", "overhead"})) return Role::Profiler;
    return category.ends_with("_runtime") || category.ends_with("_driver") ? Role::Call : Role::Unknown;
}

class KinetoDialect final : public ChromeDialect {
public:
    KinetoDialect(Assembler& assembler, const ChromeSurvey& survey)
        : ChromeDialect(assembler, survey),
          m_maySwapSizes(findField(survey.header, "rocprofiler-sdk_version") != nullptr) {
        if (findField(survey.header, "hip_runtime_version")) m_api = Api::Hip;
    }

    std::string_view format() const override { return "PyTorch profiler JSON"; }

    void addSlice(const ChromeEvent& event) override {
        switch (roleOf(event.category)) {
        case Role::Kernel: return addKernel(event);
        case Role::Copy: return addTransfer(event, EventKind::Copy);
        case Role::Fill: return addTransfer(event, EventKind::Fill);
        case Role::Call: return addCall(event);
        case Role::Operator: return add(event, threadOf(event), EventKind::Operator);
        case Role::Annotation: return add(event, tracks().markers(threadOf(event)), EventKind::Marker);
        case Role::DeviceAnnotation: return add(event, tracks().markers(streamOf(event)), EventKind::Marker);
        case Role::DeviceWait: return add(event, tracks().other(deviceOf(event), "Waits"), EventKind::Other);
        case Role::Python: return add(event, tracks().other(threadOf(event), "Python"), EventKind::Other);
        case Role::Profiler: return addPlain(event, profilerTrack(), EventKind::Other);
        case Role::Unknown: break;
        }
        if (event.name == "[memory]") return addMemoryChange(event);
        addPlain(event, rowOf(event), EventKind::Other);
    }

    /// Those from calls to their work only repeat the correlations, and are often left out or unpaired.
    void addFlowPoint(const ChromeEvent& event) override {
        if (event.category != "ac2g" && event.category != "async" && event.category != "async_cpu_to_gpu" &&
            event.category != "async_gpu")
            ChromeDialect::addFlowPoint(event);
    }

    void finish() override {
        ChromeDialect::finish();
        if (const auto base = integerOf(m_survey.header, "baseTimeNanoseconds"))
            m_assembler.setClockOrigin(*base);
        describeDevices();
        Fields ranks;
        readJsonObject(textOf(m_survey.header, "distributedInfo"), ranks);
        for (std::uint32_t id = 0; id < tracks().size(); ++id) {
            Track& track = tracks()[TrackId{id}];
            // "thread 5786 (python)"
            if (track.kind == TrackKind::Thread && track.name.starts_with("thread ") &&
                track.name.ends_with(')'))
                track.name = std::string(trimmed(textAfter(track.name, "("), ")"));
            for (const auto& [word, key] :
                 {std::pair("rank", property::kRank), {"world_size", property::kWorldSize}}) {
                if (const auto number = integerOf(ranks, word); number && track.kind == TrackKind::Process)
                    track.properties[key] = std::to_string(*number);
            }
        }
    }

private:
    TrackId profilerTrack() { return tracks().other(tracks().soleProcess(), "Profiler"); }

    TrackId processOf(std::string_view pid) override {
        const auto device = m_devices.find(pid);
        return device != m_devices.end() ? device->second : ChromeDialect::processOf(pid);
    }

    TrackId rowOf(const ChromeEvent& event) override {
        if (isOneOf(event.pid, {"", "Traces", "Spans", "-1"})) return profilerTrack();
        return m_devices.contains(event.pid) ? streamOf(event) : threadOf(event);
    }

    TrackId deviceOf(const ChromeEvent& event) {
        return findOrMake(m_devices, event.pid, [&] {
            const std::int64_t number =
                integerOf(event.fields, "device").value_or(firstNumberIn(event.pid).value_or(0));
            // A file that was put together from several has other ids than its devices' numbers.
            const std::string_view key = parseInteger(event.pid) == number ? "" : event.pid;
            return tracks().find(tracks().soleProcess(), TrackKind::Device, number, key);
        });
    }

    TrackId streamOf(const ChromeEvent& event) {
        return m_streams.find(event, [&] {
            const std::optional<std::int64_t> number = firstNumberIn(event.tid);
            return number ? tracks().stream(deviceOf(event), *number)
                          : tracks().namedStream(deviceOf(event), event.tid);
        });
    }

    void add(const ChromeEvent& event, TrackId track, EventKind kind) {
        m_assembler.add(recordOf(event, track, kind), event.fields);
    }

    static Record linkedRecordOf(const ChromeEvent& event, TrackId track, EventKind kind) {
        Record record = recordOf(event, track, kind);
        record.correlation = integerOf(event.fields, "correlation").value_or(0);
        // This is what the profiler writes where it has no time.
        if (isDeviceWork(kind) && record.start == 0 && record.end == 0) record.start = Record::kNoTime;
        return record;
    }

    void addCall(const ChromeEvent& event) {
        const Record record = linkedRecordOf(event, threadOf(event), EventKind::Call);
        if (!m_api) m_api = apiOfFunction(event.name);
        if (event.name.starts_with("hipMem")) {
            if (m_copySizes.size() == kMostCopySizesKept) m_copySizes.clear();
            if (const auto size = integerOf(event.fields, "size")) m_copySizes[record.correlation] = *size;
        }
        m_assembler.add(record, event.fields);
    }

    void addTransfer(const ChromeEvent& event, EventKind kind) {
        Record record = linkedRecordOf(event, streamOf(event), kind);
        if (kind == EventKind::Copy) record.direction = directionIn(event.name);
        // With ROCm 6.2, only the call has the size.
        const auto ofCall = m_copySizes.find(record.correlation);
        record.bytes =
            integerOf(event.fields, "bytes").value_or(ofCall != m_copySizes.end() ? ofCall->second : 0);
        m_assembler.add(record, event.fields);
    }

    void addKernel(const ChromeEvent& event) {
        Record record = linkedRecordOf(event, streamOf(event), EventKind::Kernel);
        if (!m_api && findField(event.fields, "kind")) m_api = Api::Hip;
        record.api = m_api.value_or(Api::Cuda);
        const Dim3 grid = parseDim3(textOf(event.fields, "grid"));
        const Dim3 block = parseDim3(textOf(event.fields, "block"));
        // With ROCm 7.0, "grid" is the work-group and "block" all work-items.
        m_maySwapSizes = m_maySwapSizes && grid.volume() <= kLargestGroup && block.x >= grid.x &&
                         block.y >= grid.y && block.z >= grid.z;
        record.geometry = m_maySwapSizes ? Geometry::ofWorkItems(block, grid) : Geometry{grid, block};
        m_assembler.add(record, event.fields);
    }

    void addMemoryChange(const ChromeEvent& event) {
        add(event, tracks().other(threadOf(event), "Memory"), EventKind::Other);
        const TrackId process = ChromeDialect::processOf(event.pid);
        const std::int64_t device = integerOf(event.fields, "Device Id").value_or(-1);
        const std::string owner = device < 0 ? "CPU" : fmt::format("GPU {}", device);
        for (const auto& [key, word] :
             {std::pair("Total Allocated", "allocated"), {"Total Reserved", "reserved"}}) {
            const FieldValue* total = findField(event.fields, key);
            if (!total || !total->asReal()) continue;
            const TrackId counter =
                tracks().counter(process, fmt::format("{} memory {}", owner, word), property::kBytesUnit);
            m_assembler.addSample(counter, event.start, *total->asReal());
        }
        const std::optional<std::int64_t> address = integerOf(event.fields, "Addr");
        const std::int64_t size = integerOf(event.fields, "Bytes").value_or(0);
        if (!address || device < 0) return;
        if (size < 0) return m_assembler.free(process, event.start, *address);
        m_assembler.allocate(process, event.start,
                             {.address = static_cast<std::uint64_t>(*address),
                              .size = static_cast<std::uint64_t>(size),
                              .kind = MemoryKind::Device,
                              .device = static_cast<std::int32_t>(device)});
    }

    void describeDevices() {
        const Api api = m_api.value_or(Api::Cuda);
        for (const auto& [pid, device] : m_devices) tracks()[device].properties[property::kApi] = toText(api);
        forEachJsonObject(textOf(m_survey.header, "deviceProperties"), [&](Fields& facts) {
            const std::optional<std::int64_t> id = facts.takeInteger("id");
            const std::string_view name = facts.takeText("name");
            for (const auto& [pid, device] : m_devices) {
                // AMD's numbers count the CPUs too, and so are not those of the list. Its GPUs are alike.
                if (api == Api::Hip ? !tracks()[device].name.empty() : id != tracks()[device].number)
                    continue;
                tracks()[device].name = name;
                tracks().describe(device, facts);
            }
        });
    }

    std::optional<Api> m_api;
    bool m_maySwapSizes;
    TextMap<TrackId> m_devices;
    RowCache m_streams;
    std::unordered_map<std::uint64_t, std::int64_t> m_copySizes;
};

}  // namespace

std::unique_ptr<ChromeDialect> kinetoDialect(Assembler& assembler, const ChromeSurvey& survey) {
    const auto has = [&](std::string_view category) { return survey.hasCategory(category); };
    const bool isKineto =
        findField(survey.header, "deviceProperties") || findField(survey.header, "baseTimeNanoseconds") ||
        std::ranges::any_of(std::array{"cpu_op", "kernel", "cuda_runtime", "cuda_driver", "gpu_memcpy",
                                       "gpu_memset", "user_annotation", "python_function", "ac2g"},
                            has) ||
        ((has("Kernel") || has("Operator")) && (has("Runtime") || findField(survey.header, "schemaVersion")));
    return isKineto ? std::make_unique<KinetoDialect>(assembler, survey) : nullptr;
}

}  // namespace lanescope::import
