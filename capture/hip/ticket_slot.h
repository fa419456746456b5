#pragma once

// From ROCm 5.4, the runtime stamps each command with a thread-local correlation id, and quotes that in the
// command's activity record. The recorder puts its ticket there, which links every record exactly to its
// call.
//
// The variable is not exported. The official way to set it is to accept the runtime's API callback and clear
// two function pointers in its data, but their offset differs from release to release. So the variable is
// found once, by experiment: see probeTicketSlot().

#include <atomic>
#include <cstdint>

namespace lanescope::hip {

[[gnu::tls_model("initial-exec")]] extern constinit thread_local std::uint64_t* ticketSlot;
extern constinit std::atomic<bool> ticketSlotFound;

std::uint64_t* locateTicketSlot();

inline void setRuntimeTicket(std::uint64_t ticket) {
    if (!ticketSlot) {
        if (!ticketSlotFound.load(std::memory_order_acquire)) return;
        ticketSlot = locateTicketSlot();
    }
    *ticketSlot = ticket;
}

/// Calls a harmless function of the started runtime, whose API callback has to lead to answerProbe(). That
/// gives it a telltale correlation id and, not knowing where the two function pointers lie, fills the rest of
/// the function's frame with one that ends the probe. The telltale then shows which of the runtime's
/// thread-local words is the variable.
///
/// The call is made by a short-lived task with a stack of its own. So the spoilt frame is none of the
/// program's, and if an unknown runtime crashes on it, only the probe fails.
bool probeTicketSlot();

/// Whether this thread is inside probeTicketSlot().
bool isProbing();
int answerProbe(void* data);

}  // namespace lanescope::hip
