#include "capture/opencl/queues.h"

#include <cstring>
#include <unordered_map>

#include "capture/guest/process.h"
#include "capture/opencl/devices.h"
#include "capture/opencl/query.h"
#include "capture/spool/guest.h"
#include "opencl_functions.h"

namespace lanescope::opencl {
namespace {

constexpr cl_command_queue_properties kProfiling = CL_QUEUE_PROFILING_ENABLE;
/// After so many, a queue that takes the handle of a released one takes its stream too.
constexpr std::uint32_t kMaxDistinctQueues = 1024;

struct Registry {
    std::unordered_map<cl_command_queue, Queue> queues;
    std::uint32_t count = 0;
    bool timingStored = false;
};

constinit std::atomic<bool> profilingHidden = false;
[[gnu::tls_model("initial-exec")]] constinit thread_local guest::ThreadCache<Queue, 3> recentQueues;

void restartInChild() {
    auto& registry = guest::immortal<Registry>();
    registry.timingStored = false;
    for (auto& [handle, queue] : registry.queues) {
        queue.stream = 0;
        // The parent reports these commands, and one of its threads may have held their locks.
        std::construct_at(&queue.running);
    }
}

Queue* addQueue(cl_command_queue handle, bool hidesProfiling, std::optional<QueueProperties> asked) {
    const auto device = query<cl_device_id>(real::clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
    if (!device) return nullptr;
    guest::whenForked(restartInChild);
    if (hidesProfiling) profilingHidden = true;

    const std::lock_guard lock(guest::registryMutex());
    auto& registry = guest::immortal<Registry>();
    Queue& queue = registry.queues[handle];
    if (registry.count < kMaxDistinctQueues || queue.deviceHandle != *device) {
        queue.ordinal = ++registry.count;
        queue.stream = 0;
    }
    if (!queue.handle) queue.handle = handle;
    queue.deviceHandle = *device;
    queue.hidesProfiling = hidesProfiling;
    queue.askedProperties = std::move(asked);
    return &queue;
}

bool isOutOfOrder(cl_command_queue handle) {
    const auto properties =
        query<cl_command_queue_properties>(real::clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
    return (properties.value_or(0) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void defineStream(Queue& queue, cl_command_queue handle) {
    Device& device = deviceOf(queue.deviceHandle);
    const bool outOfOrder = isOutOfOrder(handle);
    queue.running.belongTo(device, outOfOrder);
    const spool::StreamRecord record{.id = guest::newStreamId(),
                                     .ordinal = queue.ordinal,
                                     .handle = guest::addressOf(handle),
                                     .device = device.ordinal,
                                     .deviceName = device.name,
                                     .api = Api::OpenCl,
                                     .properties = {{"order", outOfOrder ? "out of order" : "in order"}}};
    const std::lock_guard lock(guest::registryMutex());
    bool& timingStored = guest::immortal<Registry>().timingStored;
    if (!timingStored) {
        timingStored = spool::store(
            spool::TimingRecord{isTiming() ? TimingSource::Activity : TimingSource::Off, Api::OpenCl});
    }
    if (queue.stream == 0 && spool::store(record)) queue.stream = record.id;
}

/// Some drivers give back an empty list's end, and some give nothing. A queue that got one shows which.
cl_int askAboutEmptyList(cl_command_queue handle, size_t room, void* value, size_t* size) {
    const auto context = query<cl_context>(real::clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT);
    const auto device = query<cl_device_id>(real::clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
    const cl_queue_properties end = 0;
    cl_command_queue twin = context && device
                                ? real::clCreateCommandQueueWithProperties(*context, *device, &end, nullptr)
                                : nullptr;
    if (!twin) return answerQuery(spool::bytesOf(end), room, value, size);
    const cl_int status = real::clGetCommandQueueInfo(twin, CL_QUEUE_PROPERTIES_ARRAY, room, value, size);
    real::clReleaseCommandQueue(twin);
    return status;
}

cl_command_queue createdQueue(const Call& call) {
    return reinterpret_cast<cl_command_queue>(call.result());
}

}  // namespace

bool isTiming() {
    return spool::recording()->settings.timing != spool::TimingRequest::Off;
}

bool isAnyProfilingHidden() {
    return profilingHidden.load(std::memory_order_relaxed);
}

Queue* knownQueue(cl_command_queue handle) {
    if (const Queue* recent = recentQueues.find(handle, -1)) return const_cast<Queue*>(recent);
    const std::lock_guard lock(guest::registryMutex());
    auto& queues = guest::immortal<Registry>().queues;
    const auto found = queues.find(handle);
    if (found == queues.end()) return nullptr;
    recentQueues.remember(handle, -1, &found->second);
    return &found->second;
}

Queue* queueForWork(cl_command_queue handle) {
    Queue* queue = knownQueue(handle);
    // An extension that we do not know may have made it.
    if (!queue && handle) queue = addQueue(handle, false, std::nullopt);
    if (queue && queue->stream == 0) defineStream(*queue, handle);
    return queue;
}

void CreateQueue::before(Call&) {
    added = isTiming() && (properties & (kProfiling | CL_QUEUE_ON_DEVICE)) == 0;
    if (added) properties |= kProfiling;
}

void CreateQueue::after(Call& call) const {
    addQueue(createdQueue(call), added, std::nullopt);
}

void CreateQueueFromList::before(Call& call) {
    std::size_t length = 0;
    std::optional<std::size_t> flags;
    for (; properties && properties[length] != 0; length += 2) {
        if (properties[length] == CL_QUEUE_PROPERTIES) flags = length + 1;
    }
    given.assign(properties, properties + length);
    if (!flags) given.insert(given.end(), {CL_QUEUE_PROPERTIES, 0});
    CreateQueue plain{given[flags.value_or(length + 1)]};
    plain.before(call);
    if (!plain.added) return;
    given.push_back(0);
    asked.emplace(properties, properties ? properties + length + 1 : nullptr);
    properties = given.data();
}

void CreateQueueFromList::after(Call& call) {
    const bool added = asked.has_value();
    addQueue(createdQueue(call), added, std::move(asked));
}

cl_int getQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t room, void* value,
                    size_t* size) {
    const bool telling = name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY;
    const Queue* queue = telling && isAnyProfilingHidden() ? knownQueue(handle) : nullptr;
    if (queue && queue->askedProperties && name == CL_QUEUE_PROPERTIES_ARRAY) {
        std::size_t realSize = 0;
        const cl_int status = real::clGetCommandQueueInfo(handle, name, 0, nullptr, &realSize);
        if (status != CL_SUCCESS) return status;
        if (queue->askedProperties->size() == 1) return askAboutEmptyList(handle, room, value, size);
        return answerQuery(std::as_bytes(std::span(*queue->askedProperties)), room, value, size);
    }
    const cl_int status = real::clGetCommandQueueInfo(handle, name, room, value, size);
    if (status == CL_SUCCESS && value && queue && queue->hidesProfiling && name == CL_QUEUE_PROPERTIES) {
        const auto shown = guest::valueAt<cl_command_queue_properties>(value) & ~kProfiling;
        std::memcpy(value, &shown, sizeof shown);
    }
    return status;
}

cl_int setQueueProperty(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                        cl_command_queue_properties* old) {
    Queue* queue = Call::current() && isTiming() ? knownQueue(handle) : nullptr;
    const cl_command_queue_properties kept = queue && enable == CL_FALSE ? kProfiling : 0;
    const cl_int status = real::clSetCommandQueueProperty(handle, properties & ~kept, enable, old);
    if (status != CL_SUCCESS || !queue) return status;
    if (old && queue->hidesProfiling) *old &= ~kProfiling;
    if ((properties & kProfiling) != 0) queue->hidesProfiling = enable == CL_FALSE;
    if (queue->hidesProfiling) profilingHidden = true;
    if (queue->stream != 0) queue->running.belongTo(deviceOf(queue->deviceHandle), isOutOfOrder(handle));
    return status;
}

}  // namespace lanescope::opencl
