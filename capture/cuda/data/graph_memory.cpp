#include "capture/cuda/data/graph_memory.h"

#include <atomic>
#include <map>
#include <memory>

#include "capture/cuda/driver.h"
#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda::data {
namespace {

using Callback = const CUpti_CallbackData&;

struct MemoryNodes {
    std::vector<spool::AllocationRecord> allocated;
    std::vector<CUdeviceptr> freed;
};

struct Registry {
    /// Only those that have such nodes.
    std::map<CUgraphExec, std::shared_ptr<const MemoryNodes>> graphs;
};

constinit std::atomic<bool> hasMemoryNodes = false;

void findMemoryNodes(CUgraph graph, MemoryNodes& found) {
    std::size_t count = 0;
    if (LANESCOPE_CU(cuGraphGetNodes)(graph, nullptr, &count) != CUDA_SUCCESS || count == 0) return;
    std::vector<CUgraphNode> nodes(count);
    if (LANESCOPE_CU(cuGraphGetNodes)(graph, nodes.data(), &count) != CUDA_SUCCESS) return;
    for (CUgraphNode node : nodes) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        LANESCOPE_CU(cuGraphNodeGetType)(node, &type);
        if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
            CUDA_MEM_ALLOC_NODE_PARAMS memory{};
            if (LANESCOPE_CU(cuGraphMemAllocNodeGetParams)(node, &memory) != CUDA_SUCCESS) continue;
            found.allocated.push_back(
                {memory.dptr, memory.bytesize, MemoryKind::Device, memory.poolProps.location.id});
        } else if (type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
            CUdeviceptr address = 0;
            if (LANESCOPE_CU(cuGraphMemFreeNodeGetParams)(node, &address) == CUDA_SUCCESS)
                found.freed.push_back(address);
        } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
            CUgraph child = nullptr;
            if (LANESCOPE_CU(cuGraphChildGraphNodeGetGraph)(node, &child) == CUDA_SUCCESS)
                findMemoryNodes(child, found);
        }
    }
}

void learn(CUgraphExec executable, CUgraph graph) {
    if (!hasMemoryNodes) return;
    MemoryNodes nodes;
    {
        const OwnWork own;
        findMemoryNodes(graph, nodes);
    }
    if (nodes.allocated.empty() && nodes.freed.empty()) return;
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().graphs[executable] = std::make_shared<const MemoryNodes>(std::move(nodes));
}

/// All of its versions begin with the same two parameters, as do those of the update.
void instantiate(Callback call) {
    const auto& parameters = parametersOf<cuGraphInstantiateWithFlags_params>(call);
    learn(*parameters.phGraphExec, parameters.hGraph);
}

void update(Callback call) {
    const auto& parameters = parametersOf<cuGraphExecUpdate_v2_params>(call);
    learn(parameters.hGraphExec, parameters.hGraph);
}

void destroy(Callback call) {
    if (!hasMemoryNodes) return;
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().graphs.erase(parametersOf<cuGraphExecDestroy_params>(call).hGraphExec);
}

std::shared_ptr<const MemoryNodes> launchedNodes(Callback call) {
    if (!hasMemoryNodes) return nullptr;
    const std::lock_guard lock(guest::registryMutex());
    const auto& graphs = guest::immortal<Registry>().graphs;
    const auto found = graphs.find(parametersOf<cuGraphLaunch_params>(call).hGraph);
    return found == graphs.end() ? nullptr : found->second;
}

void beforeLaunch(Callback call) {
    const auto nodes = launchedNodes(call);
    if (!nodes) return;
    for (const spool::AllocationRecord& allocation : nodes->allocated)
        guest::addAllocation(Api::Cuda, allocation);
}

void afterLaunch(Callback call) {
    const auto nodes = launchedNodes(call);
    if (!nodes) return;
    for (const CUdeviceptr address : nodes->freed)
        guest::removeAllocations(Api::Cuda, address, 1, spool::now());
}

void addMemoryNode(Callback) {
    noteMemoryNode();
}

template <class Parameters>
void addNode(Callback call) {
    const CUgraphNodeType type = parametersOf<Parameters>(call).nodeParams->type;
    if (type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || type == CU_GRAPH_NODE_TYPE_MEM_FREE) noteMemoryNode();
}

constexpr Watch kWatches[] = {
    {CUPTI_DRIVER_TRACE_CBID_cuGraphAddMemAllocNode, addMemoryNode},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphAddMemFreeNode, addMemoryNode},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode, addNode<cuGraphAddNode_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode_v2, addNode<cuGraphAddNode_v2_params>},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate, instantiate},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2, instantiate},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, instantiate},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams, instantiate},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz, instantiate},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate, update},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2, update},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy, nullptr, destroy},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, afterLaunch, beforeLaunch},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz, afterLaunch, beforeLaunch},
};

}  // namespace

Watches graphMemoryWatches() {
    return kWatches;
}

void noteMemoryNode() {
    hasMemoryNodes = true;
}

}  // namespace lanescope::cuda::data
