#include "capture/hip/graph_nodes.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "capture/hip/call.h"
#include "capture/hip/devices.h"
#include "capture/hip/node_copies.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

using Handles = std::vector<Handle>;

Handles listOf(std::int32_t (*get)(Handle, Handle, std::uint64_t*), Handle owner) {
    std::uint64_t count = 0;
    if (get(owner, nullptr, &count) != kSuccess || count == 0) return {};
    Handles nodes(count);
    if (get(owner, nodes.data(), &count) != kSuccess) return {};
    return nodes;
}

/// One graph's edges, and the orders in which the releases of the runtime go through them.
class Shape {
public:
    explicit Shape(Handle graph) {
        const Handles nodes = listOf(real::hipGraphGetNodes, graph);
        for (const Handle node : nodes) {
            m_children[node] = listOf(real::hipGraphNodeGetDependentNodes, node);
            for (const Handle child : m_children[node]) ++m_parents[child];
        }
        std::ranges::copy_if(nodes, std::back_inserter(m_roots),
                             [&](Handle node) { return !m_parents.contains(node); });
    }

    /// The order of updates and, until ROCm 6.3, of launches.
    Handles plainOrder() const { return runtimeVersion() < 50'700'000 ? byLevel() : breadthFirst(); }

    /// Each node as soon as its last parent is in, and before that parent's other children.
    Handles depthFirst() const {
        struct Visit {
            const Handles* nodes;
            std::size_t next = 0;
        };
        auto parentsLeft = m_parents;
        Handles order;
        for (std::vector<Visit> path{{&m_roots}}; !path.empty();) {
            Visit& visit = path.back();
            if (visit.next == visit.nodes->size()) {
                path.pop_back();
            } else if (const Handle node = (*visit.nodes)[visit.next++]; parentsLeft[node] == 0) {
                parentsLeft[node] = kListed;
                order.push_back(node);
                for (const Handle child : m_children.at(node)) --parentsLeft[child];
                path.push_back({&m_children.at(node)});
            }
        }
        return order;
    }

    /// Whether following each node's first edge leads through them all.
    bool isChain() const {
        std::size_t length = 0;
        for (const Handles* next = &m_roots; !next->empty() && length <= m_children.size(); ++length)
            next = &m_children.at(next->front());
        return length == m_children.size();
    }

private:
    static constexpr std::size_t kListed = SIZE_MAX;

    Handles breadthFirst() const {
        auto parentsLeft = m_parents;
        Handles order = m_roots;
        for (std::size_t i = 0; i < order.size(); ++i) {
            for (const Handle child : m_children.at(order[i])) {
                if (--parentsLeft[child] == 0) order.push_back(child);
            }
        }
        return order;
    }

    /// Level by level, each node behind the first of its deepest parents.
    Handles byLevel() const {
        std::unordered_map<Handle, std::size_t> levels;
        for (const Handle node : breadthFirst()) {
            for (const Handle child : m_children.at(node))
                levels[child] = std::max(levels[child], levels[node] + 1);
        }
        std::unordered_set<Handle> listed;
        Handles order = m_roots;
        for (std::size_t i = 0; i < order.size(); ++i) {
            for (const Handle child : m_children.at(order[i])) {
                if (levels[child] == levels[order[i]] + 1 && listed.insert(child).second)
                    order.push_back(child);
            }
        }
        return order;
    }

    Handles m_roots;
    std::unordered_map<Handle, Handles> m_children;
    std::unordered_map<Handle, std::size_t> m_parents;
};

void addNode(GraphNode node, bool depthFirst, bool inChains, std::vector<GraphNode>& nodes) {
    using Kind = GraphNode::Kind;
    const std::int32_t type = typeOfNode(node.handle);
    Handle child = nullptr;
    if (type == kChildGraphNode && real::hipGraphChildGraphNodeGetGraph(node.handle, &child) == kSuccess) {
        const Shape shape(child);
        node.isInChainedChild = inChains && shape.isChain();
        for (const Handle inner : depthFirst ? shape.depthFirst() : shape.plainOrder()) {
            node.handle = inner;
            addNode(node, depthFirst, node.isInChainedChild, nodes);
        }
        return;
    }
    if (type == kKernelNode && real::hipGraphKernelNodeGetParams(node.handle, &node.kernel) == kSuccess) {
        node.kind = Kind::Kernel;
    } else if (type == kAllocationNode &&
               real::hipGraphMemAllocNodeGetParams(node.handle, &node.memory) == kSuccess) {
        node.kind = Kind::Allocation;
    } else if (type == kReleaseNode &&
               real::hipGraphMemFreeNodeGetParams(node.handle, &node.memory.address) == kSuccess) {
        node.kind = Kind::Release;
    }
    nodes.push_back(node);
}

}  // namespace

std::int32_t typeOfNode(Handle node) {
    std::int32_t type = -1;
    real::hipGraphNodeGetType(node, &type);
    // The numbers started at 1 until ROCm 5.3.
    return runtimeVersion() < 50'300'000 ? type - 1 : type;
}

GraphNodes nodesOf(Handle graph, std::optional<bool> inChain) {
    const OwnCalls own;
    const Shape shape(graph);
    const Handles plain = shape.plainOrder();
    std::unordered_map<Handle, std::size_t> ranks;
    for (const Handle node : plain) ranks.emplace(node, ranks.size());

    GraphNodes listed{.isChain = inChain ? *inChain : shape.isChain()};
    const bool inChains = listed.isChain && shape.isChain();
    const bool depthFirst = runtimeVersion() >= 60'300'000 && !listed.isChain;
    for (const Handle node : depthFirst ? shape.depthFirst() : plain)
        addNode({.handle = node, .outer = node, .updateRank = ranks[node]}, depthFirst, inChains,
                listed.nodes);
    return listed;
}

const guest::GraphFunctions& graphFunctions() {
    static const guest::GraphFunctions kFunctions{
        .nodesOf = [](Handle graph) { return listOf(real::hipGraphGetNodes, graph); },
        .childOf =
            [](Handle node) {
                Handle child = nullptr;
                if (typeOfNode(node) == kChildGraphNode) real::hipGraphChildGraphNodeGetGraph(node, &child);
                return child;
            },
        .clone =
            [](Handle graph) {
                Handle clone = nullptr;
                return real::hipGraphClone(&clone, graph) == kSuccess ? clone : nullptr;
            },
        .findInClone =
            [](Handle node, Handle clone) {
                Handle found = nullptr;
                return real::hipGraphNodeFindInClone(&found, node, clone) == kSuccess ? found : nullptr;
            },
        .create =
            [] {
                Handle graph = nullptr;
                return real::hipGraphCreate(&graph, 0) == kSuccess ? graph : nullptr;
            },
        .addEmptyNode =
            [](Handle graph) {
                Handle node = nullptr;
                real::hipGraphAddEmptyNode(&node, graph, nullptr, 0);
            },
        .instantiate =
            [](Handle graph) {
                Handle executable = nullptr;
                return real::hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0) == kSuccess
                           ? executable
                           : nullptr;
            },
        .destroyNode = [](Handle node) { return real::hipGraphDestroyNode(node) == kSuccess; },
        .destroy = [](Handle graph) { real::hipGraphDestroy(graph); },
        .destroyExecutable = [](Handle executable) { real::hipGraphExecDestroy(executable); },
        .addCopyOf = cannotCutClones() ? addCopyOf : nullptr,
    };
    return kFunctions;
}

}  // namespace lanescope::hip
