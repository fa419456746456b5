#include "capture/collector/graphs.h"

namespace lanescope::collector {

std::span<const GraphNode> Graphs::nodesOf(std::uint64_t graph) const {
    const auto known = m_graphs.find(graph);
    return known != m_graphs.end() ? std::span(known->second.nodes) : std::span<const GraphNode>();
}

bool Graphs::take(const spool::GraphNodeRecord& record, ByteView content) {
    using Content = spool::GraphNodeRecord::Content;
    if (record.node == 0 || record.content > Content::Enable) return false;
    Graph& graph = m_graphs[record.graph];
    if (record.content == Content::Enable || record.content == Content::Disable) {
        const auto known = graph.positions.find(record.node);
        if (known != graph.positions.end())
            graph.nodes.at(known->second).enabled = record.content == Content::Enable;
        return true;
    }
    const auto [entry, isNew] = graph.positions.try_emplace(record.node, graph.nodes.size());
    if (isNew) graph.nodes.push_back({record.node});
    GraphNode& node = graph.nodes.at(entry->second);
    node.isKernel = record.content == Content::Launch;
    node.record.assign(content.begin(), content.end());
    return true;
}

bool Graphs::take(const spool::GraphReleaseRecord& record) {
    m_graphs.erase(record.graph);
    return true;
}

}  // namespace lanescope::collector
