// The stand-in CUPTI.

#include <algorithm>
#include <cstdio>
#include <list>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "tests/e2e/cuda/stand_in/tool.h"

using namespace stand_in;

namespace {

/// A record takes its place when the work is submitted, with this in its kind until a flush has completed it.
constexpr std::uint32_t kUnfinished = 1U << 31;
constexpr std::size_t kRecordSize = sizeof(CUpti_ActivityKernel9);

struct Buffer {
    std::uint8_t* memory = nullptr;
    std::size_t size = 0;
    std::vector<std::shared_ptr<const Work>> records;
    std::size_t completed = 0;
};

struct State {
    CUpti_CallbackFunc callback = nullptr;
    void* subscribersData = nullptr;
    std::atomic<bool> enabled[CUPTI_CB_DOMAIN_SIZE][1024]{};
    std::atomic<bool> traces[CUPTI_ACTIVITY_KIND_COUNT]{};
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc deliver = nullptr;

    std::recursive_mutex mutex;
    std::list<Buffer> buffers;
    std::size_t kernels = 0;
    std::size_t dropped = 0;
};

State& state = *new State;

void callBack(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (state.callback && state.enabled[domain][id]) state.callback(state.subscribersData, domain, id, data);
}

void takePlace(std::shared_ptr<const Work> work) {
    if (!state.traces[work->kind]) return;
    const std::lock_guard lock(state.mutex);
    if (work->kernel && state.kernels++ % 10 == 9 && hasQuirk("drop")) return void(++state.dropped);
    if (state.buffers.empty() ||
        (state.buffers.back().records.size() + 1) * kRecordSize > state.buffers.back().size) {
        Buffer& buffer = state.buffers.emplace_back();
        std::size_t maxRecords = 0;
        state.request(&buffer.memory, &buffer.size, &maxRecords);
    }
    Buffer& buffer = state.buffers.back();
    new (buffer.memory + buffer.records.size() * kRecordSize) std::uint32_t(work->kind | kUnfinished);
    buffer.records.push_back(std::move(work));
}

template <class Record>
void complete(void* place, const Work& work) {
    Record& record = *new (place) Record{work.kind};
    record.contextId = work.stream->context->id;
    record.streamId = work.stream->id;
    record.correlationId = work.correlation;
    record.graphNodeId = work.node;
    if constexpr (requires { record.name; }) record.name = work.kernel;
    if constexpr (requires { record.bytes; }) record.bytes = work.bytes;
    if constexpr (requires { record.copyKind; }) record.copyKind = work.direction;
    if (!*work.done) return;
    record.start = work.start;
    record.end = work.end;
    if (work.kernel && work.correlation % 10 == 0 && hasQuirk("backwards")) record.end = record.start - 1000;
    if (work.kernel && work.correlation % 10 == 0 && hasQuirk("timeless")) record.start = record.end = 0;
}

void completeRecords(Buffer& buffer, bool unfinishedToo) {
    for (; buffer.completed < buffer.records.size(); ++buffer.completed) {
        const Work& work = *buffer.records[buffer.completed];
        if (!*work.done && !unfinishedToo) return;
        void* place = buffer.memory + buffer.completed * kRecordSize;
        if (work.kernel) complete<CUpti_ActivityKernel9>(place, work);
        if (work.kind == CUPTI_ACTIVITY_KIND_MEMCPY) complete<CUpti_ActivityMemcpy5>(place, work);
        if (work.kind == CUPTI_ACTIVITY_KIND_MEMSET) complete<CUpti_ActivityMemset4>(place, work);
    }
}

template <class T, class Value>
CUptiResult set(T& target, Value value) {
    target = value;
    return CUPTI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUptiResult cuptiGetVersion(std::uint32_t* version) {
    return set(*version, hasQuirk("old") ? 14 : CUPTI_API_VERSION);
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
    return set(*text, "CUPTI_ERROR_NOT_SUPPORTED");
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* data) {
    if (state.callback || hasQuirk("taken")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    state.subscribersData = data;
    state.callback = callback;
    return set(tool.callBack, callBack);
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
    for (auto& domain : state.enabled) std::ranges::fill(domain, false);
    return set(state.callback, nullptr);
}

CUptiResult cuptiEnableCallback(std::uint32_t on, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
    if (domain == CUPTI_CB_DOMAIN_RUNTIME_API && id == CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000 &&
        on == 0)
        std::fputs("The runtime's launch callback is off.\n", stderr);
    return set(state.enabled[domain][id], on != 0);
}

CUptiResult cuptiGetDeviceId(CUcontext, std::uint32_t* device) {
    return set(*device, 0);
}

CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream stream, std::uint8_t, std::uint32_t* id) {
    return set(*id, resolve(stream)->id);
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* id) {
    return set(*id, idOf(node));
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute, std::size_t*, void*) {
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
    return set(tool.clock, clock);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc deliver) {
    state.request = request;
    state.deliver = deliver;
    return set(tool.submitted, takePlace);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return hasQuirk("no-activity") ? CUPTI_ERROR_NOT_SUPPORTED : set(state.traces[kind], true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    return set(state.traces[kind], false);
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
    const std::lock_guard lock(state.mutex);
    state.buffers.remove_if([&](Buffer& buffer) {
        completeRecords(buffer, (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0);
        if (buffer.completed < buffer.records.size()) return false;
        state.deliver(nullptr, 0, buffer.memory, buffer.size, buffer.completed * kRecordSize);
        return true;
    });
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t size, CUpti_Activity** record) {
    const std::size_t offset = *record ? reinterpret_cast<std::uint8_t*>(*record) - buffer + kRecordSize : 0;
    const auto* kind = reinterpret_cast<const std::uint32_t*>(buffer + offset);
    if (offset + kRecordSize > size || *kind == 0 || (*kind & kUnfinished) != 0)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    return set(*record, reinterpret_cast<CUpti_Activity*>(buffer + offset));
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
    const std::lock_guard lock(state.mutex);
    return set(*dropped, std::exchange(state.dropped, 0));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
