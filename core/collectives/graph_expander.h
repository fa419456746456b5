#pragma once

#include <functional>
#include <map>

#include "core/collectives/api_call.h"

namespace lanescope::collectives {

/// An operation that is captured into a graph runs at each launch of that graph. This passes a process's
/// calls on, and puts those operations in place of each launch, as RCCL's own log has them.
class GraphExpander {
public:
    explicit GraphExpander(const std::function<void(const ApiCall&)>& visit) : m_visit(visit) {}

    void add(const ApiCall& call);

private:
    /// The operations of a group, or a single one.
    using Batch = std::vector<ApiCall>;
    using Batches = std::vector<Batch>;
    struct Thread {
        std::uint32_t depth = 0;
        /// The capture whose last batch is of the open group.
        std::optional<std::uint64_t> grouping;
    };

    void capture(const ApiCall& call);
    void endCapture(const ApiCall& call);
    void launch(const ApiCall& launch) const;

    const std::function<void(const ApiCall&)>& m_visit;
    std::map<TrackId, Thread> m_threads;
    std::map<std::uint64_t, Batches> m_captures;
    // By handle.
    std::map<std::uint64_t, Batches> m_graphs;
    std::map<std::uint64_t, Batches> m_executables;
};

}  // namespace lanescope::collectives
