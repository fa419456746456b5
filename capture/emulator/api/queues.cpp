#include <atomic>
#include <bit>

#include "capture/emulator/api/support.h"

using namespace lanescope::emulator;

namespace {

/// For settings that change only how fast a card runs the queue.
hsa_status_t acceptHint(const hsa_queue_t* queue) {
    return withRuntime([&](Runtime& runtime) {
        return runtime.hasQueue(queue) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_QUEUE;
    });
}

}  // namespace

extern "C" {

// The error callback is never called: a fault ends the program with a message of our own.
hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*)(hsa_status_t, hsa_queue_t*, void*), void*, uint32_t, uint32_t,
                              hsa_queue_t** queue) {
    return withAgent(agent, [&](Runtime& runtime, const Agent& gpu) {
        if (!gpu.isGpu()) return HSA_STATUS_ERROR_INVALID_QUEUE_CREATION;
        if (!queue || !std::has_single_bit(size) || size > kMaxQueueSize)
            return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        *queue = runtime.createQueue(std::max(size, kMinQueueSize), type);
        return HSA_STATUS_SUCCESS;
    });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
    return withRuntime([&](Runtime& runtime) {
        return runtime.destroyQueue(queue) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_QUEUE;
    });
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* queue) {
    return Queue::readIndex(queue);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* queue) {
    return Queue::readIndex(queue);
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* queue) {
    return Queue::writeIndex(queue);
}

uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t* queue) {
    return Queue::writeIndex(queue);
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t* queue, uint64_t value) {
    return Queue::writeIndex(queue).fetch_add(value);
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* queue, uint64_t value) {
    return Queue::writeIndex(queue).fetch_add(value);
}

// Packets are always timed.
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue, int) {
    return acceptHint(queue);
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* queue, hsa_amd_queue_priority_t) {
    return acceptHint(queue);
}

hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t* queue, uint32_t, const uint32_t*) {
    return acceptHint(queue);
}

}  // extern "C"
