#include "capture/emulator/runtime.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "capture/emulator/foreign_code.h"
#include "capture/emulator/host_access_guard.h"
#include "capture/emulator/host_process.h"
#include "capture/emulator/visible_gpus.h"

namespace lanescope::emulator {
namespace {

std::atomic<Runtime*> instance = nullptr;

}  // namespace

void Runtime::start() {
    static std::mutex starting;
    if (instance) return;
    const std::scoped_lock lock(starting);
    if (instance) return;

    const Settings settings = Settings::fromEnvironment();
    auto* runtime = new Runtime(settings);
    watchForFork();
    if (settings.strict) explainHostAccessFaults(runtime->memory());
    if (const Agent& last = runtime->agents().back(); last.isGpu()) {
        const TargetId device = TargetId::parse(last.targetId());
        reportOldRuntime(device);
        reportForeignCode(device);
    }
    instance = runtime;
    pthread_atfork(
        [] {
            if (Runtime* forking = current()) forking->signalHandlers().pause();
        },
        [] {
            if (Runtime* forking = current()) forking->signalHandlers().resume();
        },
        nullptr);
    // Set this late, it runs before HIP's own exit handlers. atexit is disabled here: see host_process.cpp.
    on_exit(
        [](int, void*) {
            if (Runtime* exiting = current()) exiting->signalHandlers().drain();
        },
        nullptr);
}

Runtime* Runtime::current() {
    return isForkedChild() ? nullptr : instance.load();
}

Runtime::Runtime(const Settings& settings)
    : m_memory(settings.gpuCount, settings.strict),
      m_kernels(m_memory, m_signals, m_hostcalls, m_loader, settings.threads) {
    m_agents.emplace_back();
    for (const std::uint32_t gpu : visibleGpus(std::getenv("ROCR_VISIBLE_DEVICES"), settings.gpuCount))
        m_agents.emplace_back(*settings.model, gpu + 1);
}

Agent* Runtime::findAgent(hsa_agent_t handle) {
    for (Agent& agent : m_agents) {
        if (handleOf<hsa_agent_t>(&agent).handle == handle.handle) return &agent;
    }
    return nullptr;
}

const Pool* Runtime::findPool(hsa_amd_memory_pool_t handle) const {
    for (const Agent& agent : m_agents) {
        for (const Pool& pool : agent.pools) {
            if (handleOf<hsa_amd_memory_pool_t>(&pool).handle == handle.handle) return &pool;
        }
    }
    return nullptr;
}

hsa_queue_t* Runtime::createQueue(std::uint32_t size, hsa_queue_type32_t type) {
    const std::scoped_lock lock(m_queuesMutex);
    auto queue = std::make_unique<Queue>(m_memory, m_signals, m_kernels, size, type, m_nextQueueId++);
    hsa_queue_t* handle = queue->handle();
    m_queues.emplace(handle, std::move(queue));
    return handle;
}

bool Runtime::hasQueue(const hsa_queue_t* queue) {
    const std::scoped_lock lock(m_queuesMutex);
    return m_queues.contains(queue);
}

bool Runtime::destroyQueue(const hsa_queue_t* queue) {
    std::unique_lock lock(m_queuesMutex);
    const auto removed = m_queues.extract(queue);
    lock.unlock();
    return !removed.empty();
}

}  // namespace lanescope::emulator
