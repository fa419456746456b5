#pragma once

// What PyTorch's profiler says of collectives. Since 2024 that is an operator with sizes and the group;
// before, it was only an annotation.

#include "core/collectives/call_reader.h"

namespace lanescope::collectives {

bool isPytorchRecord(EventKind kind, std::string_view name);

/// Reads the records of one process, a thread at a time.
class PytorchRecords {
public:
    PytorchRecords(const Trace& trace, TrackId process);

    /// Fills in the function and its values. False for a record that is no operation, such as a wait.
    bool read(const PlacedEvent& event, std::span<const Value> values, ApiCall& call);

    /// Whether it is of PyTorch's profiler, and no operator so far has named its collective.
    bool needsAnnotations() const { return m_worldSize > 0 && m_hasOperators && !m_hasNamedOperators; }

private:
    const Trace& m_trace;
    std::int64_t m_rank;
    std::int64_t m_worldSize;
    bool m_hasOperators = false;
    bool m_hasNamedOperators = false;
    /// The last barrier. Some versions list the operation that it is made of inside it.
    std::optional<PlacedEvent> m_barrier;
};

ExchangeCounts pytorchExchangeCounts(const Trace& trace, EventId record, std::size_t ranks);
/// Such as "default_pg". Empty unless the event is a record that has one.
std::string pytorchGroupName(const Trace& trace, EventId record);

}  // namespace lanescope::collectives
