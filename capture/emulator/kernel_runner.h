#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>

#include "capture/emulator/hostcall_relay.h"
#include "capture/emulator/hsa.h"
#include "capture/emulator/loader.h"
#include "capture/emulator/memory.h"
#include "capture/emulator/signals.h"
#include "core/interpreter/scheduler.h"

namespace lanescope::emulator {

/// Hands dispatch packets to the wave interpreter. All queues share it, and may use it at once.
class KernelRunner {
public:
    KernelRunner(Memory& memory, SignalPool& signals, HostcallRelay& hostcalls, const Loader& loader,
                 unsigned threads)
        : m_memory(memory),
          m_signals(signals),
          m_hostcalls(hostcalls),
          m_loader(loader),
          m_scheduler(threads) {}

    /// `packet` is in the queue's ring. A fault is thrown as an Error with its whole report. Throws
    /// Cancelled.
    void run(const hsa_kernel_dispatch_packet_t& packet, const hsa_queue_t& queue, std::uint64_t index,
             const std::stop_token& stop);

    /// Kernels that start while this is on run on one thread, in the order that a replay repeats.
    void runInOrder(bool on) { m_inOrder = on; }

private:
    Memory& m_memory;
    SignalPool& m_signals;
    HostcallRelay& m_hostcalls;
    const Loader& m_loader;
    interpreter::Scheduler m_scheduler;
    std::atomic<bool> m_inOrder = false;
};

}  // namespace lanescope::emulator
