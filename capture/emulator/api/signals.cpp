// Signals, and the times that operations leave in them. Every access is sequentially consistent, whichever
// weaker order its name asks for.

#include "capture/emulator/api/support.h"

using namespace lanescope::emulator;

namespace {

template <class Body>
hsa_status_t withSignal(hsa_signal_t handle, Body body) noexcept {
    return withRuntime([&](Runtime& runtime) {
        Signal* signal = Signal::from(handle);
        return signal ? body(runtime, *signal) : HSA_STATUS_ERROR_INVALID_SIGNAL;
    });
}

hsa_signal_value_t load(hsa_signal_t handle) {
    if (isForkedChild()) endForkedChild();
    return Signal::from(handle)->value();
}

void store(hsa_signal_t handle, hsa_signal_value_t value) {
    Signal& signal = *Signal::from(handle);
    signal.value() = value;
    signal.wake();
}

void add(hsa_signal_t handle, hsa_signal_value_t amount) {
    Signal& signal = *Signal::from(handle);
    signal.value() += amount;
    signal.wake();
}

Deadline deadlineAfter(std::uint64_t ticks) {
    static_assert(kTimestampFrequency == std::nano::den);
    const Deadline now = Deadline::clock::now();
    const auto room = static_cast<std::uint64_t>(std::chrono::nanoseconds(kNever - now).count());
    return ticks >= room ? kNever : now + std::chrono::nanoseconds(ticks);
}

/// It sleeps even when asked to spin, because the emulated GPU needs the core.
hsa_signal_value_t wait(hsa_signal_t handle, SignalCondition condition, std::uint64_t timeout) {
    Signal* signal = Signal::from(handle);
    if (isForkedChild()) endForkedChild();
    // In HIP, only the hostcall listener waits for a value to change.
    if (condition.relation == HSA_SIGNAL_CONDITION_NE) {
        return Runtime::current()->hostcalls().listen(*signal, condition.operand, deadlineAfter(timeout));
    }
    hsa_signal_value_t seen = 0;
    const auto ready = [&] {
        seen = signal->value();
        return condition.holdsFor(seen);
    };
    waitFor({&signal, 1}, ready, {}, deadlineAfter(timeout));
    return seen;
}

template <class Times>
hsa_status_t answerTimes(hsa_signal_t handle, Times* times) {
    return withSignal(handle, [&](Runtime&, const Signal& signal) {
        return answer<Times>(times, {signal.startTime(), signal.endTime()});
    });
}

}  // namespace

extern "C" {

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t, const hsa_agent_t*,
                               hsa_signal_t* signal) {
    return withRuntime([&](Runtime& runtime) {
        if (!signal) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        return answer<hsa_signal_t>(signal, runtime.signals().create(initial_value).handle());
    });
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t* consumers, uint64_t, hsa_signal_t* signal) {
    return hsa_signal_create(initial_value, num_consumers, consumers, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
    return withSignal(signal, [](Runtime& runtime, Signal& found) {
        return runtime.signals().release(found) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_SIGNAL;
    });
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
    return load(signal);
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
    return load(signal);
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    store(signal, value);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
    store(signal, value);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    store(signal, value);
}

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    add(signal, value);
}

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
    add(signal, -value);
}

void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
    add(signal, -value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t compare_value, uint64_t timeout_hint,
                                             hsa_wait_state_t) {
    return wait(signal, {condition, compare_value}, timeout_hint);
}

hsa_signal_value_t hsa_signal_wait_relaxed(hsa_signal_t signal, hsa_signal_condition_t condition,
                                           hsa_signal_value_t compare_value, uint64_t timeout_hint,
                                           hsa_wait_state_t) {
    return wait(signal, {condition, compare_value}, timeout_hint);
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t** value_ptr) {
    return withSignal(signal, [&](Runtime&, Signal& found) {
        return answer<volatile hsa_signal_value_t*>(value_ptr, found.expose());
    });
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t cond,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void* arg) {
    return withSignal(signal, [&](Runtime& runtime, Signal& found) {
        if (!handler) return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        runtime.signalHandlers().add({&found, {cond, value}, handler, arg});
        return HSA_STATUS_SUCCESS;
    });
}

// Copies are always timed.
hsa_status_t hsa_amd_profiling_async_copy_enable(bool) {
    return withRuntime([](Runtime&) { return HSA_STATUS_SUCCESS; });
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* time) {
    return answerTimes(signal, time);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* time) {
    return answerTimes(signal, time);
}

}  // extern "C"
