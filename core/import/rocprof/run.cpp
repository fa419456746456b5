#include "core/import/rocprof/run.h"

#include <fmt/core.h>

#include "core/import/gpu_words.h"

namespace lanescope::import {
namespace {

/// Some files have only the product of the three.
Dim3 takeSize(Fields& row, std::string_view all, const std::array<std::string_view, 3>& each) {
    const auto take = [&](std::string_view name, std::int64_t otherwise) {
        return static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(row.takeInteger(name).value_or(otherwise), 0, UINT32_MAX));
    };
    const std::uint32_t x = take(findField(row, each[0]) ? each[0] : all, 0);
    return x == 0 ? Dim3{} : Dim3{x, take(each[1], 1), take(each[2], 1)};
}

}  // namespace

void RocprofRun::rename(Fields& row, bool othersCount) {
    constexpr std::size_t kMostNamesKept = 1 << 16;
    if (m_names.size() > kMostNamesKept) m_names.clear();
    row.dropIf([](const FieldValue& field) { return field.isText() && field.text.empty(); });
    for (FieldValue& field : row) {
        if (const auto name = findOrMake(m_names, field.name, [&] { return rocprofColumn(field.name); })) {
            field.name = *name;
        } else if (const auto value = othersCount ? field.asReal() : std::nullopt) {
            field = counterField(field.name, *value);
        }
    }
}

void RocprofRun::addAgent(std::int64_t id, bool isGpu, Fields& facts) {
    if (m_agents.contains(id)) return;
    Agent& agent = m_agents[id];
    if (!isGpu) return;
    agent.gpuNumber = m_gpuCount++;
    const std::string_view architecture = facts.takeText("Name");
    const std::string_view product = facts.takeText("Product_Name");
    agent.name = product.empty() ? architecture : product;
    agent.properties[property::kArchitecture] = architecture;
    for (const FieldValue& fact : facts) agent.properties.try_emplace(std::string(fact.name), fact.asText());
}

TrackId RocprofRun::processOf(FieldSpan row) {
    if (m_process) return *m_process;
    const std::optional<std::int64_t> thread = integerOf(row, column::kThread);
    if (const auto pid = integerOf(row, column::kProcess)) {
        const TrackId process = m_assembler.tracks().process(*pid);
        if (thread) m_processOfThread[*thread] = process;
        return process;
    }
    const auto known = thread ? m_processOfThread.find(*thread) : m_processOfThread.end();
    return known != m_processOfThread.end() ? known->second : m_assembler.tracks().soleProcess();
}

RocprofRun::DispatchKey RocprofRun::dispatchOf(FieldSpan row) {
    return {processOf(row), integerOf(row, dispatchColumn).value_or(0)};
}

void RocprofRun::addCounter(FieldSpan row, std::string_view name, double value) {
    const std::string* kept = &m_counterNames.try_emplace(std::string(name)).first->first;
    auto& counters = m_counters[dispatchOf(row)];
    const auto same = std::ranges::find(counters, kept, [](const auto& counter) { return counter.first; });
    if (same != counters.end()) {
        same->second += value;
    } else if (counters.size() < lsc::kMaxEventValues) {
        counters.emplace_back(kept, value);
    } else {
        m_assembler.skip("of counters, beyond the 1,024 that a kernel can have");
    }
}

bool RocprofRun::hasCounters(FieldSpan row) {
    return m_counters.contains(dispatchOf(row));
}

TrackId RocprofRun::deviceOf(TrackId process, std::int64_t agent) {
    TrackTree& tracks = m_assembler.tracks();
    const auto known = m_agents.find(agent);
    if (known == m_agents.end() || !known->second.gpuNumber) return tracks.device(process, agent);
    const std::size_t before = tracks.size();
    const TrackId device =
        tracks.find(process, TrackKind::Device, *known->second.gpuNumber, known->second.name);
    if (tracks.size() > before) tracks[device].properties = known->second.properties;
    return device;
}

std::int64_t RocprofRun::copyingAgent(CopyDirection direction, FieldSpan row) const {
    const std::optional<std::int64_t> from = agentIn(row, "Source_Agent_Id");
    const std::optional<std::int64_t> to = agentIn(row, "Destination_Agent_Id");
    const auto target = to ? m_agents.find(*to) : m_agents.end();
    const bool leaves =
        target != m_agents.end() ? !target->second.gpuNumber : direction == CopyDirection::DeviceToHost;
    // rocprof does not say which device an HSA copy used.
    return (leaves ? from : to).value_or(m_lastAgent);
}

Record RocprofRun::takeRecord(TrackId process, EventKind kind, std::string_view name, Fields& row) {
    row.drop({column::kProcess, "DurationNs", "Kind", "Guid"});
    return {.kind = kind,
            .name = name,
            .start = takeTime(row, column::kStart),
            .end = takeTime(row, column::kEnd),
            .correlation = m_assembler.correlation(toNumber(process),
                                                   row.takeInteger(column::kCorrelation).value_or(0))};
}

void RocprofRun::addWork(EventKind kind, std::string_view name, Fields& row) {
    const TrackId process = processOf(row);
    if (const auto counters = kind == EventKind::Kernel ? m_counters.find(dispatchOf(row)) : m_counters.end();
        counters != m_counters.end()) {
        for (const auto& [counter, value] : counters->second) row.add(counterField(*counter, value));
        m_counters.erase(counters);
    }
    Record record = takeRecord(process, kind, name, row);
    if (const Time queued = takeTime(row, "DispatchNs"); queued != Record::kNoTime) record.queued = queued;
    record.bytes = row.takeInteger("Bytes").value_or(0);
    if (kind == EventKind::Copy) record.direction = directionIn(name);
    if (kind == EventKind::Kernel) {
        const Dim3 items = takeSize(row, "Grid_Size", {"Grid_Size_X", "Grid_Size_Y", "Grid_Size_Z"});
        const Dim3 block =
            takeSize(row, "Workgroup_Size", {"Workgroup_Size_X", "Workgroup_Size_Y", "Workgroup_Size_Z"});
        record.geometry = Geometry::ofWorkItems(items, block);
    }

    const std::optional<std::int64_t> agent = agentIn(row, column::kAgent);
    if (agent) m_lastAgent = *agent;
    const TrackId device = deviceOf(process, agent ? *agent : copyingAgent(record.direction, row));
    row.drop({column::kAgent});
    // A run can have hundreds of streams, but only a few queues.
    const std::optional<std::int64_t> queue = row.takeInteger("Queue_Id");
    TrackTree& tracks = m_assembler.tracks();
    record.track = kind == EventKind::Copy ? tracks.namedStream(device, "Copies")
                   : queue                 ? tracks.queue(device, *queue)
                                           : tracks.namedStream(device, "Kernels");
    m_assembler.add(record, row);
}

void RocprofRun::addHostEvent(std::string_view domain, std::string_view name, Fields& row) {
    const TrackId process = processOf(row);
    const std::int64_t tid = row.takeInteger(column::kThread).value_or(0);
    const bool isMarker = containsAny(domain, {"MARKER", "ROCTX", "marker", "roctx"});
    const bool isCall = containsAny(domain, {"HIP", "HSA", "hip_api", "hsa_api"});
    Record record = takeRecord(process,
                               isMarker ? EventKind::Marker
                               : isCall ? EventKind::Call
                                        : EventKind::Other,
                               name, row);
    TrackTree& tracks = m_assembler.tracks();
    // A range that can end on another thread has none.
    record.track = isMarker && tid == 0 ? process : tracks.thread(process, tid);
    if (isMarker) record.track = tracks.markers(record.track);
    if (!isCall) record.correlation = 0;
    if (!isMarker && !domain.empty()) row.add(textField("Domain", domain));

    // The others return no code, or one that is no error.
    const bool returnsError =
        name.starts_with("hip") && !containsAny(name, {"Error", "Query", "Name", "ChannelDesc", "DeviceId"});
    const std::int64_t code = returnsError ? integerOf(row, "retval").value_or(0) : 0;
    if (code > 0 && code <= INT16_MAX) {
        record.result = static_cast<std::int32_t>(code);
        record.flags = EventFlags::Failed;
    }
    m_assembler.add(record, row);
}

void RocprofRun::addMemoryOperation(std::string_view operation, Fields& row) {
    const TrackId process = processOf(row);
    const auto address = static_cast<std::uint64_t>(integerOf(row, "Address").value_or(0));
    const auto agent = m_agents.find(agentIn(row, column::kAgent).value_or(-1));
    Allocation memory{address, static_cast<std::uint64_t>(integerOf(row, "Allocation_Size").value_or(0))};
    if (agent != m_agents.end()) {
        memory.kind = agent->second.gpuNumber ? MemoryKind::Device : MemoryKind::Host;
        memory.device = static_cast<std::int32_t>(agent->second.gpuNumber.value_or(-1));
    }
    Record record = takeRecord(process, EventKind::Other, operation, row);
    record.correlation = 0;
    record.track = m_assembler.tracks().other(process, "Memory operations");
    m_assembler.add(record, row);
    if (address == 0 || contains(operation, "SCRATCH")) return;
    contains(operation, "FREE") ? m_assembler.free(process, record.start, address)
                                : m_assembler.allocate(process, record.end, memory);
}

}  // namespace lanescope::import
