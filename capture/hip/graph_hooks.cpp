// A graph runs its kernels with no launch calls. So the recorder lists them when the graph is instantiated,
// and stores a launch for each whenever the graph is launched.

#include <algorithm>
#include <unordered_map>

#include "capture/guest/process.h"
#include "capture/hip/dump.h"
#include "capture/hip/launches.h"
#include "capture/hip/streams.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

struct GraphKernel {
    /// The kernel's node, or the node of the child graph that it is in.
    Handle node = nullptr;
    LaunchRequest request;
    bool enabled = true;
};

using GraphKernels = std::vector<GraphKernel>;

/// By executable graph. A launch keeps its list without the lock, so a list in use is replaced and not
/// changed.
struct Registry : std::unordered_map<Handle, std::shared_ptr<GraphKernels>> {};

enum class NodeType { Kernel, ChildGraph, Other };

NodeType typeOf(Handle node) {
    // The numbers started at 1 until ROCm 5.3.
    static const std::int32_t first = [] {
        std::int32_t version = 0;
        real::hipRuntimeGetVersion(&version);
        return version < 50'300'000 ? 1 : 0;
    }();
    std::int32_t type = -1;
    real::hipGraphNodeGetType(node, &type);
    return type == first ? NodeType::Kernel : type == first + 4 ? NodeType::ChildGraph : NodeType::Other;
}

std::vector<Handle> listOf(std::int32_t (*get)(Handle, Handle, std::uint64_t*), Handle owner) {
    std::uint64_t count = 0;
    if (get(owner, nullptr, &count) != kSuccess || count == 0) return {};
    std::vector<Handle> nodes(count);
    if (get(owner, nodes.data(), &count) != kSuccess) return {};
    return nodes;
}

/// Level by level, each node behind the first of its deepest parents. Runtimes whose activity records name no
/// kernel submit a graph's nodes in this order, and their records are matched by it.
std::vector<Handle> nodesByLevel(Handle graph) {
    struct Node {
        std::vector<Handle> children;
        std::size_t parentsLeft = 0;
        std::size_t level = 0;
        bool listed = false;
    };
    const std::vector<Handle> handles = listOf(real::hipGraphGetNodes, graph);
    std::unordered_map<Handle, Node> nodes;
    for (const Handle handle : handles) {
        nodes[handle].children = listOf(real::hipGraphNodeGetDependentNodes, handle);
        for (const Handle child : nodes[handle].children) ++nodes[child].parentsLeft;
    }
    std::vector<Handle> order;
    std::ranges::copy_if(handles, std::back_inserter(order),
                         [&](Handle it) { return nodes[it].parentsLeft == 0; });

    std::vector<Handle> ready = order;
    for (std::size_t i = 0; i < ready.size(); ++i) {
        const Node& parent = nodes[ready[i]];
        for (const Handle child : parent.children) {
            nodes[child].level = std::max(nodes[child].level, parent.level + 1);
            if (--nodes[child].parentsLeft == 0) ready.push_back(child);
        }
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Node& parent = nodes[order[i]];
        for (const Handle child : parent.children) {
            Node& node = nodes[child];
            if (node.level == parent.level + 1 && !std::exchange(node.listed, true)) order.push_back(child);
        }
    }
    return order;
}

LaunchRequest requestOf(const KernelNodeParameters& parameters) {
    return {parameters.function, parameters.grid, parameters.block, parameters.dynamicLds};
}

void listKernels(Handle graph, Handle outerNode, GraphKernels& kernels) {
    for (const Handle node : nodesByLevel(graph)) {
        const NodeType type = typeOf(node);
        KernelNodeParameters parameters{};
        Handle child = nullptr;
        if (type == NodeType::Kernel && real::hipGraphKernelNodeGetParams(node, &parameters) == kSuccess) {
            kernels.push_back({outerNode ? outerNode : node, requestOf(parameters)});
        } else if (type == NodeType::ChildGraph &&
                   real::hipGraphChildGraphNodeGetGraph(node, &child) == kSuccess) {
            listKernels(child, outerNode ? outerNode : node, kernels);
        }
    }
}

GraphKernels kernelsOf(Handle graph) {
    const OwnCalls own;
    GraphKernels kernels;
    listKernels(graph, nullptr, kernels);
    return kernels;
}

template <class Change>
void changeKernels(Handle executable, Change change) {
    const std::lock_guard lock(guest::registryMutex());
    std::shared_ptr<GraphKernels>& kernels = guest::immortal<Registry>()[executable];
    if (kernels.use_count() != 1)
        kernels = std::make_shared<GraphKernels>(kernels ? *kernels : GraphKernels());
    change(*kernels);
}

/// An update keeps the graph's shape, and the program goes on naming the nodes that it was instantiated from.
void updateKernels(Handle executable, Handle onlyNode, const GraphKernels& updated) {
    changeKernels(executable, [&](GraphKernels& kernels) {
        auto next = updated.begin();
        for (GraphKernel& kernel : kernels) {
            if (next != updated.end() && (!onlyNode || kernel.node == onlyNode))
                kernel.request = next++->request;
        }
    });
}

}  // namespace

void InstantiateGraph::after(Call&) const {
    GraphKernels listed = kernelsOf(graph);
    changeKernels(valueAt<Handle>(executable), [&](GraphKernels& kernels) { kernels = std::move(listed); });
}

void UpdateGraph::after(Call&) const {
    updateKernels(executable, nullptr, kernelsOf(graph));
}

void UpdateGraphKernel::after(Call&) const {
    updateKernels(executable, node, {{node, requestOf(valueAt<KernelNodeParameters>(parameters))}});
}

void UpdateChildGraph::after(Call&) const {
    updateKernels(executable, node, kernelsOf(graph));
}

void EnableGraphNode::after(Call&) const {
    changeKernels(executable, [&](GraphKernels& kernels) {
        for (GraphKernel& kernel : kernels) {
            if (kernel.node == node) kernel.enabled = enabled;
        }
    });
}

void DestroyGraph::before(Call&) const {
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().erase(executable);
}

void LaunchGraph::before(Call& call) {
    target = streamForWork(call, stream);
    if (!target) return;
    std::shared_ptr<const GraphKernels> kernels;
    {
        const std::lock_guard lock(guest::registryMutex());
        const auto& registry = guest::immortal<Registry>();
        if (const auto found = registry.find(executable); found != registry.end()) kernels = found->second;
    }
    // This puts the graph's copies and fills on its stream.
    call.wantKernelNames();
    spool::store(spool::TransferRecord{.ticket = call.ticket(), .stream = target->id}, spool::now());
    call.announceTransfer();
    if (!kernels) return;
    for (const GraphKernel& node : *kernels) {
        if (!node.enabled) continue;
        const Kernel& kernel = kernelFor(node.request.function, target->device, false);
        storeLaunch(call, kernel, *target, node.request, spool::LaunchRecord::InGraph);
        if (isChosenForDump(call, kernel)) skipDump("it ran inside a graph");
    }
}

void LaunchGraph::after(Call&) const {
    if (target) noteWork(*target);
}

}  // namespace lanescope::hip
