#pragma once

// Reading a graph through the driver. Call these as own work.

#include <optional>

#include "capture/cuda/launches.h"
#include "capture/guest/graph_pieces.h"

namespace lanescope::cuda {

struct ListedNode {
    CUgraphNode handle = nullptr;
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    /// For a child graph, how many of the nodes that follow are in it.
    std::size_t descendants = 0;
};

/// Each node stands after those that it depends on. Two graphs of which one can update the other have the
/// nodes that CUDA pairs in the same places, since it pairs them by the order of their sinks and of their
/// edges.
std::vector<ListedNode> listNodes(CUgraph graph);

/// Its arguments last as long as the node.
std::optional<LaunchRequest> requestOf(CUgraphNode kernelNode);

/// From any version of CUDA_KERNEL_NODE_PARAMS.
template <class Parameters>
LaunchRequest requestOf(const Parameters& it) {
    CUfunction function = it.func;
    if constexpr (requires { it.kern; }) {
        if (!function) function = reinterpret_cast<CUfunction>(it.kern);
    }
    return LaunchRequest::of(function, it, it.kernelParams, it.extra);
}

/// One of the driver's handles, from the kind that the APIs share.
template <class Pointer>
Pointer as(guest::Handle handle) {
    return static_cast<Pointer>(const_cast<void*>(handle));
}

const guest::GraphFunctions& graphFunctions();

}  // namespace lanescope::cuda
