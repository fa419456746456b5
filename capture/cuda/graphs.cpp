#include "capture/cuda/graphs.h"

#include <cupti.h>

#include <memory>
#include <unordered_map>

#include "capture/cuda/cupti_library.h"
#include "capture/cuda/data/data.h"
#include "capture/cuda/driver.h"
#include "capture/cuda/graph_nodes.h"
#include "capture/cuda/streams.h"
#include "capture/cuda/tickets.h"
#include "capture/guest/backtrace.h"
#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::cuda {
namespace {

using Content = spool::GraphNodeRecord::Content;

struct Node : ListedNode {
    /// What its activity records will call it.
    std::uint64_t key = 0;
    /// Its KernelRecord, or 0.
    std::uint32_t kernel = 0;
    bool enabled = true;
    /// New parameters leave these two as they are.
    bool cooperative = false;
    Dim3 cluster{0, 0, 0};
    /// These are kept only for a kernel that --dump chooses.
    CUfunction function = nullptr;
    Bytes arguments;
};

/// CUDA leaves it to the program that only one thread at a time uses it.
struct Executable {
    CUgraphExec handle = nullptr;
    std::vector<Node> nodes;
    /// The program goes on naming the nodes of the graph that it was instantiated from.
    std::unordered_map<CUgraphNode, std::size_t> indexes;
    /// By index.
    guest::GraphPieces pieces{graphFunctions()};
};

struct Registry : std::unordered_map<CUgraphExec, std::shared_ptr<Executable>> {};

/// What one thread's instantiation has made so far. A copy's id changes when its child graph is dissolved,
/// and passes to another node when the driver replaces it, so it is read as late as can be.
class Clones {
public:
    void add(CUgraphNode clone, CUgraphNode original) {
        const auto earlier = m_originals.find(original);
        m_originals[clone] = earlier != m_originals.end() ? earlier->second : original;
    }

    void remove(CUgraphNode clone) {
        if (const auto found = m_originals.extract(clone)) note(clone, found.mapped());
    }

    /// By original.
    std::unordered_map<CUgraphNode, std::uint64_t> finish() {
        for (const auto& [clone, original] : m_originals) note(clone, original);
        return std::move(m_ids);
    }

private:
    void note(CUgraphNode clone, CUgraphNode original) {
        if (std::uint64_t id = 0; cupti.cuptiGetGraphNodeId(clone, &id) == CUPTI_SUCCESS)
            m_ids[original] = id;
    }

    std::unordered_map<CUgraphNode, CUgraphNode> m_originals;
    std::unordered_map<CUgraphNode, std::uint64_t> m_ids;
};

/// Owned, and null outside an instantiation. A destructor would run too early for a static object's calls.
constinit thread_local Clones* clones = nullptr;

std::shared_ptr<Executable> executableOf(CUgraphExec handle) {
    const std::lock_guard lock(guest::registryMutex());
    const auto& registry = guest::immortal<Registry>();
    const auto found = registry.find(handle);
    return found != registry.end() ? found->second : nullptr;
}

void storeNode(const Executable& graph, const Node& node, Content content, ByteView tail = {}) {
    spool::store(spool::GraphNodeRecord{guest::addressOf(graph.handle), node.key, content}, spool::now(),
                 {reinterpret_cast<const char*>(tail.data()), tail.size()});
}

void setKernel(const DriverCall& call, Executable& graph, Node& node, const LaunchRequest& request) {
    const Kernel* kernel = kernelFor(call, request.function);
    if (!kernel) return;
    node.kernel = kernel->id;
    node.cooperative = request.cooperative;
    node.cluster = request.cluster;
    Bytes launch(launchSizeOf(*kernel));
    const ByteView arguments =
        writeLaunch(launch.data(), {.flags = spool::LaunchRecord::InGraph}, *kernel, request);
    storeNode(graph, node, Content::Launch, {launch.data(), arguments.data() + arguments.size()});
    node.function = kernel->matchesDumpPattern ? request.function : nullptr;
    if (node.function) node.arguments.assign(arguments.begin(), arguments.end());
    graph.pieces.change(static_cast<std::size_t>(&node - graph.nodes.data()), [&](guest::Handle copy) {
        const OwnWork own;
        const CUDA_KERNEL_NODE_PARAMS parameters{
            request.function, request.grid.x,  request.grid.y,      request.grid.z,    request.block.x,
            request.block.y,  request.block.z, request.sharedBytes, request.arguments, request.extra};
        return LANESCOPE_CU(cuGraphKernelNodeSetParams)(as<CUgraphNode>(copy), &parameters) == CUDA_SUCCESS;
    });
}

/// Gives each node a graph of its own, if a kernel of them may be dumped.
void cutForDumps(Executable& graph, CUgraph source) {
    if (std::ranges::none_of(graph.nodes, [](const Node& node) { return node.function != nullptr; })) return;
    const OwnWork own;
    std::vector<guest::Handle> handles;
    bool hasMemoryNodes = false;
    for (const ListedNode& node : listNodes(source)) {
        handles.push_back(node.type == CU_GRAPH_NODE_TYPE_GRAPH ? nullptr : node.handle);
        hasMemoryNodes |=
            node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || node.type == CU_GRAPH_NODE_TYPE_MEM_FREE;
    }
    if (handles.size() == graph.nodes.size()) graph.pieces.cut(source, handles, hasMemoryNodes);
}

void copyKernel(const DriverCall& call, Executable& graph, Node& node, const ListedNode& source) {
    if (source.type != CU_GRAPH_NODE_TYPE_KERNEL) return;
    if (const auto request = requestOf(source.handle)) setKernel(call, graph, node, *request);
}

/// Anything else gives no activity record.
std::optional<EventKind> transferKindOf(const Node& node) {
    if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) return EventKind::Copy;
    if (node.type == CU_GRAPH_NODE_TYPE_MEMSET) return EventKind::Fill;
    return std::nullopt;
}

void beginInstantiation(const DriverCall&) {
    if (!clones) clones = new Clones;
}

void finishInstantiation(const DriverCall& call) {
    const std::unique_ptr<Clones> made(std::exchange(clones, nullptr));
    if (!made || call.result() != CUDA_SUCCESS) return;
    // All versions of the function start with these two arguments.
    const auto& it = call.arguments<cuGraphInstantiateWithFlags_params>();
    const OwnWork own;
    const auto ids = made->finish();
    auto graph = std::make_shared<Executable>();
    graph->handle = *it.phGraphExec;
    // A context's end frees its graphs without a call.
    spool::store(spool::GraphReleaseRecord{guest::addressOf(graph->handle)}, spool::now());
    for (const ListedNode& listed : listNodes(it.hGraph)) {
        graph->indexes[listed.handle] = graph->nodes.size();
        // Where the id is unknown, a key that no record has leaves it to the kernel's name.
        const auto id = ids.find(listed.handle);
        Node& node =
            graph->nodes.emplace_back(Node{listed, id != ids.end() ? id->second : ~graph->nodes.size()});
        copyKernel(call, *graph, node, listed);
        if (const auto kind = transferKindOf(node))
            storeNode(*graph, node, Content::Transfer, spool::bytesOf(spool::TransferRecord{.kind = *kind}));
    }
    cutForDumps(*graph, it.hGraph);
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>()[graph->handle] = graph;
}

void copyKernels(const DriverCall& call, Executable& graph, std::span<Node> nodes, CUgraph source) {
    const OwnWork own;
    const std::vector<ListedNode> listed = listNodes(source);
    for (std::size_t i = 0; i < std::min(nodes.size(), listed.size()); ++i)
        copyKernel(call, graph, nodes[i], listed[i]);
}

void update(const DriverCall& call) {
    // Both versions of the function start with these two arguments.
    const auto& it = call.arguments<cuGraphExecUpdate_v2_params>();
    if (call.result() != CUDA_SUCCESS) return;
    const auto graph = executableOf(it.hGraphExec);
    if (!graph) return;
    graph->pieces.giveUp();
    copyKernels(call, *graph, graph->nodes, it.hGraph);
    cutForDumps(*graph, it.hGraph);
}

/// All of these functions start with the executable graph.
void changeOtherNode(const DriverCall& call) {
    if (const auto graph = executableOf(call.arguments<cuGraphExecDestroy_params>().hGraphExec))
        graph->pieces.giveUp();
}

void change(const DriverCall& call, Executable& graph, Node& node, CUgraph child) {
    graph.pieces.giveUp();
    copyKernels(call, graph, {&node + 1, node.descendants}, child);
}

void change(const DriverCall& call, Executable& graph, Node& node, LaunchRequest request) {
    request.cooperative = node.cooperative;
    request.cluster = node.cluster;
    setKernel(call, graph, node, request);
}

/// For each function that changes one node of an executable graph.
template <class Arguments>
void changeNode(const DriverCall& call) {
    const auto& it = call.arguments<Arguments>();
    const auto graph = call.result() == CUDA_SUCCESS ? executableOf(it.hGraphExec) : nullptr;
    if (!graph || !graph->indexes.contains(it.hNode)) return;
    Node& node = graph->nodes[graph->indexes[it.hNode]];
    if constexpr (requires { it.isEnabled; }) {
        node.enabled = it.isEnabled != 0;
        storeNode(*graph, node, node.enabled ? Content::Enable : Content::Disable);
    } else if constexpr (requires { it.childGraph; }) {
        change(call, *graph, node, it.childGraph);
    } else if constexpr (requires { it.nodeParams->func; }) {
        change(call, *graph, node, requestOf(*it.nodeParams));
    } else if (it.nodeParams->type == CU_GRAPH_NODE_TYPE_KERNEL) {
        change(call, *graph, node, requestOf(it.nodeParams->kernel));
    } else if (it.nodeParams->type == CU_GRAPH_NODE_TYPE_GRAPH) {
        change(call, *graph, node, it.nodeParams->graph.graph);
    } else {
        graph->pieces.giveUp();
    }
}

void destroy(const DriverCall& call) {
    CUgraphExec handle = call.arguments<cuGraphExecDestroy_params>().hGraphExec;
    spool::store(spool::GraphReleaseRecord{guest::addressOf(handle)}, spool::now());
    if (const auto graph = executableOf(handle)) {
        const OwnWork own;
        graph->pieces.clear();
    }
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().erase(handle);
}

/// To dump a kernel, the graph is run node by node, and the driver is left an empty one to launch.
void announceKernels(const DriverCall& call, Executable& graph) {
    guest::Call& recorded = *call.recorded;
    auto& it = call.argumentsToChange<cuGraphLaunch_params>();
    CUstream stream = call.stream(it.hStream);
    std::vector<bool> mayBeDumped;
    for (const Node& node : graph.nodes) {
        if (node.kernel != 0 && node.enabled) mayBeDumped.push_back(node.function != nullptr);
    }
    const bool steps = guest::isAnyChosenForDump(recorded, mayBeDumped) && [&] {
        const OwnWork own;
        return graph.pieces.prepare();
    }();
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
        const Node& node = graph.nodes[i];
        if (!node.enabled || node.type == CU_GRAPH_NODE_TYPE_GRAPH) continue;
        if (node.kernel != 0) recorded.announceKernel();
        if (node.function && steps)
            data::dumpBefore(recorded, node.kernel, node.function, stream, node.arguments);
        if (node.function && !steps && guest::isChosenForDump(recorded))
            guest::skipDump(recorded, graph.pieces.obstacle());
        if (!steps) continue;
        const CUresult status = [&] {
            const OwnWork own;
            return LANESCOPE_CU(cuGraphLaunch)(as<CUgraphExec>(graph.pieces.executable(i)), stream);
        }();
        if (status != CUDA_SUCCESS)
            guest::warn("A node of a graph failed to start while the graph was run node by node for --dump.");
        data::dumpAfter(recorded, status);
    }
    if (steps) it.hGraph = as<CUgraphExec>(graph.pieces.emptyExecutable());
}

void launch(const DriverCall& call) {
    const auto& it = call.arguments<cuGraphLaunch_params>();
    beginWork(call);
    const std::uint32_t stream = streamForWork(call, it.hStream);
    if (stream == 0) return;
    guest::Call& recorded = *call.recorded;
    const spool::GraphLaunchRecord record{.ticket = recorded.ticket(),
                                          .graph = guest::addressOf(it.hGraph),
                                          .stream = stream,
                                          .stack = guest::currentStack()};
    spool::store(record, spool::now());
    recorded.announceTransfer();

    // Only dumping counts launches in the program.
    const auto graph = recorded.holdsGate() ? executableOf(it.hGraph) : nullptr;
    if (graph) announceKernels(call, *graph);
}

}  // namespace

void addGraphHooks(DriverHooks& hooks) {
#define CHANGES_NODE(symbol) \
    DriverHook{CUPTI_DRIVER_TRACE_CBID_##symbol, nullptr, changeNode<symbol##_params>}
    hooks.insert(hooks.end(), {CHANGES_NODE(cuGraphExecKernelNodeSetParams),
                               CHANGES_NODE(cuGraphExecKernelNodeSetParams_v2),
                               CHANGES_NODE(cuGraphExecChildGraphNodeSetParams),
                               CHANGES_NODE(cuGraphExecNodeSetParams),
                               CHANGES_NODE(cuGraphNodeSetEnabled),
                               {CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate, nullptr, update},
                               {CUPTI_DRIVER_TRACE_CBID_cuGraphExecUpdate_v2, nullptr, update},
                               {CUPTI_DRIVER_TRACE_CBID_cuGraphExecDestroy, destroy},
                               {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, launch},
                               {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz, launch}});
#undef CHANGES_NODE
    for (const CUpti_CallbackId function :
         {CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemcpyNodeSetParams,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecMemsetNodeSetParams,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecHostNodeSetParams,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventRecordNodeSetEvent,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecEventWaitNodeSetEvent,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecBatchMemOpNodeSetParams,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecExternalSemaphoresSignalNodeSetParams,
          CUPTI_DRIVER_TRACE_CBID_cuGraphExecExternalSemaphoresWaitNodeSetParams}) {
        hooks.push_back({function, nullptr, changeOtherNode});
    }
    for (const CUpti_CallbackId function :
         {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate, CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiate_v2,
          CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags,
          CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams,
          CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithParams_ptsz}) {
        hooks.push_back({function, beginInstantiation, finishInstantiation});
    }
}

void onGraphNodeCloned(const CUpti_GraphData& graph) {
    if (clones) clones->add(graph.node, graph.originalNode);
}

void onGraphNodeDestroyed(const CUpti_GraphData& graph) {
    if (clones) clones->remove(graph.node);
}

}  // namespace lanescope::cuda
