#pragma once

// HSA signals: 64-bit values that the host and kernels change and wait on.
//
// A signal's handle is the address of an amd_signal_t that kernels can reach. Its host side sits in the same
// slab, where they cannot. Slabs are never freed, so a thread that has just changed a value may still wake
// the waiters after one of them has destroyed the signal. Nothing spins: each waiting thread sleeps on its
// own Waiter, which any number of signals can wake.

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <vector>

#include "capture/emulator/hsa.h"

namespace lanescope::emulator {

class Memory;

using Deadline = std::chrono::steady_clock::time_point;
constexpr Deadline kNever = Deadline::max();

class Waiter {
public:
    void wake();
    /// Returns at once if wake() was called since the last sleep.
    void sleepUntil(Deadline deadline);

private:
    std::mutex m_mutex;
    std::condition_variable m_condition;
    bool m_woken = false;
};

struct SignalCondition {
    hsa_signal_condition_t relation = HSA_SIGNAL_CONDITION_EQ;
    hsa_signal_value_t operand = 0;

    bool holdsFor(hsa_signal_value_t value) const;
};

class Signal {
public:
    /// Null for the null handle.
    static Signal* from(hsa_signal_t handle);
    hsa_signal_t handle() const { return handleOf<hsa_signal_t>(m_shared); }

    /// Whoever changes it calls wake() afterwards.
    std::atomic_ref<hsa_signal_value_t> value() const;
    void wake();

    /// Gives out the value's address. Writes through it wake nobody, so waiters then poll this signal.
    volatile hsa_signal_value_t* expose();
    /// When a waiter has to look again, though nothing woke it.
    Deadline nextPoll() const;

    /// Notes the times of an operation that ends now, and takes one from the value.
    void complete(std::uint64_t startTime);
    std::uint64_t startTime() const { return m_shared->start_ts; }
    std::uint64_t endTime() const { return m_shared->end_ts; }

    void addWaiter(Waiter& waiter);
    void removeWaiter(Waiter& waiter);

private:
    friend class SignalPool;

    amd_signal_t* m_shared = nullptr;
    std::atomic<bool> m_exposed = false;
    std::uint32_t m_references = 0;  // Guarded by the pool.
    std::mutex m_mutex;
    std::vector<Waiter*> m_waiters;
};

/// Null handles are left out.
std::vector<Signal*> signalsOf(std::span<const hsa_signal_t> handles);

/// Sleeps until `ready`, which is tried again whenever one of `signals` changes. False if it gave up.
bool waitFor(std::span<Signal* const> signals, const std::function<bool()>& ready,
             const std::stop_token& stop = {}, Deadline deadline = kNever);

/// Sleeps until each of `signals` has been seen at zero. False if it was stopped.
bool waitForZero(std::span<Signal* const> signals, const std::stop_token& stop);

class SignalPool {
public:
    explicit SignalPool(Memory& memory) : m_memory(memory) {}

    /// The caller holds the first reference.
    Signal& create(hsa_signal_value_t value);
    void retain(Signal& signal);
    /// False if the signal was already destroyed.
    bool release(Signal& signal);

    /// A kernel raised an interrupt: wakes the waiters of the signals that it marked.
    void deliverInterrupts();

private:
    friend class Signal;
    struct Slab;

    void addSlab();

    Memory& m_memory;
    std::mutex m_mutex;
    std::vector<Slab*> m_slabs;
    std::deque<Signal*> m_free;
};

}  // namespace lanescope::emulator
