#include "capture/cuda/graph_nodes.h"

#include <unordered_map>
#include <utility>

#include "capture/cuda/driver.h"

namespace lanescope::cuda {
namespace {

using Handles = std::vector<CUgraphNode>;

template <class Query>
Handles listOf(Query query) {
    std::size_t count = 0;
    if (query(nullptr, &count) != CUDA_SUCCESS || count == 0) return {};
    Handles handles(count);
    return query(handles.data(), &count) == CUDA_SUCCESS ? handles : Handles();
}

Handles nodesOf(CUgraph graph) {
    return listOf([&](CUgraphNode* into, std::size_t* count) {
        return LANESCOPE_CU(cuGraphGetNodes)(graph, into, count);
    });
}

Handles dependenciesOf(CUgraphNode node) {
    // The first version refuses edges that have data, and the second came with CUDA 12.3.
    static auto* const withData =
        driverFunction<CUresult(CUgraphNode, CUgraphNode*, CUgraphEdgeData*, std::size_t*)>(
            "cuGraphNodeGetDependencies_v2");
    static auto* const plain =
        driverFunction<CUresult(CUgraphNode, CUgraphNode*, std::size_t*)>("cuGraphNodeGetDependencies");
    return listOf([&](CUgraphNode* nodes, std::size_t* count) {
        if (!withData) return plain ? plain(node, nodes, count) : CUDA_ERROR_NOT_FOUND;
        std::vector<CUgraphEdgeData> edges(*count);
        return withData(node, nodes, nodes ? edges.data() : nullptr, count);
    });
}

/// Depth first from the sinks. It does not recurse, since a captured stream makes a chain of any length.
Handles inOrder(CUgraph graph) {
    struct Node {
        Handles dependencies;
        std::size_t visited = 0;
        bool isSink = true;
        bool reached = false;
    };
    const Handles handles = nodesOf(graph);
    std::unordered_map<CUgraphNode, Node> nodes;
    for (CUgraphNode handle : handles) {
        for (CUgraphNode dependency : nodes[handle].dependencies = dependenciesOf(handle))
            nodes[dependency].isSink = false;
    }
    Handles order;
    for (CUgraphNode sink : handles) {
        for (Handles path(nodes[sink].isSink ? 1 : 0, sink); !path.empty();) {
            Node& node = nodes[path.back()];
            if (node.visited == node.dependencies.size()) {
                order.push_back(path.back());
                path.pop_back();
            } else if (CUgraphNode next = node.dependencies[node.visited++];
                       !std::exchange(nodes[next].reached, true)) {
                path.push_back(next);
            }
        }
    }
    return order;
}

void addNodes(CUgraph graph, std::vector<ListedNode>& nodes) {
    for (CUgraphNode handle : inOrder(graph)) {
        const std::size_t index = nodes.size();
        LANESCOPE_CU(cuGraphNodeGetType)(handle, &nodes.emplace_back(handle).type);
        CUgraph child = nullptr;
        if (nodes[index].type == CU_GRAPH_NODE_TYPE_GRAPH &&
            LANESCOPE_CU(cuGraphChildGraphNodeGetGraph)(handle, &child) == CUDA_SUCCESS) {
            addNodes(child, nodes);
            nodes[index].descendants = nodes.size() - index - 1;
        }
    }
}

}  // namespace

std::vector<ListedNode> listNodes(CUgraph graph) {
    std::vector<ListedNode> nodes;
    addNodes(graph, nodes);
    return nodes;
}

std::optional<LaunchRequest> requestOf(CUgraphNode kernelNode) {
    CUDA_KERNEL_NODE_PARAMS parameters{};
    if (LANESCOPE_CU(cuGraphKernelNodeGetParams)(kernelNode, &parameters) != CUDA_SUCCESS)
        return std::nullopt;
    LaunchRequest request = requestOf(parameters);
    for (const auto attribute : {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}) {
        CUlaunchAttributeValue value{};
        if (LANESCOPE_CU(cuGraphKernelNodeGetAttribute)(kernelNode, attribute, &value) == CUDA_SUCCESS)
            request.apply(attribute, value);
    }
    return request;
}

const guest::GraphFunctions& graphFunctions() {
    using guest::Handle;
    static constexpr guest::GraphFunctions kFunctions{
        .nodesOf =
            [](Handle graph) {
                const Handles nodes = nodesOf(as<CUgraph>(graph));
                return std::vector<Handle>(nodes.begin(), nodes.end());
            },
        .childOf = [](Handle node) -> Handle {
            CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
            CUgraph child = nullptr;
            LANESCOPE_CU(cuGraphNodeGetType)(as<CUgraphNode>(node), &type);
            if (type == CU_GRAPH_NODE_TYPE_GRAPH)
                LANESCOPE_CU(cuGraphChildGraphNodeGetGraph)(as<CUgraphNode>(node), &child);
            return child;
        },
        .clone = [](Handle graph) -> Handle {
            CUgraph clone = nullptr;
            return LANESCOPE_CU(cuGraphClone)(&clone, as<CUgraph>(graph)) == CUDA_SUCCESS ? clone : nullptr;
        },
        .findInClone = [](Handle node, Handle clone) -> Handle {
            CUgraphNode found = nullptr;
            LANESCOPE_CU(cuGraphNodeFindInClone)(&found, as<CUgraphNode>(node), as<CUgraph>(clone));
            return found;
        },
        .create = []() -> Handle {
            CUgraph graph = nullptr;
            return LANESCOPE_CU(cuGraphCreate)(&graph, 0U) == CUDA_SUCCESS ? graph : nullptr;
        },
        .addEmptyNode =
            [](Handle graph) {
                CUgraphNode node = nullptr;
                LANESCOPE_CU(cuGraphAddEmptyNode)(&node, as<CUgraph>(graph), nullptr, std::size_t{0});
            },
        .instantiate = [](Handle graph) -> Handle {
            CUgraphExec executable = nullptr;
            const CUresult status =
                LANESCOPE_CU(cuGraphInstantiateWithFlags)(&executable, as<CUgraph>(graph), 0ULL);
            return status == CUDA_SUCCESS ? executable : nullptr;
        },
        .destroyNode =
            [](Handle node) {
                return LANESCOPE_CU(cuGraphDestroyNode)(as<CUgraphNode>(node)) == CUDA_SUCCESS;
            },
        .destroy = [](Handle graph) { LANESCOPE_CU(cuGraphDestroy)(as<CUgraph>(graph)); },
        .destroyExecutable =
            [](Handle executable) { LANESCOPE_CU(cuGraphExecDestroy)(as<CUgraphExec>(executable)); },
    };
    return kFunctions;
}

}  // namespace lanescope::cuda
