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
    const Handles handles = listOf([&](CUgraphNode* into, std::size_t* count) {
        return LANESCOPE_CU(cuGraphGetNodes)(graph, into, count);
    });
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

}  // namespace lanescope::cuda
