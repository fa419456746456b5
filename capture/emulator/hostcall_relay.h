#pragma once

// Kernels ask the host to print or allocate by changing a doorbell signal, on which a thread of HIP listens.
// HIP 5.2 makes a new doorbell for each queue and listens only on the newest, so a kernel on an older queue
// would wait for ever. Whatever wakes the listener, it serves every queue; so this wakes it for every call.

#include <atomic>

#include "capture/emulator/signals.h"

namespace lanescope::emulator {

class HostcallRelay {
public:
    /// Called for each interrupt that a kernel raises.
    void noteCall();

    /// The listener's wait. Returns a value other than `last` if there is work, even at an older doorbell.
    hsa_signal_value_t listen(Signal& doorbell, hsa_signal_value_t last, Deadline deadline);

private:
    std::atomic<Signal*> m_doorbell = nullptr;
    /// Until the listener turns to a second doorbell, nothing is relayed.
    std::atomic<bool> m_moved = false;
    std::atomic<bool> m_called = false;
};

}  // namespace lanescope::emulator
