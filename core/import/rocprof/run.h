#pragma once

// What rocprof's records mean, whichever version wrote them and into whatever file. A row has the names of
// columns.h; what is not understood of it becomes the event's fields.

#include <map>

#include "core/import/assembler.h"
#include "core/import/rocprof/columns.h"

namespace lanescope::import {

class RocprofRun {
public:
    /// Without `process`, each row says whose it is, or else its thread does.
    explicit RocprofRun(Assembler& assembler, std::optional<TrackId> process = {})
        : m_assembler(assembler), m_process(process) {}

    /// Gives the row's values the names of columns.h. If `othersCount`, the other numbers are hardware
    /// counters.
    void rename(Fields& row, bool othersCount = false);

    /// In the order of their numbers, and before the records that name them.
    void addAgent(std::int64_t id, bool isGpu, Fields& facts);

    /// Before its kernel, which is the next whose `dispatchColumn` has this row's value. Values of one name
    /// add up, as those of a counter's instances do.
    void addCounter(FieldSpan row, std::string_view name, double value);
    /// Whether counters still wait for this row's kernel.
    bool hasCounters(FieldSpan row);
    std::string_view dispatchColumn = column::kDispatch;

    void addWork(EventKind kind, std::string_view name, Fields& row);
    /// `domain` is a word such as HIP_RUNTIME_API or MARKER_CORE_API.
    void addHostEvent(std::string_view domain, std::string_view name, Fields& row);
    /// `operation` is a word such as MEMORY_ALLOCATION_FREE.
    void addMemoryOperation(std::string_view operation, Fields& row);

private:
    struct Agent {
        std::optional<std::int64_t> gpuNumber;
        std::string name;
        Properties properties;
    };

    using DispatchKey = std::pair<TrackId, std::int64_t>;

    TrackId processOf(FieldSpan row);
    DispatchKey dispatchOf(FieldSpan row);
    TrackId deviceOf(TrackId process, std::int64_t agent);
    std::int64_t copyingAgent(CopyDirection direction, FieldSpan row) const;
    Record takeRecord(TrackId process, EventKind kind, std::string_view name, Fields& row);

    Assembler& m_assembler;
    std::optional<TrackId> m_process;
    std::map<std::int64_t, TrackId> m_processOfThread;
    std::map<std::int64_t, Agent> m_agents;
    std::int64_t m_gpuCount = 0;
    std::int64_t m_lastAgent = 0;
    TextMap<std::optional<std::string_view>> m_names;
    TextMap<bool> m_counterNames;
    std::map<DispatchKey, std::vector<std::pair<const std::string*, double>>> m_counters;
};

}  // namespace lanescope::import
