#include "capture/emulator/hostcall_relay.h"

#include <array>

namespace lanescope::emulator {

void HostcallRelay::noteCall() {
    m_called = true;
    if (m_moved) m_doorbell.load()->wake();
}

hsa_signal_value_t HostcallRelay::listen(Signal& doorbell, hsa_signal_value_t last, Deadline deadline) {
    const Signal* before = m_doorbell.exchange(&doorbell);
    if (before && before != &doorbell) m_moved = true;

    hsa_signal_value_t seen = last;
    const auto hasWork = [&] {
        const bool called = m_moved && m_called.exchange(false);
        seen = doorbell.value();
        if (called && seen == last) ++seen;
        return seen != last;
    };
    waitFor(std::array{&doorbell}, hasWork, {}, deadline);
    return seen;
}

}  // namespace lanescope::emulator
