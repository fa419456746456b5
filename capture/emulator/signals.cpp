#include "capture/emulator/signals.h"

#include <algorithm>
#include <array>

#include "capture/emulator/host_process.h"
#include "capture/emulator/memory.h"

namespace lanescope::emulator {
namespace {

constexpr std::size_t kSignalsPerSlab = 256;
/// A slab is aligned to more than its size, so that a handle leads to it.
constexpr std::size_t kSlabAlignment = 64 << 10;
constexpr auto kPollInterval = std::chrono::milliseconds(1);

class Subscription {
public:
    Subscription(std::span<Signal* const> signals, Waiter& waiter) : m_signals(signals), m_waiter(waiter) {
        for (Signal* signal : m_signals) signal->addWaiter(m_waiter);
    }
    ~Subscription() {
        for (Signal* signal : m_signals) signal->removeWaiter(m_waiter);
    }

private:
    std::span<Signal* const> m_signals;
    Waiter& m_waiter;
};

}  // namespace

struct alignas(kSlabAlignment) SignalPool::Slab {
    struct Shared {
        std::array<amd_signal_t, kSignalsPerSlab> signals{};
        /// A kernel that changes a signal writes its event id here, and then raises an interrupt.
        std::array<std::uint64_t, kSignalsPerSlab> mailboxes{};
    };
    Shared shared;
    std::array<Signal, kSignalsPerSlab> signals;
};

void Waiter::wake() {
    {
        const std::scoped_lock lock(m_mutex);
        m_woken = true;
    }
    m_condition.notify_one();
}

void Waiter::sleepUntil(Deadline deadline) {
    std::unique_lock lock(m_mutex);
    const auto woken = [this] { return m_woken; };
    if (deadline == kNever) {
        m_condition.wait(lock, woken);
    } else {
        m_condition.wait_until(lock, deadline, woken);
    }
    m_woken = false;
}

bool SignalCondition::holdsFor(hsa_signal_value_t value) const {
    switch (relation) {
    case HSA_SIGNAL_CONDITION_EQ: return value == operand;
    case HSA_SIGNAL_CONDITION_NE: return value != operand;
    case HSA_SIGNAL_CONDITION_LT: return value < operand;
    case HSA_SIGNAL_CONDITION_GTE: return value >= operand;
    }
    return false;
}

Signal* Signal::from(hsa_signal_t handle) {
    static_assert(sizeof(SignalPool::Slab) == kSlabAlignment);
    if (handle.handle == 0) return nullptr;
    const std::uint64_t offset = handle.handle % kSlabAlignment;
    return &reinterpret_cast<SignalPool::Slab*>(handle.handle - offset)
                ->signals[offset / sizeof(amd_signal_t)];
}

std::atomic_ref<hsa_signal_value_t> Signal::value() const {
    return std::atomic_ref(const_cast<hsa_signal_value_t&>(m_shared->value));
}

void Signal::wake() {
    if (isForkedChild()) endForkedChild();
    const std::scoped_lock lock(m_mutex);
    for (Waiter* waiter : m_waiters) waiter->wake();
}

volatile hsa_signal_value_t* Signal::expose() {
    m_exposed = true;
    wake();
    return &m_shared->value;
}

Deadline Signal::nextPoll() const {
    return m_exposed ? Deadline::clock::now() + kPollInterval : kNever;
}

void Signal::complete(std::uint64_t startTime) {
    m_shared->start_ts = startTime;
    m_shared->end_ts = timestampNow();
    value() -= 1;
    wake();
}

void Signal::addWaiter(Waiter& waiter) {
    const std::scoped_lock lock(m_mutex);
    m_waiters.push_back(&waiter);
}

void Signal::removeWaiter(Waiter& waiter) {
    const std::scoped_lock lock(m_mutex);
    m_waiters.erase(std::ranges::find(m_waiters, &waiter));
}

std::vector<Signal*> signalsOf(std::span<const hsa_signal_t> handles) {
    std::vector<Signal*> signals;
    for (const hsa_signal_t handle : handles) {
        if (Signal* signal = Signal::from(handle)) signals.push_back(signal);
    }
    return signals;
}

bool waitFor(std::span<Signal* const> signals, const std::function<bool()>& ready,
             const std::stop_token& stop, Deadline deadline) {
    if (ready()) return true;
    Waiter waiter;
    const Subscription subscription(signals, waiter);
    const std::stop_callback onStop(stop, [&waiter] { waiter.wake(); });
    while (!ready()) {
        if (stop.stop_requested() || Deadline::clock::now() >= deadline) return false;
        Deadline wakeAt = deadline;
        for (const Signal* signal : signals) wakeAt = std::min(wakeAt, signal->nextPoll());
        waiter.sleepUntil(wakeAt);
    }
    return true;
}

bool waitForZero(std::span<Signal* const> signals, const std::stop_token& stop) {
    std::vector<Signal*> pending(signals.begin(), signals.end());
    const auto allSeen = [&pending] {
        std::erase_if(pending, [](const Signal* signal) { return signal->value() == 0; });
        return pending.empty();
    };
    return waitFor(signals, allSeen, stop);
}

Signal& SignalPool::create(hsa_signal_value_t value) {
    const std::scoped_lock lock(m_mutex);
    if (m_free.empty()) addSlab();
    Signal& signal = *m_free.front();
    m_free.pop_front();
    signal.m_references = 1;
    signal.m_exposed = false;
    signal.m_shared->start_ts = signal.m_shared->end_ts = 0;
    signal.value() = value;
    return signal;
}

void SignalPool::retain(Signal& signal) {
    const std::scoped_lock lock(m_mutex);
    ++signal.m_references;
}

bool SignalPool::release(Signal& signal) {
    const std::scoped_lock lock(m_mutex);
    if (signal.m_references == 0) return false;
    if (--signal.m_references == 0) m_free.push_back(&signal);
    return true;
}

void SignalPool::deliverInterrupts() {
    const std::scoped_lock lock(m_mutex);
    for (Slab* slab : m_slabs) {
        for (std::size_t i = 0; i < kSignalsPerSlab; ++i) {
            const std::atomic_ref mailbox(slab->shared.mailboxes[i]);
            if (mailbox != 0 && mailbox.exchange(0) != 0) slab->signals[i].wake();
        }
    }
}

void SignalPool::addSlab() {
    Slab& slab = *m_slabs.emplace_back(new Slab);
    for (std::size_t i = 0; i < kSignalsPerSlab; ++i) {
        amd_signal_t& shared = slab.shared.signals[i];
        shared.kind = AMD_SIGNAL_KIND_USER;
        shared.event_mailbox_ptr = reinterpret_cast<std::uint64_t>(&slab.shared.mailboxes[i]);
        shared.event_id = 1;
        slab.signals[i].m_shared = &shared;
        m_free.push_back(&slab.signals[i]);
    }
    m_memory.share({reinterpret_cast<std::byte*>(&slab.shared), sizeof slab.shared}, "the signals");
}

}  // namespace lanescope::emulator
