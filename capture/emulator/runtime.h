#pragma once

// The emulated machine. It is made by the first hsa_init, so that a process which never uses HIP pays
// nothing, and is never destroyed: its threads end with the process.

#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "capture/emulator/agents.h"
#include "capture/emulator/hostcall_relay.h"
#include "capture/emulator/loader.h"
#include "capture/emulator/managed_memory.h"
#include "capture/emulator/memory.h"
#include "capture/emulator/queue.h"
#include "capture/emulator/settings.h"
#include "capture/emulator/signal_handlers.h"
#include "capture/emulator/signals.h"
#include "capture/emulator/virtual_memory.h"

namespace lanescope::emulator {

class Runtime {
public:
    /// Makes it from the environment, unless it exists. Throws Error.
    static void start();
    /// Null before start(), and in a child forked after it.
    static Runtime* current();

    std::deque<Agent>& agents() { return m_agents; }
    Agent& cpu() { return m_agents.front(); }
    /// These return null for a handle that is not ours.
    Agent* findAgent(hsa_agent_t handle);
    const Pool* findPool(hsa_amd_memory_pool_t handle) const;

    Memory& memory() { return m_memory; }
    ManagedMemory& managedMemory() { return m_managedMemory; }
    VirtualMemory& virtualMemory() { return m_virtualMemory; }
    SignalPool& signals() { return m_signals; }
    SignalHandlers& signalHandlers() { return m_signalHandlers; }
    HostcallRelay& hostcalls() { return m_hostcalls; }
    Loader& loader() { return m_loader; }
    KernelRunner& kernels() { return m_kernels; }

    hsa_queue_t* createQueue(std::uint32_t size, hsa_queue_type32_t type);
    bool hasQueue(const hsa_queue_t* queue);
    bool destroyQueue(const hsa_queue_t* queue);

private:
    explicit Runtime(const Settings& settings);

    Memory m_memory;
    ManagedMemory m_managedMemory{m_memory};
    VirtualMemory m_virtualMemory{m_memory};
    SignalPool m_signals{m_memory};
    SignalHandlers m_signalHandlers{m_signals};
    HostcallRelay m_hostcalls;
    Loader m_loader{m_memory};
    KernelRunner m_kernels;
    std::deque<Agent> m_agents;

    std::mutex m_queuesMutex;
    std::map<const hsa_queue_t*, std::unique_ptr<Queue>> m_queues;
    std::uint64_t m_nextQueueId = 0;
};

}  // namespace lanescope::emulator
