#include "capture/hip/node_copies.h"

#include "capture/guest/process.h"
#include "capture/hip/devices.h"
#include "capture/hip/hooks.h"
#include "capture/hip/streams.h"
#include "capture/spool/guest.h"
#include "hip_functions.h"

namespace lanescope::hip {
namespace {

/// The runtime cannot be asked about a copy of one dimension, so these are noted as the program makes them.
struct LinearCopies : std::unordered_map<Handle, LinearCopy> {};

bool notesCopies() {
    return spool::recording()->settings.dump && cannotCutClones();
}

void forget(std::span<const Handle> nodes) {
    const std::lock_guard lock(guest::registryMutex());
    for (const Handle node : nodes) guest::immortal<LinearCopies>().erase(node);
}

std::optional<LinearCopy> linearCopyOf(Handle node) {
    const std::lock_guard lock(guest::registryMutex());
    const auto& copies = guest::immortal<LinearCopies>();
    const auto found = copies.find(node);
    return found != copies.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

bool cannotCutClones() {
    return runtimeVersion() < 60'000'000;
}

Handle addCopyOf(Handle node, Handle graph) {
    Handle copy = nullptr;
    const auto remake = [&](auto get, auto add) {
        std::array<std::uint64_t, 32> parameters{};
        if (get(node, parameters.data()) == kSuccess) add(&copy, graph, nullptr, 0, parameters.data());
    };
    const auto remakeWithEvent = [&](auto get, auto add) {
        if (Handle event = nullptr; get(node, &event) == kSuccess) add(&copy, graph, nullptr, 0, event);
    };
    if (const std::optional<LinearCopy> it = linearCopyOf(node)) {
        real::hipGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, it->destination, it->source, it->bytes,
                                      it->kind);
        return copy;
    }
    switch (typeOfNode(node)) {
    case kKernelNode: remake(real::hipGraphKernelNodeGetParams, real::hipGraphAddKernelNode); break;
    case kFillNode: remake(real::hipGraphMemsetNodeGetParams, real::hipGraphAddMemsetNode); break;
    case kHostNode: remake(real::hipGraphHostNodeGetParams, real::hipGraphAddHostNode); break;
    case kEmptyNode: real::hipGraphAddEmptyNode(&copy, graph, nullptr, 0); break;
    case kWaitNode:
        remakeWithEvent(real::hipGraphEventWaitNodeGetEvent, real::hipGraphAddEventWaitNode);
        break;
    case kRecordNode:
        remakeWithEvent(real::hipGraphEventRecordNodeGetEvent, real::hipGraphAddEventRecordNode);
        break;
    case kCopyNode:
        // Later releases give this type to copies of all shapes, and answer as if each had three dimensions.
        if (runtimeVersion() < 50'300'000)
            remake(real::hipGraphMemcpyNodeGetParams, real::hipGraphAddMemcpyNode);
        break;
    default: break;
    }
    return copy;
}

void SetLinearCopy::after(Call&) const {
    if (!notesCopies()) return;
    const std::lock_guard lock(guest::registryMutex());
    guest::immortal<LinearCopies>()[valueAt<Handle>(node)] = copy;
}

void CaptureLinearCopy::after(Call& call) const {
    if (!isAnyStreamCapturing() || copy.bytes == 0 || !notesCopies() || !isCapturing(call, stream)) return;
    const OwnCalls own;
    std::int32_t status = 0;
    std::uint64_t id = 0;
    std::uint64_t count = 0;
    Handle graph = nullptr;
    Handle last = nullptr;
    if (real::hipStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &last, &count) == kSuccess &&
        count == 1)
        SetLinearCopy{static_cast<const Handle*>(last), copy}.after(call);
}

void DestroyNodes::before(Call&) const {
    if (!notesCopies()) return;
    const OwnCalls own;
    forget(graph ? graphFunctions().nodesOf(graph) : std::vector{node});
}

}  // namespace lanescope::hip
