#pragma once

// A ring of AQL packets, and the thread that plays the card's command processor for it. Packets run strictly
// one after another, which every packet allows. The thread sleeps until the doorbell rings.

#include <atomic>
#include <cstdint>
#include <optional>

#include "capture/emulator/hsa.h"
#include "capture/emulator/kernel_runner.h"
#include "capture/emulator/memory.h"
#include "capture/emulator/signals.h"
#include "capture/emulator/worker.h"

namespace lanescope::emulator {

class Queue {
public:
    /// `size` is a number of packets, and a power of two.
    Queue(Memory& memory, SignalPool& signals, KernelRunner& kernels, std::uint32_t size,
          hsa_queue_type32_t type, std::uint64_t id);
    /// Abandons whatever is still queued or running.
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    hsa_queue_t* handle() { return &m_shared.hsa_queue; }

    static std::atomic_ref<std::uint64_t> readIndex(const hsa_queue_t* handle);
    static std::atomic_ref<std::uint64_t> writeIndex(const hsa_queue_t* handle);

private:
    union Packet;

    void run(const std::stop_token& stop);
    /// Throws Cancelled, or Error for a fault.
    void execute(const Packet& packet, std::uint64_t index, const std::stop_token& stop);

    /// What the HIP runtime and kernels see of it.
    amd_queue_t m_shared{};
    Memory& m_memory;
    SignalPool& m_signals;
    KernelRunner& m_kernels;
    Pages m_ring;
    Signal& m_doorbell;
    std::optional<Worker> m_thread;
};

}  // namespace lanescope::emulator
