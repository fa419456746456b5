#include "capture/opencl/command_buffers.h"

#include <unordered_map>
#include <variant>

#include "capture/guest/backtrace.h"
#include "capture/guest/dump.h"
#include "capture/guest/process.h"
#include "capture/spool/guest.h"

namespace lanescope::opencl {
namespace {

// The headers declare these differently from one version of the extension to the next.

struct ArgumentChange {
    cl_uint index;
    size_t size;
    const void* value;
};

struct DispatchChange {
    static constexpr cl_uint kType = 0;

    cl_mutable_command_khr command;
    cl_uint argumentCount;
    cl_uint pointerCount;
    cl_uint executionInfoCount;
    cl_uint dimensions;
    const ArgumentChange* arguments;
    const ArgumentChange* pointers;
    const void* executionInfo;
    const size_t* offset;
    const size_t* global;
    const size_t* local;
};

template <class T>
struct Chained {
    cl_uint type;
    const void* next;
    T content;
};

struct ChangeList {
    cl_uint count;
    const Chained<DispatchChange>* changes;
};

struct KernelNode {
    data::KernelLaunch launch;
    /// Takes the place of the launch's own.
    Bytes arguments;
    Geometry geometry;
    cl_mutable_command_khr handle = nullptr;
};

struct Node {
    std::variant<KernelNode, spool::TransferRecord> content;
    /// The collector has it as it is now.
    bool stored = false;
};

struct CommandBuffer {
    cl_command_queue queue = nullptr;
    std::uint64_t references = 1;
    std::vector<Node> nodes;
    std::unordered_map<cl_mutable_command_khr, std::size_t> mutableNodes;
    std::uint32_t kernels = 0;
    bool stored = false;

    void forgetStored() {
        stored = false;
        for (Node& node : nodes) node.stored = false;
    }
};

using Buffers = std::unordered_map<cl_command_buffer_khr, CommandBuffer>;

/// Calls `use` under the lock, unless the buffer is unknown.
template <class Use>
void withBuffer(cl_command_buffer_khr handle, Use use) {
    const std::lock_guard lock(guest::registryMutex());
    const auto found = guest::immortal<Buffers>().find(handle);
    if (found != guest::immortal<Buffers>().end()) use(found->second);
}

void addBuffer(const Call& call, CommandBuffer buffer) {
    guest::whenForked([] {
        for (auto& [handle, it] : guest::immortal<Buffers>()) it.forgetStored();
    });
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<Buffers>()[reinterpret_cast<cl_command_buffer_khr>(call.result())] = std::move(buffer);
}

void addNode(cl_command_buffer_khr handle, Node node) {
    withBuffer(handle, [&](CommandBuffer& buffer) {
        if (const auto* kernel = std::get_if<KernelNode>(&node.content)) {
            ++buffer.kernels;
            if (kernel->handle) buffer.mutableNodes[kernel->handle] = buffer.nodes.size();
        }
        buffer.nodes.push_back(std::move(node));
        buffer.stored = false;
    });
}

void apply(cl_command_buffer_khr handle, const DispatchChange& change) {
    std::size_t index = 0;
    std::optional<KernelNode> node;
    withBuffer(handle, [&](const CommandBuffer& buffer) {
        const auto found = buffer.mutableNodes.find(change.command);
        if (found != buffer.mutableNodes.end())
            node = std::get<KernelNode>(buffer.nodes[index = found->second].content);
    });
    if (!node) return;
    for (const ArgumentChange& it : std::span(change.arguments, change.argumentCount))
        data::patchArgument(node->launch.id, node->arguments, it.index, it.size, it.value);
    for (const ArgumentChange& it : std::span(change.pointers, change.pointerCount))
        data::patchArgument(node->launch.id, node->arguments, it.index, sizeof it.value, &it.value);
    node->geometry.update({change.dimensions, change.offset, change.global, change.local});
    withBuffer(handle, [&](CommandBuffer& buffer) {
        buffer.nodes.at(index) = {std::move(*node)};
        buffer.stored = false;
    });
}

bool storeNode(cl_command_buffer_khr handle, std::size_t index, const Node& node) {
    using Content = spool::GraphNodeRecord::Content;
    spool::GraphNodeRecord record{guest::addressOf(handle), index + 1, Content::Transfer};
    if (const auto* transfer = std::get_if<spool::TransferRecord>(&node.content))
        return spool::store(record, spool::now(), asText(spool::bytesOf(*transfer)));
    const auto& kernel = std::get<KernelNode>(node.content);
    LaunchBody body(kernel.launch, kernel.geometry);
    body.arguments = kernel.arguments;
    Bytes bytes(body.size());
    body.copyTo(bytes.data());
    record.content = Content::Launch;
    return spool::store(record, spool::now(), asText(bytes));
}

void storeChanges(cl_command_buffer_khr handle, CommandBuffer& buffer) {
    if (std::exchange(buffer.stored, true)) return;
    for (std::size_t i = 0; i < buffer.nodes.size(); ++i) {
        Node& node = buffer.nodes[i];
        if (!node.stored) node.stored = storeNode(handle, i, node);
        buffer.stored &= node.stored;
    }
}

void explainTimes() {
    static constinit std::atomic<bool> explained = false;
    if (explained || !isTiming() || explained.exchange(true)) return;
    guest::warn(
        "OpenCL times a command buffer only as a whole, so the kernels, copies and fills in it are untimed.");
}

}  // namespace

void CreateCommandBuffer::after(Call& call) const {
    addBuffer(call, {.queue = queues[0]});
}

void RemapCommandBuffer::after(Call& call) const {
    CommandBuffer copy;
    withBuffer(original, [&](const CommandBuffer& buffer) { copy = buffer; });
    copy.queue = queues[0];
    copy.references = 1;
    copy.forgetStored();
    const auto before = std::exchange(copy.mutableNodes, {});
    for (cl_uint i = 0; newHandles && i < handles.count; ++i) {
        if (const auto found = before.find(handles.values[i]); found != before.end())
            copy.mutableNodes[newHandles[i]] = found->second;
    }
    addBuffer(call, std::move(copy));
}

void RetainCommandBuffer::after(Call&) const {
    withBuffer(buffer, [](CommandBuffer& it) { ++it.references; });
}

void ReleaseCommandBuffer::before(Call&) const {
    withBuffer(buffer, [&](CommandBuffer& it) {
        if (--it.references > 0) return;
        spool::store(spool::GraphReleaseRecord{guest::addressOf(buffer)}, spool::now());
        guest::immortal<Buffers>().erase(buffer);
    });
}

void AddTransferNode::after(Call&) const {
    addNode(buffer, {work.record()});
}

void AddKernelNode::after(Call&) const {
    if (!range.isValid()) return;
    KernelNode node{.launch = data::launchOf(kernel), .handle = handle ? *handle : nullptr};
    if (node.launch.id == 0) return;
    const ByteView arguments = std::exchange(node.launch.arguments, {});
    node.arguments.assign(arguments.begin(), arguments.end());
    node.geometry.update(range);
    addNode(buffer, {std::move(node)});
}

void UpdateNodes::after(Call&) const {
    for (cl_uint i = 0; i < changes.count; ++i) {
        if (types[i] == DispatchChange::kType)
            apply(buffer, *static_cast<const DispatchChange*>(changes.values[i]));
    }
}

void UpdateNodesByChain::after(Call&) const {
    const ChangeList& list = static_cast<const Chained<ChangeList>*>(chain)->content;
    for (const Chained<DispatchChange>& change : std::span(list.changes, list.count))
        apply(buffer, change.content);
}

void EnqueueCommandBuffer::before(Call& call) {
    cl_command_queue queue = nullptr;
    std::uint32_t kernels = 0;
    std::vector<bool> matchDumpPattern;
    withBuffer(buffer, [&](CommandBuffer& it) {
        for (std::size_t i = 0; call.holdsGate() && i < it.nodes.size(); ++i) {
            if (const auto* kernel = std::get_if<KernelNode>(&it.nodes[i].content))
                matchDumpPattern.push_back(kernel->launch.matchesDumpPattern);
        }
        queue = queues ? queues[0] : it.queue;
        kernels = it.kernels;
        if (call.isRecorded()) storeChanges(buffer, it);
    });
    const Queue* target = submission.prepare(call, queue, waitList.count != 0, event);
    if (!target) return;
    const spool::GraphLaunchRecord record{.ticket = call.ticket(),
                                          .graph = guest::addressOf(buffer),
                                          .stream = target->stream,
                                          .stack = guest::currentStack(),
                                          .timedAsWhole = 1};
    if (!spool::store(record, spool::now(), "Command buffer")) return;
    call.announceTransfer();
    explainTimes();
    if (matchDumpPattern.empty()) call.announceKernel(kernels);
    for (const bool matches : matchDumpPattern) {
        call.announceKernel();
        if (matches && guest::isChosenForDump(call)) guest::skipDump(call, "it ran inside a command buffer");
    }
    submission.openWithMarker(waitList);
}

}  // namespace lanescope::opencl
