// What `nsys export -t sqlite` writes. Any table may be missing, and columns come and go between versions.

#include <fmt/format.h>

#include "core/import/gpu_words.h"
#include "core/import/sqlite/database.h"

namespace lanescope::import {
namespace {

/// A globalTid has the thread in its low bits, then the process, then the machine.
constexpr int kIdBits = 24;
constexpr std::int64_t kIdMask = (1 << kIdBits) - 1;

constexpr std::int64_t kBacktraceClass = 67;
constexpr std::int64_t kNotReady = 600;

enum NvtxType : std::uint8_t {
    kCategoryName = 33,
    kThreadName = 39,
    kStartEndRange = 60,
    kPushPopRange = 59,
    kDomainName = 75,
    kDomainEnd = 76
};

constexpr std::array<std::string_view, 14> kCopyNames{
    "Memcpy",      "Memcpy HtoD",         "Memcpy DtoH",         "Memcpy HtoA",        "Memcpy AtoH",
    "Memcpy AtoA", "Memcpy AtoD",         "Memcpy DtoA",         "Memcpy DtoD",        "Memcpy HtoH",
    "Memcpy PtoP", "Unified memory HtoD", "Unified memory DtoH", "Unified memory DtoD"};
constexpr std::array<std::string_view, 8> kMemoryNames{
    "pageable", "pinned", "device", "array", "managed", "device static", "managed static", "unknown"};
constexpr std::array<MemoryKind, 7> kMemoryKinds{MemoryKind::Host,  MemoryKind::Host,    MemoryKind::Device,
                                                 MemoryKind::Array, MemoryKind::Managed, MemoryKind::Global,
                                                 MemoryKind::Global};
constexpr std::array<std::string_view, 5> kWaitNames{"Wait", "Event wait", "Stream waits for event",
                                                     "Stream wait", "Context wait"};

template <typename Item, std::size_t Count>
Item itemAt(const std::array<Item, Count>& items, std::optional<std::int64_t> index, Item otherwise) {
    return index >= 0 && index < std::ssize(items) ? items[*index] : otherwise;
}

/// "cudaLaunchKernel_v7000" gives "cudaLaunchKernel".
std::string_view withoutVersion(std::string_view function) {
    const std::string_view stem = function.substr(0, function.find_last_not_of("0123456789") + 1);
    return stem.ends_with("_v") ? stem.substr(0, stem.size() - 2) : function;
}

class NsightReader {
public:
    NsightReader(Database& database, Assembler& assembler)
        : m_database(database), m_assembler(assembler), m_tracks(assembler.tracks()) {}

    void read() {
        forEach("StringIds",
                [&](Fields& row) { m_strings[integerOf(row, "id").value_or(-1)] = textOf(row, "value"); });
        forEach("CUPTI_ACTIVITY_KIND_RUNTIME", [&](Fields& row) { addCall(row); });
        forEach("CUPTI_ACTIVITY_KIND_DRIVER", [&](Fields& row) { addCall(row); });
        forEach("CUPTI_ACTIVITY_KIND_KERNEL", [&](Fields& row) { addKernel(row); });
        readTransfers();
        readWaitsAndGraphs();
        readAllocations();
        readOtherHostTables();
        readMarkers();
        readMetrics();
        describeTracks();
        describeSession();
    }

private:
    void forEach(std::string_view table, const std::function<void(Fields&)>& visit) {
        m_read.emplace(table);
        m_database.forEachRow(table, visit);
    }

    /// A column that holds the id of a string, or in a cut-down export the text itself.
    std::string_view takeString(Fields& row, std::string_view name) {
        const std::optional<FieldValue> id = row.take(name);
        if (!id || id->isText()) return id ? id->text : std::string_view();
        const auto found = m_strings.find(id->asInteger().value_or(-1));
        return found != m_strings.end() ? found->second : std::string_view();
    }

    TrackId processOf(std::int64_t global) {
        const auto [found, isNew] = m_processes.try_emplace(global >> kIdBits);
        if (isNew) found->second = m_tracks.add({TrackKind::Process, {}, global >> kIdBits & kIdMask});
        return found->second;
    }

    TrackId threadOf(std::int64_t global) {
        return m_threads[global] = m_tracks.thread(processOf(global), global & kIdMask);
    }

    Record takeRecord(Fields& row, EventKind kind, std::int64_t global) {
        const Time start = row.takeInteger("start").value_or(Record::kNoTime);
        Record record{
            .kind = kind, .start = start, .end = row.takeInteger("end").value_or(start), .api = Api::Cuda};
        if (kind == EventKind::Call || isDeviceWork(kind))
            record.correlation =
                m_assembler.correlation(global >> kIdBits, integerOf(row, "correlationId").value_or(0));
        row.drop({"eventClass", "callchainId", "globalTid", "globalPid"});
        return record;
    }

    Record takeWork(Fields& row, EventKind kind) {
        const std::int64_t global =
            integerOf(row, "globalPid")
                .value_or(m_processes.empty() ? 0 : m_processes.begin()->first << kIdBits);
        Record record = takeRecord(row, kind, global);
        const std::int64_t number = row.takeInteger("deviceId").value_or(0);
        const TrackId device = m_tracks.device(processOf(global), number);
        m_devices.emplace(number, device);
        if (kind == EventKind::Other) {
            record.track = m_tracks.other(device, "Waits");
        } else {
            const std::optional<std::int64_t> stream = row.takeInteger("streamId");
            record.track = stream.value_or(UINT32_MAX) != UINT32_MAX
                               ? m_tracks.stream(device, *stream)
                               : m_tracks.namedStream(device, "No stream");
        }
        record.bytes = row.takeInteger("bytes").value_or(0);
        for (FieldValue& field : row) {
            if (isOneOf(field.name, {"srcKind", "dstKind", "memKind"}))
                field = textField(field.name, itemAt(kMemoryNames, field.asInteger(), kMemoryNames.back()));
        }
        return record;
    }

    void addCall(Fields& row) {
        if (integerOf(row, "eventClass") == kBacktraceClass) return;
        const std::int64_t global = integerOf(row, "globalTid").value_or(0);
        Record record = takeRecord(row, EventKind::Call, global);
        record.track = threadOf(global);
        record.name = withoutVersion(takeString(row, "nameId"));
        record.result = static_cast<std::int32_t>(row.takeInteger("returnValue").value_or(0));
        if (record.result != 0 && record.result != kNotReady && !contains(record.name, "LastError"))
            record.flags = EventFlags::Failed;
        m_assembler.add(record, row);
    }

    void addKernel(Fields& row) {
        Record record = takeWork(row, EventKind::Kernel);
        for (const std::string_view column : {"demangledName", "mangledName", "shortName"}) {
            if (const std::string_view name = takeString(row, column); record.name.empty())
                record.name = name;
        }
        const auto take = [&](std::string_view name) {
            return static_cast<std::uint32_t>(row.takeInteger(name).value_or(0));
        };
        record.geometry = {{take("gridX"), take("gridY"), take("gridZ")},
                           {take("blockX"), take("blockY"), take("blockZ")},
                           {},
                           take("dynamicSharedMemory")};
        m_assembler.add(record, row);
    }

    void readTransfers() {
        forEach("CUPTI_ACTIVITY_KIND_MEMCPY", [&](Fields& row) {
            Record record = takeWork(row, EventKind::Copy);
            record.name = itemAt(kCopyNames, row.takeInteger("copyKind"), kCopyNames[0]);
            record.direction = directionIn(record.name);
            m_assembler.add(record, row);
        });
        forEach("CUPTI_ACTIVITY_KIND_MEMSET", [&](Fields& row) {
            Record record = takeWork(row, EventKind::Fill);
            record.name = "Memset";
            m_assembler.add(record, row);
        });
    }

    void readWaitsAndGraphs() {
        forEach("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", [&](Fields& row) {
            Record record = takeWork(row, EventKind::Other);
            record.name = itemAt(kWaitNames, row.takeInteger("syncType"), kWaitNames[0]);
            m_assembler.add(record, row);
        });
        forEach("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", [&](Fields& row) {
            Record record = takeWork(row, EventKind::Command);
            record.name = row.keep(fmt::format("Graph {}", integerOf(row, "graphId").value_or(0)));
            m_assembler.add(record, row);
            m_assembler.warn(
                "Graphs were traced whole, so their kernels are not listed; profile with "
                "--cuda-graph-trace=node for those.");
        });
    }

    void readAllocations() {
        forEach("CUDA_GPU_MEMORY_USAGE_EVENTS", [&](Fields& row) {
            const TrackId process = processOf(integerOf(row, "globalPid").value_or(0));
            const Time time = integerOf(row, "start").value_or(Record::kNoTime);
            const auto address = static_cast<std::uint64_t>(integerOf(row, "address").value_or(0));
            if (integerOf(row, "memoryOperationType") == 1) return m_assembler.free(process, time, address);
            m_assembler.allocate(
                process, time,
                {.address = address,
                 .size = static_cast<std::uint64_t>(integerOf(row, "bytes").value_or(0)),
                 .kind = itemAt(kMemoryKinds, integerOf(row, "memKind"), MemoryKind::Unknown),
                 .device = static_cast<std::int32_t>(integerOf(row, "deviceId").value_or(-1))});
        });
    }

    /// The system's calls, MPI, cuBLAS, Vulkan and the rest all have a thread, a start and a name.
    void readOtherHostTables() {
        std::vector<std::string_view> notShown;
        for (const std::string& table : m_database.tables()) {
            Fields first;
            Database::Rows rows = m_database.select(
                m_read.contains(table) || isOneOf(table, {"NVTX_EVENTS", "GPU_METRICS"}) ? "" : table);
            if (!rows.next(first) || (!findField(first, "start") && !findField(first, "timestamp"))) continue;
            if (!findField(first, "globalTid") || !findField(first, "start") ||
                (!findField(first, "nameId") && !findField(first, "textId"))) {
                notShown.push_back(table);
                continue;
            }
            const std::string title = table == "OSRT_API"            ? "OS runtime"
                                      : table.ends_with("_OVERHEAD") ? "Profiler"
                                                                     : table.substr(0, table.find("_EVENT"));
            forEach(table, [&](Fields& row) {
                const std::int64_t global = integerOf(row, "globalTid").value_or(0);
                Record record = takeRecord(row, EventKind::Other, global);
                record.track = m_tracks.other(threadOf(global), title);
                record.name = takeString(row, findField(row, "nameId") ? "nameId" : "textId");
                m_assembler.add(record, row);
            });
        }
        if (!notShown.empty())
            m_assembler.info().properties["tables not shown"] = fmt::to_string(fmt::join(notShown, ", "));
    }

    void readMarkers() {
        const auto takeLabel = [&](Fields& row) {
            return findField(row, "text") ? row.takeText("text") : takeString(row, "textId");
        };
        const auto domainOf = [](Fields& row) {
            return std::pair(integerOf(row, "globalTid").value_or(0) >> kIdBits,
                             integerOf(row, "domainId").value_or(0));
        };
        std::map<std::pair<std::int64_t, std::int64_t>, std::string> domains;
        Time latest = m_assembler.latestTime();
        forEach("NVTX_EVENTS", [&](Fields& row) {
            latest =
                std::max({latest, integerOf(row, "start").value_or(0), integerOf(row, "end").value_or(0)});
            if (integerOf(row, "eventType") == kDomainName) domains[domainOf(row)] = takeLabel(row);
            if (integerOf(row, "eventType") == kThreadName)
                m_threadNames[integerOf(row, "globalTid").value_or(0)] = takeLabel(row);
        });
        forEach("NVTX_EVENTS", [&](Fields& row) {
            const std::int64_t type = row.takeInteger("eventType").value_or(0);
            if (type == kCategoryName || type == kThreadName || type == kDomainName || type == kDomainEnd)
                return;
            const std::int64_t global = integerOf(row, "globalTid").value_or(0);
            const auto domain = domains.find(domainOf(row));
            const bool isOpen = (type == kPushPopRange || type == kStartEndRange) && !findField(row, "end");
            Record record = takeRecord(row, EventKind::Marker, global);
            if (isOpen) {
                record.end = latest;
                record.flags = EventFlags::NeverReturned;
            }
            record.name = takeLabel(row);
            record.track = m_tracks.markers(type == kStartEndRange ? processOf(global) : threadOf(global),
                                            domain != domains.end() ? domain->second : kDefaultMarkerDomain);
            if (const std::string_view json = takeString(row, "jsonTextId"); !json.empty())
                row.add(textField("jsonText", json));
            row.drop({"domainId", "textId"});
            m_assembler.add(record, row);
        });
    }

    void readMetrics() {
        constexpr std::int64_t kGpuMask = 0xff;
        const auto keyOf = [](Fields& row) {
            return std::pair(integerOf(row, "typeId").value_or(0), integerOf(row, "metricId").value_or(0));
        };
        std::map<std::pair<std::int64_t, std::int64_t>, std::string> names;
        forEach("TARGET_INFO_GPU_METRICS",
                [&](Fields& row) { names[keyOf(row)] = textOf(row, "metricName"); });
        forEach("GPU_METRICS", [&](Fields& row) {
            const auto key = keyOf(row);
            const TrackId gpu =
                m_tracks.other(std::nullopt, fmt::format("Metrics of GPU {}", key.first & kGpuMask));
            const std::string& name =
                names.try_emplace(key, fmt::format("Metric {}", key.second)).first->second;
            if (const FieldValue* value = findField(row, "value"))
                m_assembler.addSample(m_tracks.counter(gpu, name),
                                      integerOf(row, "timestamp").value_or(Record::kNoTime),
                                      value->asReal().value_or(0));
        });
    }

    /// These tables may list the whole machine.
    void describeTracks() {
        forEach("ThreadNames", [&](Fields& row) {
            m_threadNames.try_emplace(integerOf(row, "globalTid").value_or(0), takeString(row, "nameId"));
        });
        for (const auto& [global, thread] : m_threads) {
            const std::string& name = m_tracks[thread].name = m_threadNames[global];
            if (const auto rank = firstNumberIn(textAfter(name, "MPI Rank ")))
                m_tracks[processOf(global)].properties[property::kRank] = std::to_string(*rank);
        }
        forEach("PROCESSES", [&](Fields& row) {
            const auto process = m_processes.find(integerOf(row, "globalPid").value_or(0) >> kIdBits);
            if (process != m_processes.end())
                m_tracks[process->second].name = std::filesystem::path(textOf(row, "name")).filename();
        });
        for (const auto& [number, device] : m_devices)
            m_tracks[device].properties[property::kApi] = toText(Api::Cuda);
        forEach("TARGET_INFO_GPU", [&](Fields& row) {
            const std::optional<std::int64_t> number =
                integerOf(row, findField(row, "cuDevice") ? "cuDevice" : "id");
            const std::string_view name = row.takeText("name");
            row.add(textField(property::kPciAddress, row.takeText("busLocation")));
            for (const auto& [each, device] : m_devices) {
                if (each != number) continue;
                m_tracks[device].name = name;
                m_tracks.describe(device, row);
            }
        });
    }

    void describeSession() {
        m_assembler.setFormat("Nsight Systems SQLite");
        forEach("TARGET_INFO_SESSION_START_TIME", [&](Fields& row) {
            m_assembler.info().startedAt = integerOf(row, "utcEpochNs").value_or(0);
            if (m_assembler.info().startedAt > 0) m_assembler.setClockOrigin(m_assembler.info().startedAt);
        });
        for (const std::string_view table : {"EXPORT_META_DATA", "META_DATA_EXPORT", "META_DATA_CAPTURE"}) {
            forEach(table, [&](Fields& row) {
                const std::string_view name = textOf(row, "name");
                const std::string value(row.takeText("value"));
                if (name == "EXPORT_PRODUCT_VERSION") m_assembler.info().properties["Nsight Systems"] = value;
                if (name == "PROCESS_0:COMMAND" || name.starts_with("PROCESS_0:ARGUMENT_"))
                    m_assembler.info().command.push_back(value);
            });
        }
    }

    Database& m_database;
    Assembler& m_assembler;
    TrackTree& m_tracks;
    std::set<std::string, std::less<>> m_read;
    std::unordered_map<std::int64_t, std::string> m_strings;
    std::map<std::int64_t, TrackId> m_processes;
    std::map<std::int64_t, TrackId> m_threads;
    std::map<std::int64_t, std::string> m_threadNames;
    std::set<std::pair<std::int64_t, TrackId>> m_devices;
};

}  // namespace

void importNsight(Database& database, Assembler& assembler) {
    NsightReader(database, assembler).read();
}

}  // namespace lanescope::import
