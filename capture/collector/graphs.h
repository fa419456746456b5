#pragma once

// The nodes of one process's graphs, which a recorder stores once for all their launches.

#include <map>
#include <vector>

#include "capture/spool/records.h"

namespace lanescope::collector {

struct GraphNode {
    std::uint64_t key = 0;
    bool isKernel = false;
    bool enabled = true;
    /// A LaunchRecord or a TransferRecord, and what follows it.
    Bytes record;

    auto members() { return std::tie(key, isKernel, enabled, record); }
};

class Graphs {
public:
    /// In the order in which they were added.
    std::span<const GraphNode> nodesOf(std::uint64_t graph) const;

    // As ProcessDecoder's: false if the record is malformed.
    bool take(const spool::GraphNodeRecord& record, ByteView content);
    bool take(const spool::GraphReleaseRecord& record);

    auto members() { return std::tie(m_graphs); }

private:
    struct Graph {
        std::vector<GraphNode> nodes;
        /// By key.
        std::map<std::uint64_t, std::size_t> positions;

        auto members() { return std::tie(nodes, positions); }
    };

    std::map<std::uint64_t, Graph> m_graphs;
};

}  // namespace lanescope::collector
