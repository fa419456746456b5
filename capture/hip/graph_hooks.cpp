// A graph runs its kernels with no launch calls. So the recorder stores them, with their arguments, when the
// graph is instantiated or updated, also while recording is off. A launch of the graph is then one record.

#include <algorithm>
#include <unordered_map>

#include "capture/guest/backtrace.h"
#include "capture/guest/memory_map.h"
#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/dump.h"
#include "capture/hip/graph_nodes.h"
#include "capture/hip/launches.h"
#include "capture/hip/streams.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

using Content = spool::GraphNodeRecord::Content;
using Kind = GraphNode::Kind;

/// A node of an executable graph. Its key in the spool is its place among them, from 1.
struct Node {
    /// The program goes on naming the nodes that the graph was instantiated from.
    Handle handle = nullptr;
    Handle outer = nullptr;
    /// Null if it is no kernel.
    const Kernel* kernel = nullptr;
    bool enabled = true;
    /// Only when dumping.
    std::optional<Bytes> arguments;
};

struct Executable {
    std::vector<Node> nodes;
    std::uint32_t enabledKernels = 0;
    int device = 0;
    bool isChain = false;
    std::vector<spool::AllocationRecord> allocations;
    std::vector<std::uint64_t> releases;
    /// By place.
    guest::GraphPieces pieces{graphFunctions()};
};

/// The runtime lets one thread at a time use an executable graph, so only the map needs the lock.
struct Registry : std::unordered_map<Handle, std::shared_ptr<Executable>> {};

std::shared_ptr<Executable> findExecutable(Handle executable) {
    const std::lock_guard lock(guest::registryMutex());
    const auto& registry = guest::immortal<Registry>();
    const auto found = registry.find(executable);
    return found != registry.end() ? found->second : nullptr;
}

void storeSwitch(Handle executable, std::size_t place, bool enabled) {
    const Content content = enabled ? Content::Enable : Content::Disable;
    spool::store(spool::GraphNodeRecord{addressOf(executable), place + 1, content}, spool::now());
}

void setKernel(Handle executable, Executable& graph, std::size_t place, const KernelNodeParameters& given) {
    Node& node = graph.nodes[place];
    node.kernel = &kernelFor(given.function, graph.device, false);
    const LaunchRequest request{given.function, given.grid,      given.block, given.dynamicLds,
                                nullptr,        given.arguments, given.extra};
    storeGraphKernel({addressOf(executable), place + 1, Content::Launch}, *node.kernel, request);
    if (spool::recording()->settings.dump) node.arguments = argumentsOf(*node.kernel, request);
    if (!graph.pieces.obstacle()) {
        const OwnCalls own;
        graph.pieces.change(
            place, [&](Handle copy) { return real::hipGraphKernelNodeSetParams(copy, &given) == kSuccess; });
    }
    if (!node.enabled) storeSwitch(executable, place, false);
}

void addMemoryNode(Executable& graph, const GraphNode& node) {
    const std::uint64_t address = addressOf(node.memory.address);
    if (node.kind == Kind::Release) return graph.releases.push_back(address);
    // A runtime without virtual memory gives out again what the graph has freed.
    std::erase(graph.releases, address);
    graph.allocations.push_back({address, node.memory.size, MemoryKind::Device, node.memory.location.id});
}

/// These releases launch a chain from packets that they made beforehand, and not every update renews those.
bool keepsStalePackets() {
    return runtimeVersion() >= 60'200'000 && runtimeVersion() < 60'400'000;
}

/// Gives the nodes inside `outer`, or all if that is null, the kernels of a graph of the same shape.
void update(Handle executable, Handle outer, const std::vector<GraphNode>& given,
            std::size_t endRank = SIZE_MAX) {
    const std::shared_ptr<Executable> graph = findExecutable(executable);
    if (!graph) return;
    // Calling the runtime now would erase the error of the update.
    if (endRank != SIZE_MAX) graph->pieces.giveUp();
    auto next = given.begin();
    for (std::size_t place = 0; place < graph->nodes.size() && next != given.end(); ++place) {
        if (outer && graph->nodes[place].outer != outer) continue;
        const bool takesEffect =
            next->updateRank < endRank && !(next->isInChainedChild && keepsStalePackets());
        if (graph->nodes[place].kernel && next->kind == Kind::Kernel && takesEffect)
            setKernel(executable, *graph, place, next->kernel);
        if (!graph->nodes[place].kernel && outer) graph->pieces.giveUp();
        ++next;
    }
}

/// Calls `change` with the graph and the place of the kernel's node, if it is one.
template <class Change>
void changeKernel(Handle executable, Handle node, Change change) {
    const std::shared_ptr<Executable> graph = findExecutable(executable);
    if (!graph) return;
    const auto found = std::ranges::find(graph->nodes, node, &Node::handle);
    if (found != graph->nodes.end() && found->kernel)
        return change(*graph, static_cast<std::size_t>(found - graph->nodes.begin()));
    graph->pieces.giveUp();
}

/// Gives each node a graph of its own, if a kernel of them may be dumped.
void cutForDumps(Executable& graph, Handle source, const std::vector<GraphNode>& listed) {
    const auto mayBeDumped = [](const Node& node) { return node.kernel && node.kernel->matchesDumpPattern; };
    if (std::ranges::none_of(graph.nodes, mayBeDumped)) return;
    std::vector<Handle> handles(listed.size());
    std::ranges::transform(listed, handles.begin(), &GraphNode::handle);
    const OwnCalls own;
    graph.pieces.cut(source, handles, !graph.allocations.empty() || !graph.releases.empty());
}

/// To dump a kernel, the graph is run node by node. True if it was.
bool announceKernels(Call& call, Executable& graph, const Stream& stream) {
    if (!call.holdsGate()) {
        call.announceKernel(graph.enabledKernels);
        return false;
    }
    std::vector<bool> mayBeDumped;
    for (const Node& node : graph.nodes) {
        if (node.kernel && node.enabled) mayBeDumped.push_back(node.kernel->matchesDumpPattern);
    }
    const bool steps = guest::isAnyChosenForDump(call, mayBeDumped) && [&] {
        const OwnCalls own;
        return graph.pieces.prepare();
    }();
    for (std::size_t place = 0; place < graph.nodes.size(); ++place) {
        const Node& node = graph.nodes[place];
        if (!node.enabled) continue;
        if (node.kernel) call.announceKernel();
        if (node.kernel && isChosenForDump(call, *node.kernel)) {
            if (steps && node.arguments) {
                dumpBefore(call, *node.kernel, stream, *node.arguments);
            } else {
                skipDump(call, steps ? "its arguments are unknown" : graph.pieces.obstacle());
            }
        }
        if (!steps) continue;
        call.enterRuntime();
        const bool isLaunched =
            real::hipGraphLaunch(graph.pieces.executable(place), stream.handle) == kSuccess;
        if (!isLaunched)
            guest::warn("A node of a graph failed to start while the graph was run node by node for --dump.");
        noteWork(stream);
        isLaunched ? dumpAfter(call) : cancelDump(call);
    }
    return steps;
}

}  // namespace

void InstantiateGraph::after(Call&) const {
    const auto handle = valueAt<Handle>(executable);
    const GraphNodes listed = nodesOf(graph);
    auto made = std::make_shared<Executable>();
    made->device = currentDevice();
    made->isChain = listed.isChain;
    for (const GraphNode& node : listed.nodes) {
        made->nodes.push_back({node.handle, node.outer});
        if (node.kind == Kind::Kernel) {
            setKernel(handle, *made, made->nodes.size() - 1, node.kernel);
            ++made->enabledKernels;
        } else if (node.kind != Kind::Other) {
            addMemoryNode(*made, node);
        }
    }
    cutForDumps(*made, graph, listed.nodes);
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>()[handle].swap(made);
}

void UpdateGraph::before(Call&) {
    // Afterwards, asking the runtime would erase the error of an update that failed.
    const std::shared_ptr<const Executable> known = findExecutable(executable);
    if (!known) return;
    given = nodesOf(graph).nodes;
    for (const GraphNode& node : given) {
        if (node.kind == Kind::Kernel) kernelFor(node.kernel.function, known->device, false);
    }
}

void UpdateGraph::after(Call&) const {
    const std::shared_ptr<Executable> known = findExecutable(executable);
    if (!known) return;
    // The kernels that the update does not reach could not be told from those that it does.
    const bool isWhole = !keepsStalePackets() || std::ranges::none_of(given, &GraphNode::isInChainedChild);
    known->pieces.giveUp();
    update(executable, nullptr, given);
    if (isWhole && given.size() == known->nodes.size()) cutForDumps(*known, graph, given);
}

void UpdateGraph::afterFailure(Call& call) const {
    // The runtime keeps what it had changed by then.
    const auto failed = std::ranges::find(given, valueAt<Handle>(failedAt), &GraphNode::outer);
    if (call.status() == kGraphUpdateFailed && failed != given.end())
        update(executable, nullptr, given, failed->updateRank);
}

void UpdateGraphKernel::after(Call&) const {
    changeKernel(executable, node, [&](Executable& graph, std::size_t place) {
        setKernel(executable, graph, place, valueAt<KernelNodeParameters>(parameters));
    });
}

void UpdateChildGraph::after(Call&) const {
    if (const auto known = findExecutable(executable))
        update(executable, node, nodesOf(graph, known->isChain).nodes);
}

void UpdateGraphNode::after(Call& call) const {
    const std::shared_ptr<Executable> graph = findExecutable(executable);
    const auto* given = static_cast<const AnyNodeParameters*>(parameters);
    if (graph && given->type != kKernelNode) graph->pieces.giveUp();
    if (!graph || (graph->isChain && keepsStalePackets())) return;
    if (given->type == kKernelNode) UpdateGraphKernel{executable, node, &given->rest}.after(call);
    if (given->type == kChildGraphNode) UpdateChildGraph{executable, node, given->rest}.after(call);
}

void UpdateOtherNode::after(Call&) const {
    if (const auto graph = findExecutable(executable)) graph->pieces.giveUp();
}

void EnableGraphNode::after(Call&) const {
    changeKernel(executable, node, [&](Executable& graph, std::size_t place) {
        if (std::exchange(graph.nodes[place].enabled, enabled) == enabled) return;
        enabled ? ++graph.enabledKernels : --graph.enabledKernels;
        storeSwitch(executable, place, enabled);
    });
}

void DestroyGraph::before(Call&) const {
    spool::store(spool::GraphReleaseRecord{addressOf(executable)}, spool::now());
    if (const auto graph = spool::recording()->settings.dump ? findExecutable(executable) : nullptr) {
        const OwnCalls own;
        graph->pieces.clear();
    }
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Registry>().erase(executable);
}

void LaunchGraph::before(Call& call) {
    const std::shared_ptr<Executable> graph = findExecutable(executable);
    if (!graph || isCapturing(call, stream)) return;
    // Before the launch, so that its kernels' pointers are found in them.
    for (const spool::AllocationRecord& allocation : graph->allocations)
        guest::addAllocation(Api::Hip, allocation);
    target = streamForWork(call, stream);
    if (target) {
        call.replaceTicket(Correlation::newGraphTicket());
        const std::uint32_t stack = guest::currentStack();
        spool::store(spool::GraphLaunchRecord{call.ticket(), addressOf(executable), target->id, stack},
                     spool::now());
        call.announceTransfer();
        if (announceKernels(call, *graph, *target)) executable = graph->pieces.emptyExecutable();
    }
    for (const std::uint64_t address : graph->releases)
        guest::removeAllocations(Api::Hip, address, 1, spool::now());
}

void LaunchGraph::after(Call&) const {
    if (target) noteWork(*target);
}

}  // namespace lanescope::hip
