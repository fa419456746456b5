#pragma once

// Reads a graph through the runtime's own queries, so it does not matter how or when the graph was built.

#include <optional>
#include <vector>

#include "capture/guest/graph_pieces.h"
#include "capture/hip/abi.h"

namespace lanescope::hip {

struct GraphNode {
    enum class Kind : std::uint8_t { Kernel, Allocation, Release, Other };

    Kind kind = Kind::Other;
    Handle handle = nullptr;
    /// The node of the outermost graph that it is, or is inside.
    Handle outer = nullptr;
    /// The place of `outer` in the order in which the runtime updates a graph.
    std::size_t updateRank = 0;
    /// It is in a child graph, and no graph around it has parallel branches.
    bool isInChainedChild = false;
    /// Its arguments are the runtime's copies, which last until the graph changes.
    KernelNodeParameters kernel{};
    MemoryNodeParameters memory{};
};

struct GraphNodes {
    /// With those of child graphs in their places, and in the order in which the runtime submits them. That
    /// is all that tells apart the records of kernels of one name.
    std::vector<GraphNode> nodes;
    /// No two nodes of the outermost graph can run side by side.
    bool isChain = false;
};

/// For a graph that stands for a child graph, `inChain` says whether the outermost one is a chain.
GraphNodes nodesOf(Handle graph, std::optional<bool> inChain = {});

/// As a NodeType.
std::int32_t typeOfNode(Handle node);

const guest::GraphFunctions& graphFunctions();

}  // namespace lanescope::hip
